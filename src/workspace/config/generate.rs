//! The `[[generate]]` tables.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_untagged::UntaggedEnumVisitor;

use crate::base::paths;
use crate::toolchain::CompilerVersion;

#[derive(Clone, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TargetConfig {
    pub name: Option<String>,
    pub root: Option<String>,
    pub import_prefix: Option<String>,
    #[serde(default)]
    pub include: Vec<String>,
    pub files: Vec<String>,
    pub go_mod: Option<String>,
    pub protoc_version: Option<CompilerVersion>,
    pub plugins: Vec<PluginEntry>,
}

impl TargetConfig {
    pub fn root_in(&self, base: &Utf8Path) -> Utf8PathBuf {
        paths::join(base, self.root.as_deref().unwrap_or("."))
    }

    pub fn display_name(&self) -> &str {
        let first_file =
            || self.files.first().map_or("", |file| Utf8Path::new(file).file_stem().unwrap_or(file));
        self.name.as_deref().unwrap_or_else(first_file)
    }
}

/// A plugin's table, for which its name alone is short.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct PluginEntry(pub PluginConfig);

impl<'de> Deserialize<'de> for PluginEntry {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a plugin's name, or a table")
            .string(|name| Ok(PluginConfig { name: Some(name.to_owned()), ..PluginConfig::default() }))
            .map(|table| table.deserialize())
            .deserialize(deserializer)
            .map(Self)
    }
}

#[derive(Clone, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PluginConfig {
    pub name: Option<String>,
    pub package: Option<String>,
    pub version: Option<String>,
    pub program: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    pub out: Option<String>,
    pub strip_prefix: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    pub timeout: Option<u32>,
    pub cache: Option<bool>,
    pub overwrite: Option<bool>,
}
