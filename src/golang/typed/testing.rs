//! Packages that a test holds in memory.

use std::sync::Arc;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::program::Locator;
use crate::base::source::Source;

/// Files, each with the import path of its package.
pub struct Sources(pub Vec<(String, Arc<Source>)>);

impl Sources {
    fn find(&self, file: &Utf8Path) -> Option<&(String, Arc<Source>)> {
        self.0.iter().find(|(_, source)| source.path.as_str() == file.as_str())
    }
}

impl Locator for Sources {
    fn files_of(&self, package: &str) -> Vec<Utf8PathBuf> {
        self.0.iter().filter(|(own, _)| own == package).map(|(_, source)| source.path.clone()).collect()
    }

    fn fetch(&self, _: &str) -> Result<bool> {
        Ok(false)
    }

    fn package_of(&self, file: &Utf8Path) -> String {
        self.find(file).map(|(package, _)| package.clone()).unwrap_or_default()
    }

    fn read(&self, file: &Utf8Path) -> Result<Arc<Source>> {
        self.find(file).map(|(_, source)| Arc::clone(source)).context("no such file")
    }
}
