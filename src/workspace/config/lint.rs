//! The `[lint]` table.

use serde::Deserialize;
use toml::Spanned;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LintConfig {
    pub allow: Vec<Spanned<String>>,
    pub deny: Vec<Spanned<String>>,
    /// Adds buf's lint rules. If nothing is said, `check` holds what is new to those that `buf.yaml` lists.
    pub style: Option<bool>,
    /// Makes `check` report the files that `format` would change.
    pub format: bool,
}
