//! The configuration that is built in, cut down to what a checkout has.

use std::sync::LazyLock;

use camino::Utf8Path;

use super::config::{Config, PairConfig, TargetConfig};
use crate::source::Source;

static CONFIG: LazyLock<Config> = LazyLock::new(|| {
    Config::parse(&Source::new("preset.toml", include_str!("preset.toml").to_owned())).unwrap_or_default()
});

pub struct Preset {
    /// Empty in a release from before the generator had a `go.mod`. Discovery serves those.
    pub targets: Vec<TargetConfig>,
    pub pairs: Vec<PairConfig>,
}

impl Preset {
    /// `None` unless one of the preset's schemas lies below `root`.
    pub fn at(root: &Utf8Path) -> Option<Self> {
        let has = |target: &TargetConfig, file: &String| target.root_in(root).join(file).is_file();
        let mut present = CONFIG
            .generate
            .iter()
            .flatten()
            .filter(|target| target.files.iter().all(|file| has(target, file)))
            .peekable();
        present.peek()?;
        let pinned = |target: &TargetConfig| TargetConfig {
            protoc_version: Some((&CONFIG.protoc.release()).into()),
            ..target.clone()
        };
        Some(Self {
            targets: present
                .filter(|target| target.go_mod.iter().all(|file| has(target, file)))
                .map(pinned)
                .collect(),
            pairs: CONFIG.drift.clone().unwrap_or_default(),
        })
    }
}
