//! The `[lint]` table.

use serde::Deserialize;
use toml::Spanned;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LintConfig {
    pub allow: Vec<Spanned<String>>,
    pub deny: Vec<Spanned<String>>,
}
