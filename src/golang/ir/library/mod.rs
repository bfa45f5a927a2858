//! What the functions outside the checkout do, by their exact names. One that is not here may do anything.

mod facts;
mod members;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::facts::{Effect, Fact, Role};
pub use self::members::*;
use self::table::{ALL, DECODERS, ENCODERS, TABLE};
use crate::base::names::lists;
use crate::golang::naming::is_major_version;

/// By package, and then by name.
static FACTS: LazyLock<FxHashMap<&str, FxHashMap<&str, Vec<Fact>>>> = LazyLock::new(|| {
    let mut by_package: FxHashMap<&str, FxHashMap<&str, Vec<Fact>>> = FxHashMap::default();
    for (packages, names, facts) in TABLE {
        for package in packages.split_whitespace() {
            for name in names.split_whitespace() {
                by_package.entry(package).or_default().entry(name).or_default().extend(*facts);
            }
        }
    }
    by_package
});

/// Of the function, or the method, `name` of `package`. Go's built-in functions are in `builtin`.
fn facts(package: &str, name: &str) -> impl Iterator<Item = Fact> {
    let by_name = FACTS.get(package).or_else(|| FACTS.get(without_version(package)?.as_str()));
    [name, ALL].into_iter().filter_map(move |name| by_name?.get(name)).flatten().copied()
}

impl Fact {
    pub fn holds_for(self, package: &str, name: &str) -> bool {
        facts(package, name).any(|fact| fact == self)
    }
}

impl Effect {
    pub fn of(package: &str, name: &str) -> Option<Self> {
        facts(package, name).find_map(|fact| if let Fact::Does(effect) = fact { Some(effect) } else { None })
    }
}

impl Role {
    pub fn of(package: &str, name: &str) -> Option<Self> {
        facts(package, name).find_map(|fact| if let Fact::Is(role) = fact { Some(role) } else { None })
    }

    fn is_codec(self) -> bool {
        matches!(self, Self::StructCodec | Self::ProtoJson | Self::TextFormat | Self::Wire | Self::Any)
    }
}

pub fn is_listed(package: &str, name: &str) -> bool {
    facts(package, name).next().is_some()
}

pub fn encodes(package: &str, name: &str) -> bool {
    Role::of(package, name).is_some_and(Role::is_codec) && lists(ENCODERS, name)
}

pub fn decodes(package: &str, name: &str) -> bool {
    Role::of(package, name).is_some_and(Role::is_codec) && lists(DECODERS, name)
}

/// Whether it makes text of what it is given, and changes none of it.
pub fn prints(package: &str, name: &str) -> bool {
    matches!(Role::of(package, name), Some(Role::Formatting | Role::Logging))
}

/// `gopkg.in/yaml` for `gopkg.in/yaml.v3`, and `k8s.io/klog` for `k8s.io/klog/v2`. `None` if it has no version.
fn without_version(package: &str) -> Option<String> {
    if !package.split(['/', '.']).any(is_major_version) {
        return None;
    }
    let package: &str = match package.rsplit_once('.') {
        Some((start, end)) if is_major_version(end) => start,
        _ => package,
    };
    Some(package.split('/').filter(|part| !is_major_version(part)).collect::<Vec<&str>>().join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_has_the_facts_of_its_own_rows_and_of_its_package() {
        assert_eq!(Effect::of("encoding/json", "Marshal"), Some(Effect::Varies));
        assert_eq!(Role::of("encoding/json", "Marshal"), Some(Role::StructCodec));
        assert_eq!(Effect::of("encoding/json", "Unmarshal"), None);
    }

    #[test]
    fn a_package_is_known_in_every_major_version_and_by_its_whole_path() {
        assert!(encodes("gopkg.in/yaml.v3", "Marshal"));
        assert!(prints("k8s.io/klog/v2", "Infof"));
        assert!(!prints("example.com/klog", "Infof"));
    }
}
