//! The `[[generate]]` and `[[after]]` tables.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_untagged::UntaggedEnumVisitor;
use toml::Spanned;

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
    /// The `buf.gen.yaml` whose managed mode sets the file options.
    pub managed: Option<String>,
    /// Words of Go names that are put in capitals, such as `Id$` and `^Os`.
    #[serde(default)]
    pub acronyms: Vec<String>,
    /// Add the struct tags that `@gotags:` comments ask for.
    #[serde(default)]
    pub inject_tags: bool,
    pub formatter: Option<Formatter>,
    pub plugins: Vec<PluginEntry>,
}

/// A command that reworks outputs, whatever recipe gave them.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterConfig {
    pub files: Vec<String>,
    pub run: Spanned<Vec<String>>,
    pub timeout: Option<u32>,
}

/// A program that runs after the plugins. The grouping of imports is kept without one.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Formatter {
    Gofumpt,
}

/// The files that one run of a plugin must see together.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// What it writes for one file does not depend on the others of the run.
    #[default]
    File,
    Folder,
    All,
}

impl TargetConfig {
    pub fn root_in(&self, base: &Utf8Path) -> Utf8PathBuf {
        paths::join(base, self.root.as_deref().unwrap_or("."))
    }

    /// Its `name`, else that of its first file, or of the folder that a pattern starts from.
    pub fn display_name(&self) -> &str {
        let parts = self.files.iter().take(1).flat_map(|file| file.split('/'));
        let last_plain = parts.take_while(|part| !is_pattern(part)).last();
        let folder = last_plain.or(self.root.as_deref()).and_then(|path| Utf8Path::new(path).file_stem());
        self.name.as_deref().or(folder).unwrap_or("protos")
    }
}

pub fn is_pattern(entry: &str) -> bool {
    entry.contains(['*', '?', '[', '{'])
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
    /// The `go.mod` that pins this plugin, in place of the target's.
    pub go_mod: Option<String>,
    /// Modules to build it with, as `path@version`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub with: Vec<String>,
    pub program: Option<String>,
    /// A language that protoc writes itself.
    pub builtin: Option<String>,
    /// A plugin of the Buf registry. The same one runs, from another source.
    pub remote: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    pub out: Option<String>,
    pub strip_prefix: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    pub timeout: Option<u32>,
    pub cache: Option<bool>,
    pub overwrite: Option<bool>,
    /// If it cannot run, that is a warning.
    pub optional: Option<bool>,
    /// Outputs that something else writes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
    pub scope: Option<Scope>,
    /// Run it as if the imports that it also generates were in the same run.
    pub with_imports: Option<bool>,
    /// The folder that it runs in.
    pub cwd: Option<String>,
    #[serde(skip)]
    pub inferred: Inferred,
}

/// What discovery had to work out about a plugin, as no file states it.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Inferred {
    /// That it is to run at all: only the header of an output names it.
    pub plugin: bool,
    pub version: bool,
    /// That its files are committed: a template lists it, and none of them is known.
    pub outputs: bool,
}
