//! A temporary folder that is removed when it is dropped, or when a signal ends the program.

use std::{fs, io};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::interrupt;

pub struct Scratch(Utf8PathBuf);

impl Scratch {
    /// Among the system's temporary files.
    pub fn new() -> Result<Self> {
        let mut pending = interrupt::pending();
        let folder = tempfile::Builder::new()
            .prefix("protowarden-")
            .tempdir()
            .context("cannot create a temporary folder; check TMPDIR and its free space")?;
        let path = Utf8PathBuf::try_from(folder.path().to_owned()).context("TMPDIR is not UTF-8")?;
        // From here on removing it is our job.
        let _ = folder.keep();
        pending.folders.push(path.clone());
        Ok(Self(path))
    }

    pub fn at(path: &Utf8Path) -> io::Result<Self> {
        let mut pending = interrupt::pending();
        fs::create_dir(path)?;
        pending.folders.push(path.to_owned());
        Ok(Self(path.to_owned()))
    }

    pub fn path(&self) -> &Utf8Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // It may have been renamed into place, and a leftover harms no result.
        let _ = fs::remove_dir_all(&self.0);
        interrupt::pending().folders.retain(|folder| *folder != self.0);
    }
}
