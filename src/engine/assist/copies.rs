//! An editor opens only what is on disk. So a text that has no file, as a rule's page or a schema that is
//! known by its descriptor, gets a copy in the cache when a link to it is handed out.

use std::fs;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::digest::Digest;
use crate::base::paths;
use crate::base::source::Source;
use crate::toolchain::Cache;

const FOLDER: &str = "editor";

/// Where the copy of `text` is, or will be once it is written. `name` is a file's, without folders.
pub fn path_for(cache: &Cache, name: &str, text: &str) -> Result<Utf8PathBuf> {
    Ok(cache.path(&entry(text))?.join(name))
}

pub fn is_copy(cache: &Cache, path: &Utf8Path) -> bool {
    cache.path(FOLDER).is_ok_and(|folder| path.starts_with(folder))
}

/// `source` has the path that [`path_for`] gave.
pub fn write(cache: &Cache, source: &Source) -> Result<()> {
    let name: String = paths::relative(&source.path, paths::folder_of(&source.path));
    cache.install(&entry(&source.text), |folder| Ok(fs::write(folder.join(name), &source.text)?)).map(drop)
}

fn entry(text: &str) -> String {
    format!("{FOLDER}/{}", Digest::of(text).short())
}
