//! Go files as they stand after the edits so far, which are not written yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::edited::{Edited, EditedRanges};
use super::editor;
use crate::base::change::FileChange;
use crate::base::fix::Patch;
use crate::base::source::Source;
use crate::golang::syntax::GoFile;

#[derive(Default)]
pub struct EditedFiles(BTreeMap<Utf8PathBuf, Versions>);

struct Versions {
    on_disk: Arc<Source>,
    current: Arc<Source>,
    edited_ranges: EditedRanges,
}

impl EditedFiles {
    /// Applies patches that were made for the current text. Returns whether any changed it.
    pub fn apply<'p>(&mut self, patches: impl IntoIterator<Item = &'p Patch>) -> Result<bool> {
        let mut by_file: BTreeMap<&Utf8Path, Vec<&Patch>> = BTreeMap::new();
        for patch in patches {
            by_file.entry(&patch.source.path).or_default().push(patch);
        }
        let mut is_changed = false;
        for (path, patches) in by_file {
            let source: &Arc<Source> = &patches[0].source;
            let before = GoFile::parse(Arc::clone(source))?;
            let untouched = EditedRanges::default();
            let earlier: &EditedRanges =
                self.0.get(path).map_or(&untouched, |versions| &versions.edited_ranges);
            let Some(Edited { file, edited_ranges }) = editor::apply(&before, earlier, patches)? else {
                continue;
            };
            is_changed |= file.source.text != source.text;
            let on_disk = self.0.remove(path).map_or_else(|| Arc::clone(source), |earlier| earlier.on_disk);
            self.0.insert(path.to_owned(), Versions { on_disk, current: file.source, edited_ranges });
        }
        Ok(is_changed)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.0.values().map(|versions| &versions.current)
    }

    /// Where the edits so far stand in the current text.
    pub fn edited_ranges(&self, path: &Utf8Path) -> Option<&EditedRanges> {
        self.0.get(path).map(|versions| &versions.edited_ranges)
    }

    pub fn changes(&self) -> impl Iterator<Item = FileChange> {
        let bytes = |source: &Source| Some(source.encode(&source.text).into_bytes());
        self.0.iter().map(move |(path, Versions { on_disk, current, .. })| FileChange {
            path: path.clone(),
            old: bytes(on_disk),
            new: bytes(current),
        })
    }
}
