//! The files that were parsed so far, so that no text is parsed twice.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::{Extent, GoFile};
use crate::base::source::Source;

/// Those of the base, of the disk and of the latest edit.
const TEXTS_PER_FILE: usize = 3;

/// The latest texts of one file, the last used first.
type Versions = Vec<(Extent, Arc<GoFile>)>;

/// A parse is found by its path and its text, so it is never out of date.
#[derive(Default)]
pub struct Parses(Mutex<FxHashMap<String, Versions>>);

impl Parses {
    /// It may be parsed further than `extent` asks.
    pub fn of(&self, source: Arc<Source>, extent: Extent) -> Arc<GoFile> {
        let path: String = source.path.to_string();
        let is_of_text = |file: &GoFile| file.source == source;
        let versions: Versions = self.by_path().get(&path).cloned().unwrap_or_default();
        let known = versions.into_iter().find(|(known, file)| *known >= extent && is_of_text(file));
        let (extent, file) =
            known.unwrap_or_else(|| (extent, Arc::new(GoFile::as_typed(Arc::clone(&source), extent))));

        let mut by_path = self.by_path();
        let versions: &mut Versions = by_path.entry(path).or_default();
        versions.retain(|(_, other)| !is_of_text(other));
        versions.insert(0, (extent, Arc::clone(&file)));
        versions.truncate(TEXTS_PER_FILE);
        file
    }

    fn by_path(&self) -> MutexGuard<'_, FxHashMap<String, Versions>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(parses: &Parses, package: &str, extent: Extent) -> Arc<GoFile> {
        parses.of(Source::new("/a.go", format!("package {package}\n")), extent)
    }

    #[test]
    fn a_text_is_parsed_once_and_an_edit_leaves_nothing_behind() {
        let parses = Parses::default();
        let base = parsed(&parses, "base", Extent::Whole);
        let first_edit = Arc::downgrade(&parsed(&parses, "a", Extent::Whole));
        for package in ["ab", "abc", "abcd"] {
            let edited = parsed(&parses, package, Extent::Whole);
            assert_eq!(edited.text(&edited.package_name), package);
            assert!(Arc::ptr_eq(&base, &parsed(&parses, "base", Extent::Outline)));
        }
        assert!(first_edit.upgrade().is_none());
    }
}
