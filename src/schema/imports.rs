//! Finds the file of a checkout that an import means, when nothing says where the import roots are.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::well_known;
use crate::base::paths;

/// A folder whose files are imported with `prefix` in front of their paths.
pub struct ImportPrefix {
    pub prefix: String,
    pub folder: Utf8PathBuf,
}

pub struct ImportIndex<'a> {
    root: &'a Utf8Path,
    prefixes: Vec<ImportPrefix>,
    /// Each file under every ending of its path from the root.
    by_ending: HashMap<&'a Utf8Path, Vec<&'a Utf8Path>>,
}

impl<'a> ImportIndex<'a> {
    pub fn new(
        root: &'a Utf8Path,
        files: impl IntoIterator<Item = &'a Utf8PathBuf>,
        prefixes: impl IntoIterator<Item = ImportPrefix>,
    ) -> Self {
        let mut by_ending: HashMap<&Utf8Path, Vec<&Utf8Path>> = HashMap::new();
        for file in files {
            let mut parts = file.strip_prefix(root).unwrap_or(file).components();
            while !parts.as_path().as_str().is_empty() {
                by_ending.entry(parts.as_path()).or_default().push(file);
                parts.next();
            }
        }
        Self { root, prefixes: prefixes.into_iter().collect(), by_ending }
    }

    /// The files whose path ends in `name`.
    pub fn ending_in(&self, name: &Utf8Path) -> impl Iterator<Item = &'a Utf8Path> + use<'a> {
        self.by_ending.get(name).cloned().unwrap_or_default().into_iter()
    }

    /// The nearest file whose path ends in `import`, else the one that it names by a prefix.
    pub fn find(&self, importer: &Utf8Path, import: &str) -> Option<&'a Utf8Path> {
        let nearness =
            |file: &&Utf8Path| (paths::shared_depth(file, importer), std::cmp::Reverse(file.as_str().len()));
        let others = self.ending_in(import.into()).filter(|file| *file != importer);
        others.max_by_key(nearness).or_else(|| {
            self.prefixes
                .iter()
                .find_map(|known| self.listed(&known.folder.join(paths::below(import, &known.prefix)?)))
        })
    }

    fn listed(&self, file: &Utf8Path) -> Option<&'a Utf8Path> {
        self.ending_in(file.strip_prefix(self.root).ok()?).find(|known| *known == file)
    }

    /// Like `find`, but also looks into the `vendor/` folders above `importer`, which no walk enters.
    pub fn find_or_vendored(&self, importer: &Utf8Path, import: &str) -> Option<Utf8PathBuf> {
        if well_known::is_file(import) {
            return None;
        }
        if !paths::stays_inside(import) {
            // protoc refuses `..`, but what it means is plain.
            return self.listed(&paths::join(paths::folder_of(importer), import)).map(Utf8Path::to_owned);
        }
        self.find(importer, import).map(Utf8Path::to_owned).or_else(|| {
            let folders = importer.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root));
            folders.map(|folder| folder.join("vendor").join(import)).find(|file| file.is_file())
        })
    }
}
