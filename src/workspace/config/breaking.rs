//! The `[breaking]` table.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BreakingConfig {
    pub level: Option<Level>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// The binary encoding stays compatible
    #[default]
    Wire,
    /// The JSON encoding does too
    WireJson,
    /// Code generated from each package stays compatible
    Package,
    /// Code generated from each file does
    File,
    /// What buf.yaml selects
    Buf,
    /// `wire`, as far as `buf.yaml` states no exception, and the rules that it lists. The default of `check`
    #[serde(skip)]
    #[value(skip)]
    Stated,
}
