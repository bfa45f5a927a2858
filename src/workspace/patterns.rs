//! Path patterns, as in `exclude`: `*` stays within a folder and `**` crosses them.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet};

use crate::base::problem::Problem;

#[derive(Clone)]
pub struct Patterns {
    base: Utf8PathBuf,
    globs: GlobSet,
}

impl Patterns {
    pub fn new(base: &Utf8Path, patterns: &[impl AsRef<str>]) -> Result<Self> {
        let glob = |pattern: &str| {
            GlobBuilder::new(pattern.trim_start_matches("./").trim_matches('/'))
                .literal_separator(true)
                .build()
        };
        let globs = patterns
            .iter()
            .map(|pattern| glob(pattern.as_ref()))
            .collect::<Result<Vec<_>, _>>()
            .and_then(GlobSet::new);
        let invalid = || {
            Problem::new("protowarden.toml has a pattern that is not valid")
                .help("write it like \"examples/**\"")
        };
        Ok(Self { base: base.to_owned(), globs: globs.with_context(invalid)? })
    }

    pub fn matches(&self, path: &Utf8Path) -> bool {
        !self.globs.is_empty()
            && path.strip_prefix(&self.base).is_ok_and(|relative| self.globs.is_match(relative))
    }

    /// Whether `path` or a folder above it matches.
    pub fn covers(&self, path: &Utf8Path) -> bool {
        !self.globs.is_empty() && path.ancestors().any(|path| self.matches(path))
    }
}
