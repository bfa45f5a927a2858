//! protoc's two version numbers: that of a release (33.0), and the one it tells plugins (6.33.0).

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Eq, PartialEq)]
#[serde(try_from = "String")]
pub struct Release {
    numbers: Vec<i32>,
    /// The 1 of `27.0-rc1`.
    candidate: Option<u8>,
}

impl Default for Release {
    fn default() -> Self {
        Self { numbers: vec![33, 0], candidate: None }
    }
}

impl Release {
    /// All but its last number: the 29 of 29.3.
    pub fn series(&self) -> &[i32] {
        self.numbers.split_last().map_or(&[], |(_, series)| series)
    }

    /// As the names of its archives spell it.
    pub fn in_archive_name(&self) -> String {
        self.to_string().replace("-rc", "-rc-")
    }
}

/// Also takes the number that a generated file's header has.
impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not a protoc release such as \"33.0\"");
        let (version, candidate) = match text.split_once('-') {
            Some((version, suffix)) => {
                let digits = suffix.trim_start_matches('-').strip_prefix("rc").ok_or_else(invalid)?;
                (version, Some(digits.trim_start_matches('-').parse().map_err(|_| invalid())?))
            }
            None => (text.as_str(), None),
        };
        let numbers = match numbers(version).ok_or_else(invalid)?[..] {
            [3, minor, patch] if minor <= 20 => vec![3, minor, patch],
            // From 21 on, a release goes without the first number.
            [major, minor] => vec![major, minor],
            [library, major, minor] if library >= 3 && major >= 21 => vec![major, minor],
            _ => return Err(invalid()),
        };
        Ok(Self { numbers, candidate })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.numbers.iter().map(i32::to_string).collect::<Vec<_>>().join("."))?;
        self.candidate.map_or(Ok(()), |candidate| write!(formatter, "-rc{candidate}"))
    }
}

/// What plugins are told about the compiler, and print in their headers.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(try_from = "String", into = "String")]
pub enum CompilerVersion {
    /// As buf tells it.
    Unknown,
    Known {
        major: i32,
        minor: i32,
        patch: i32,
        suffix: String,
    },
}

impl From<&Release> for CompilerVersion {
    fn from(release: &Release) -> Self {
        let suffix = release.candidate.map(|candidate| format!("rc{candidate}")).unwrap_or_default();
        Self::from_parts(&release.numbers, &suffix).unwrap_or(Self::Unknown)
    }
}

impl CompilerVersion {
    fn from_parts(parts: &[i32], suffix: &str) -> Option<Self> {
        let (major, minor, patch) = match *parts {
            [major, minor, patch] => (major, minor, patch),
            // The first number is that of the C++ library in the release.
            [minor @ ..=21, patch] => (3, minor, patch),
            [minor @ 22..=25, patch] => (4, minor, patch),
            [minor @ 26..=29, patch] => (5, minor, patch),
            [minor @ 30..=33, patch] => (6, minor, patch),
            [minor, patch] => (7, minor, patch),
            _ => return None,
        };
        Some(Self::Known { major, minor, patch, suffix: suffix.to_owned() })
    }
}

impl TryFrom<String> for CompilerVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.trim_matches(['(', ')']) == "unknown" {
            return Ok(Self::Unknown);
        }
        let (version, suffix) = text.split_once('-').unwrap_or((&text, ""));
        let version = numbers(version).and_then(|parts| Self::from_parts(&parts, suffix));
        version.ok_or_else(|| format!("`{text}` is not a protoc version such as \"v6.33.0\" or \"unknown\""))
    }
}

impl From<CompilerVersion> for String {
    fn from(version: CompilerVersion) -> Self {
        match version {
            CompilerVersion::Unknown => "unknown".to_owned(),
            CompilerVersion::Known { major, minor, patch, suffix } => {
                format!("v{major}.{minor}.{patch}{}{suffix}", if suffix.is_empty() { "" } else { "-" })
            }
        }
    }
}

fn numbers(version: &str) -> Option<Vec<i32>> {
    version.trim_start_matches('v').split('.').map(|part| part.parse::<u16>().ok().map(i32::from)).collect()
}
