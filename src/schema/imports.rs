//! Finds the file of a checkout that an import means, when nothing says where the import roots are.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::well_known;
use crate::paths;

/// A Go module in the checkout. Its files can be imported by its path.
pub struct ModuleRoot {
    pub path: String,
    pub folder: Utf8PathBuf,
}

impl ModuleRoot {
    /// The innermost of `modules` that holds `file`.
    pub fn around<'a>(modules: &'a [Self], file: &Utf8Path) -> Option<&'a Self> {
        modules
            .iter()
            .filter(|module| file.starts_with(&module.folder))
            .max_by_key(|module| module.folder.as_str().len())
    }

    /// The Go import path of the package that `file` is in.
    pub fn import_path(&self, file: &Utf8Path) -> String {
        paths::slashed(&self.path, &paths::relative(paths::folder_of(file), &self.folder))
    }
}

pub struct ImportIndex<'a> {
    root: &'a Utf8Path,
    modules: &'a [ModuleRoot],
    /// Each file under every ending of its path from the root.
    by_ending: HashMap<&'a Utf8Path, Vec<&'a Utf8Path>>,
}

impl<'a> ImportIndex<'a> {
    pub fn new(
        root: &'a Utf8Path,
        files: impl IntoIterator<Item = &'a Utf8PathBuf>,
        modules: &'a [ModuleRoot],
    ) -> Self {
        let mut by_ending: HashMap<&Utf8Path, Vec<&Utf8Path>> = HashMap::new();
        for file in files {
            let mut parts = file.strip_prefix(root).unwrap_or(file).components();
            while !parts.as_path().as_str().is_empty() {
                by_ending.entry(parts.as_path()).or_default().push(file);
                parts.next();
            }
        }
        Self { root, modules, by_ending }
    }

    /// The files whose path ends in `name`.
    pub fn ending_in(&self, name: &Utf8Path) -> impl Iterator<Item = &'a Utf8Path> + use<'a> {
        self.by_ending.get(name).cloned().unwrap_or_default().into_iter()
    }

    /// The nearest file whose path ends in `import`, else the one that it names by a module's path.
    pub fn find(&self, importer: &Utf8Path, import: &str) -> Option<&'a Utf8Path> {
        let nearness =
            |file: &&Utf8Path| (paths::shared_depth(file, importer), std::cmp::Reverse(file.as_str().len()));
        let others = self.ending_in(import.into()).filter(|file| *file != importer);
        others.max_by_key(nearness).or_else(|| {
            self.modules
                .iter()
                .find_map(|module| self.listed(&module.folder.join(paths::below(import, &module.path)?)))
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
