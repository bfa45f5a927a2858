//! The configuration that is built in, cut down to what a checkout has.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use camino::Utf8Path;

use super::config::Config;
use super::config::drift::PairConfig;
use super::config::generate::TargetConfig;
use crate::base::source::Source;

static CONFIG: LazyLock<Result<Config>> =
    LazyLock::new(|| Config::parse(&Source::new("preset.toml", include_str!("preset.toml").to_owned())));

pub struct Preset {
    /// Empty in a release from before the generator had a `go.mod`. Discovery serves those.
    pub targets: Vec<TargetConfig>,
    pub pairs: Vec<PairConfig>,
}

impl Preset {
    /// `None` unless one of the preset's schemas lies below `root`.
    pub fn at(root: &Utf8Path) -> Result<Option<Self>> {
        let config = CONFIG.as_ref().map_err(|error| anyhow!("{error}; this is a bug in protowarden"))?;
        let has = |target: &TargetConfig, file: &String| target.root_in(root).join(file).is_file();
        let mut present = config
            .generate
            .iter()
            .flatten()
            .filter(|target| target.files.iter().all(|file| has(target, file)))
            .peekable();
        if present.peek().is_none() {
            return Ok(None);
        }
        let pinned = |target: &TargetConfig| TargetConfig {
            protoc_version: Some((&config.protoc.release()).into()),
            ..target.clone()
        };
        Ok(Some(Self {
            targets: present
                .filter(|target| target.go_mod.iter().all(|file| has(target, file)))
                .map(pinned)
                .collect(),
            pairs: config.drift.clone().unwrap_or_default(),
        }))
    }
}
