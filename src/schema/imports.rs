//! Finds the file of a checkout that an import means, with or without knowing the import roots.

use std::cmp::Reverse;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;

use super::well_known;
use crate::base::files::Files;
use crate::base::paths;
use crate::base::source::Source;

/// Gives the text of an import that is not in the checkout, from the importer's path and the import's name.
pub type Outside<'a> = &'a (dyn Fn(&Utf8Path, &str) -> Option<Arc<Source>> + Sync);

/// A folder whose files are imported with `prefix` in front of their paths.
pub struct ImportPrefix {
    pub prefix: String,
    pub folder: Utf8PathBuf,
}

pub struct ImportIndex<'a> {
    root: &'a Utf8Path,
    prefixes: Vec<ImportPrefix>,
    /// Each file under every ending of its path from the root.
    by_ending: FxHashMap<&'a str, Vec<&'a Utf8Path>>,
    /// Sets of import roots. A file under one root of a set imports from all of that set.
    root_sets: Vec<Vec<&'a Utf8Path>>,
    /// Where `vendor/` is looked into, as no listing has its files.
    vendored: Option<&'a Files>,
    outside: Option<Outside<'a>>,
}

/// The file that an import was taken to mean.
pub struct Imported {
    pub path: Utf8PathBuf,
    pub is_guessed: bool,
    /// Its text, if it came from outside.
    pub source: Option<Arc<Source>>,
}

impl<'a> ImportIndex<'a> {
    pub fn new(
        root: &'a Utf8Path,
        files: impl IntoIterator<Item = &'a Utf8PathBuf>,
        prefixes: impl IntoIterator<Item = ImportPrefix>,
    ) -> Self {
        let mut by_ending: FxHashMap<&str, Vec<&Utf8Path>> = FxHashMap::default();
        for file in files {
            let mut ending = Some(from_root(root, file));
            while let Some(path) = ending {
                by_ending.entry(path).or_default().push(file);
                ending = path.split_once('/').map(|(_, rest)| rest);
            }
        }
        let prefixes = prefixes.into_iter().collect();
        Self { root, prefixes, by_ending, root_sets: Vec::new(), vendored: None, outside: None }
    }

    pub fn with_root_sets(self, root_sets: Vec<Vec<&'a Utf8Path>>) -> Self {
        Self { root_sets, ..self }
    }

    pub fn with_vendored(self, files: &'a Files) -> Self {
        Self { vendored: Some(files), ..self }
    }

    pub fn with_outside(self, outside: Option<Outside<'a>>) -> Self {
        Self { outside, ..self }
    }

    /// The nearest file whose path ends in `import`, else the one that it names by a prefix.
    pub fn find(&self, importer: &Utf8Path, import: &str) -> Option<&'a Utf8Path> {
        let nearest = match self.candidates(import) {
            [only] => Some(*only).filter(|file| *file != importer),
            several => several
                .iter()
                .copied()
                .filter(|file| *file != importer)
                .max_by_key(|file| (paths::shared_depth(file, importer), Reverse(file.as_str().len()))),
        };
        nearest.or_else(|| {
            self.prefixes
                .iter()
                .find_map(|known| self.listed(&known.folder.join(paths::below(import, &known.prefix)?)))
        })
    }

    pub(super) fn resolve(&self, importer: &Utf8Path, import: &str) -> Option<Imported> {
        self.in_checkout(importer, import).or_else(|| {
            let source: Arc<Source> = self.outside?(importer, import)?;
            Some(Imported { path: source.path.clone(), is_guessed: false, source: Some(source) })
        })
    }

    /// Like `find`, but tries the known roots first, and last the `vendor/` folders above `importer`.
    fn in_checkout(&self, importer: &Utf8Path, import: &str) -> Option<Imported> {
        let certain = |path: &Utf8Path| Imported { path: path.to_owned(), is_guessed: false, source: None };
        if well_known::is_file(import) {
            return None;
        }
        if !paths::stays_inside(import) {
            // protoc refuses `..`, but what it means is plain.
            return self.listed(&paths::join(paths::folder_of(importer), import)).map(certain);
        }
        let is_around = |root: &&Utf8Path| paths::below(importer.as_str(), root.as_str()).is_some();
        let mut roots = self.root_sets.iter().filter(|set| set.iter().any(is_around)).flatten().peekable();
        let has_roots = roots.peek().is_some();
        if let Some(file) = roots.find_map(|root| self.listed(&root.join(import))) {
            return Some(certain(file));
        }
        if let Some(file) = self.find(importer, import) {
            let is_guessed = has_roots || self.candidates(import).len() > 1;
            return Some(Imported { path: file.to_owned(), is_guessed, source: None });
        }
        let folders = importer.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root));
        let mut vendored = folders.map(|folder| folder.join("vendor").join(import));
        let path = vendored.find(|file| self.vendored.is_some_and(|files| files.is_file(file)))?;
        Some(certain(&path))
    }

    fn candidates(&self, ending: &str) -> &[&'a Utf8Path] {
        self.by_ending.get(ending).map_or(&[], Vec::as_slice)
    }

    fn listed(&self, file: &Utf8Path) -> Option<&'a Utf8Path> {
        self.candidates(from_root(self.root, file)).iter().copied().find(|known| *known == file)
    }
}

fn from_root<'f>(root: &Utf8Path, file: &'f Utf8Path) -> &'f str {
    paths::below(file.as_str(), root.as_str().trim_end_matches('/')).unwrap_or(file.as_str())
}
