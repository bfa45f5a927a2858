//! The `[[drift]]` tables.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PairConfig {
    #[serde(rename = "struct")]
    pub go_struct: Spanned<String>,
    pub message: Spanned<String>,
    /// An option's name, and that of its proto field.
    #[serde(default)]
    pub rename: BTreeMap<Spanned<String>, Spanned<String>>,
    /// An option's or a proto field's name, and why it has no counterpart.
    #[serde(default)]
    pub ignore: BTreeMap<Spanned<String>, Spanned<String>>,
    /// Patterns for the Go files that hold the conversions.
    pub conversions: Option<Spanned<Vec<String>>>,
}

/// An entry for `init` to write.
pub struct Proposal {
    pub go_struct: String,
    pub message: String,
    pub rename: BTreeMap<String, String>,
    pub ignore: BTreeMap<String, String>,
}
