//! `protowarden.toml`. The preset and discovery speak this format too.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_untagged::UntaggedEnumVisitor;
use toml::Spanned;

use crate::problem::Problem;
use crate::source::Source;
use crate::toolchain::{CompilerVersion, ProtocPin};
use crate::{names, paths};

pub const FILE_NAME: &str = "protowarden.toml";
pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub exclude: Vec<String>,
    pub lint: LintConfig,
    pub protoc: ProtocPin,
    /// `None` leaves the targets to the preset or to discovery; an empty list means that there are none.
    pub generate: Option<Vec<TargetConfig>>,
    pub drift: Option<Vec<PairConfig>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LintConfig {
    pub allow: Vec<Spanned<String>>,
    pub deny: Vec<Spanned<String>>,
}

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

impl Config {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<u32>>,
        }
        let invalid =
            |cause: &str| Problem::new(format!("{} is not valid: {cause}", paths::shown(&source.path)));
        let explain = |error: toml::de::Error| {
            let (cause, help) = with_suggestion(error.message());
            source
                .conflict()
                .unwrap_or_else(|| invalid(&cause).at(source.at(error.span().unwrap_or(0..0))).help(help))
        };

        // Checked first, as a later format's keys would otherwise be reported as mistakes.
        let Versioned { version } = toml::from_str(&source.text).map_err(explain)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != FORMAT_VERSION) {
            let cause = format!("this release reads format version {FORMAT_VERSION} only");
            bail!(
                invalid(&cause)
                    .at(source.at(version.span()))
                    .help("upgrade protowarden, or correct the number")
            );
        }
        let config: Self = toml::from_str(&source.text).map_err(explain)?;
        let mut reasons = config.drift.iter().flatten().flat_map(|pair| pair.ignore.values());
        if let Some(blank) = reasons.find(|reason| reason.get_ref().trim().is_empty()) {
            bail!(
                invalid("an `ignore` has no reason")
                    .at(source.at(blank.span()))
                    .help("say why this one does not cross the wire")
            );
        }
        Ok(config)
    }
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a cause and a suggestion.
fn with_suggestion(message: &str) -> (String, String) {
    let Some((cause, known)) = message.split_once(", expected ").filter(|_| message.starts_with("unknown "))
    else {
        return (message.to_owned(), "correct it; docs/configuration.md describes every key".to_owned());
    };
    let unknown = cause.split('`').nth(1).unwrap_or_default();
    let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
    let question = names::did_you_mean(unknown, &known).unwrap_or_default();
    (
        cause.replace("unknown field", "unknown key"),
        format!("{question} Known here: {}", names::quoted(&known)),
    )
}
