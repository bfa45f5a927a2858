//! Shows Go the files of a change that is not written yet.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::change::Change;
use crate::base::scratch::Scratch;

/// The changed Go files in a scratch folder, and the index that tells Go to read them from there.
pub struct Overlay {
    _scratch: Scratch,
    pub index: Utf8PathBuf,
    /// The file that each copy stands in for.
    originals: HashMap<Utf8PathBuf, Utf8PathBuf>,
}

impl Overlay {
    pub fn of(change: &Change) -> Result<Self> {
        let scratch = Scratch::new()?;
        let write = |path: &Utf8Path, bytes: &[u8]| {
            fs::write(path, bytes).with_context(|| format!("cannot write {path}"))
        };
        let mut copies: BTreeMap<&Utf8Path, Utf8PathBuf> = BTreeMap::new();
        for file in change.files().iter().filter(|file| file.path.extension() == Some("go")) {
            // An empty path stands for a deleted file.
            let mut copy = Utf8PathBuf::new();
            if let Some(new) = &file.new {
                copy = scratch.path().join(format!("{}.go", copies.len()));
                write(&copy, new)?;
            }
            copies.insert(&file.path, copy);
        }
        let index: Utf8PathBuf = scratch.path().join("overlay.json");
        write(&index, serde_json::json!({ "Replace": copies }).to_string().as_bytes())?;
        let originals = copies.into_iter().map(|(original, copy)| (copy, original.to_owned())).collect();
        Ok(Self { _scratch: scratch, index, originals })
    }

    /// The file of the checkout that Go means by `path`.
    pub fn original(&self, path: Utf8PathBuf) -> Utf8PathBuf {
        self.originals.get(&path).cloned().unwrap_or(path)
    }
}
