//! What the version at the end of a package's name promises.

use super::name::FullName;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Stability {
    /// `v1`.
    Stable,
    /// `v1alpha`, `v1beta2`, `v1p1beta1` or `v1test`.
    Unstable,
}

impl Stability {
    /// `None` for a package whose name does not end in a version.
    pub fn of(package: &FullName) -> Option<Self> {
        let (_, last) = package.as_str().rsplit_once('.')?;
        let rest = after_number(last.strip_prefix('v')?)?;
        if rest.is_empty() {
            return Some(Self::Stable);
        }
        if rest.starts_with("test") {
            return Some(Self::Unstable);
        }
        let stage = rest.strip_prefix('p').map_or(Some(rest), after_number)?;
        let round = stage.strip_prefix("alpha").or_else(|| stage.strip_prefix("beta"))?;
        (round.is_empty() || after_number(round) == Some("")).then_some(Self::Unstable)
    }
}

/// What follows the positive number that `text` starts with.
fn after_number(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let number: i32 = text.strip_suffix(rest)?.parse().ok()?;
    (number > 0).then_some(rest)
}
