//! protoc's two version numbers: that of a release (33.0), and the one it tells plugins (6.33.0).

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Eq, PartialEq)]
#[serde(try_from = "String")]
pub struct Release(Vec<i32>);

impl Default for Release {
    fn default() -> Self {
        Self(vec![33, 0])
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match numbers(&text) {
            Some(parts) if matches!(parts[..], [_, _] | [3, _, _]) => Ok(Self(parts)),
            _ => Err(format!("`{text}` is not a protoc release such as \"33.0\"")),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(i32::to_string).collect::<Vec<_>>().join("."))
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
        Self::from_parts(&release.0, "").unwrap_or(Self::Unknown)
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
