//! Which folders of the checkout import which.

use camino::Utf8Path;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::paths;
use crate::golang::{self, typed::Locator};
use crate::workspace::GoTree;
use crate::workspace::inventory::Inventory;

pub(super) struct Importers<'t> {
    tree: &'t GoTree<'t>,
    /// The files that import each package.
    by_package: FxHashMap<String, Vec<&'t Utf8Path>>,
}

impl<'t> Importers<'t> {
    pub fn new(inventory: &'t Inventory, tree: &'t GoTree<'t>) -> Self {
        // A file that cannot be read is reported by the search for conversions.
        let sections: Vec<_> = (inventory.go_files.par_iter().chain(&inventory.generated))
            .filter_map(|path| Some((path.as_path(), tree.import_section(path).ok()?)))
            .collect();
        let mut by_package: FxHashMap<&str, Vec<&'t Utf8Path>> = FxHashMap::default();
        for (path, section) in &sections {
            for package in golang::quoted_paths(section) {
                by_package.entry(package).or_default().push(path);
            }
        }
        let by_package = by_package.into_iter().map(|(package, files)| (package.to_owned(), files)).collect();
        Self { tree, by_package }
    }

    /// The folders of `files`, and those that import them, however indirectly.
    pub fn closure(&self, mut files: Vec<&'t Utf8Path>) -> FxHashSet<&'t Utf8Path> {
        let mut folders: FxHashSet<&'t Utf8Path> = FxHashSet::default();
        while let Some(file) = files.pop() {
            if folders.insert(paths::folder_of(file)) {
                files.extend(self.by_package.get(&self.tree.package_of(file)).into_iter().flatten());
            }
        }
        folders
    }
}
