//! `buf.yaml` and `buf.work.yaml` as they are written. One shape serves every version.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::Spanned;

use super::yaml::or_empty;

/// A value that an error may have to point at.
pub type Text = Spanned<String>;

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "lowercase")]
pub enum Version {
    /// Also that of a file from before buf had versions.
    #[default]
    V1Beta1,
    V1,
    V2,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BufYaml {
    pub version: Version,
    pub name: Option<String>,
    /// The registry is never contacted.
    #[serde(rename = "deps")]
    _deps: IgnoredAny,
    #[serde(deserialize_with = "or_empty")]
    pub build: Build,
    #[serde(deserialize_with = "or_empty")]
    pub modules: Vec<ModuleEntry>,
    #[serde(deserialize_with = "or_empty")]
    pub lint: Section,
    #[serde(deserialize_with = "or_empty")]
    pub breaking: Section,
    #[serde(deserialize_with = "or_empty")]
    pub plugins: Vec<IgnoredAny>,
    #[serde(deserialize_with = "or_empty")]
    pub policies: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Build {
    #[serde(deserialize_with = "or_empty")]
    pub roots: Vec<Text>,
    #[serde(deserialize_with = "or_empty")]
    pub excludes: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModuleEntry {
    pub path: Option<Text>,
    pub name: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub includes: Vec<Text>,
    #[serde(deserialize_with = "or_empty")]
    pub excludes: Vec<Text>,
    #[serde(deserialize_with = "or_empty")]
    pub lint: Section,
    #[serde(deserialize_with = "or_empty")]
    pub breaking: Section,
}

/// `lint` or `breaking`.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    #[serde(deserialize_with = "or_empty")]
    pub r#use: Vec<Text>,
    #[serde(deserialize_with = "or_empty")]
    pub except: Vec<Text>,
    #[serde(deserialize_with = "or_empty")]
    pub ignore: Vec<Text>,
    #[serde(deserialize_with = "or_empty")]
    pub ignore_only: BTreeMap<String, Vec<Text>>,
    #[serde(deserialize_with = "or_empty")]
    pub disable_builtin: bool,
    #[serde(deserialize_with = "or_empty")]
    pub ignore_unstable_packages: bool,
    #[serde(deserialize_with = "or_empty")]
    pub allow_comment_ignores: bool,
    #[serde(deserialize_with = "or_empty")]
    pub disallow_comment_ignores: bool,
    #[serde(deserialize_with = "or_empty")]
    pub enum_zero_value_suffix: String,
    #[serde(deserialize_with = "or_empty")]
    pub service_suffix: String,
    #[serde(deserialize_with = "or_empty")]
    pub rpc_allow_same_request_response: bool,
    #[serde(deserialize_with = "or_empty")]
    pub rpc_allow_google_protobuf_empty_requests: bool,
    #[serde(deserialize_with = "or_empty")]
    pub rpc_allow_google_protobuf_empty_responses: bool,
}

impl Section {
    /// A module's own section replaces the file's whole, unless it is empty.
    pub fn or<'a>(&'a self, shared: &'a Self) -> &'a Self {
        if *self == Self::default() { shared } else { self }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BufWorkYaml {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(deserialize_with = "or_empty")]
    pub directories: Vec<Text>,
}
