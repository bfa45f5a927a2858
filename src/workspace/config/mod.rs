//! `protowarden.toml`. The preset and discovery speak this format too.

pub mod breaking;
pub mod drift;
pub mod generate;
pub mod lint;

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Deserialize;
use toml::Spanned;

use self::breaking::BreakingConfig;
use self::drift::PairConfig;
use self::generate::{AfterConfig, TargetConfig};
use self::lint::LintConfig;
use crate::base::problem::Problem;
use crate::base::source::Source;
use crate::base::{names, paths, secrets};
use crate::toolchain::ProtocPin;

pub const FILE_NAME: &str = "protowarden.toml";
pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub exclude: Vec<String>,
    pub lint: LintConfig,
    pub breaking: BreakingConfig,
    pub protoc: ProtocPin,
    /// `None` leaves the targets to the preset or to discovery; an empty list means that there are none.
    pub generate: Option<Vec<TargetConfig>>,
    pub after: Vec<AfterConfig>,
    pub drift: Option<Vec<PairConfig>>,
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
            let (cause, help) =
                with_suggestion(error.message(), "correct it; docs/configuration.md describes every key");
            let shown = Source::new(&source.path, secrets::with_paths_masked(&source.text));
            shown
                .conflict()
                .unwrap_or_else(|| invalid(&cause).at(shown.at(error.span().unwrap_or(0..0))).help(help))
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
        if let Some(empty) = config.after.iter().find(|step| step.run.get_ref().is_empty()) {
            bail!(
                invalid("an `[[after]]` has nothing to run")
                    .at(source.at(empty.run.span()))
                    .help("give the program and its arguments, as in `run = [\"goimports\"]`")
            );
        }
        Ok(config)
    }
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a cause and a suggestion.
pub(super) fn with_suggestion(message: &str, usual_help: &str) -> (String, String) {
    let (true, Some((cause, known))) = (message.starts_with("unknown "), message.split_once(", expected "))
    else {
        return (message.to_owned(), usual_help.to_owned());
    };
    let unknown = cause.split('`').nth(1).unwrap_or_default();
    let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
    let question = names::did_you_mean(unknown, &known).unwrap_or_default();
    (
        cause.replace("unknown field", "unknown key"),
        format!("{question} Known here: {}", names::quoted(&known)),
    )
}
