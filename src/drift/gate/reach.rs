//! Which Go files a change can affect: those of a changed package, and of all that import one.

use std::borrow::Cow;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::paths;
use crate::drift::analysis::{Analysis, Area};
use crate::golang::{self, typed::Locator};
use crate::workspace::inventory::Inventory;
use crate::workspace::{GoTree, Workspace};

pub(super) struct Reach {
    /// The Go files, schemas and `go.mod` files that were edited, added or deleted.
    changed: FxHashSet<Utf8PathBuf>,
    /// `None` for all, as when a schema, generated code or a module's requirements changed.
    folders: Option<FxHashSet<Utf8PathBuf>>,
}

impl Reach {
    pub fn of(analysis: &Analysis<'_>, base: &Workspace) -> Result<Self> {
        let today: &Workspace = analysis.workspace;
        let inventories: [&Inventory; 2] = [today.inventory(), base.inventory()];
        let differing = |paths: Vec<&Utf8PathBuf>| -> FxHashSet<Utf8PathBuf> {
            paths.into_iter().filter(|path| differs(path, today, base)).cloned().collect()
        };
        let go_work: Utf8PathBuf = today.root.join("go.work");
        let far_reaching = inventories.into_iter().flat_map(|inventory| {
            inventory.all_protos().chain(&inventory.generated).chain(&inventory.go_mods)
        });
        let far_reaching: FxHashSet<Utf8PathBuf> = differing(far_reaching.chain([&go_work]).collect());
        let mut changed: FxHashSet<Utf8PathBuf> =
            differing(inventories.into_iter().flat_map(|inventory| &inventory.go_files).collect());
        if !far_reaching.is_empty() {
            changed.extend(far_reaching);
            return Ok(Self { changed, folders: None });
        }
        let tree: GoTree<'_> = analysis.tree(&today.root.join("go.mod"))?;
        let folders: FxHashSet<Utf8PathBuf> = with_importers(&changed, today.inventory(), &tree);
        Ok(Self { changed, folders: Some(folders) })
    }

    pub fn is_nothing(&self) -> bool {
        self.changed.is_empty()
    }

    /// Whether the messages and the modules are as at the base.
    pub fn is_only_go(&self) -> bool {
        self.folders.is_some()
    }

    pub fn has_changed(&self, path: &Utf8Path) -> bool {
        self.changed.contains(path)
    }

    /// Of the files that are `idle`, only those that changed are looked at.
    pub fn area<'t>(&self, tree: &'t GoTree<'_>, mut idle: FxHashSet<&'t Utf8Path>) -> Area<'t> {
        let mut candidates: Vec<&Utf8Path> = tree.files();
        if let Some(folders) = &self.folders {
            candidates.retain(|path| folders.contains(paths::folder_of(path)));
        }
        idle.retain(|path| !self.has_changed(path));
        Area { candidates, skipped: idle }
    }
}

fn differs(path: &Utf8Path, today: &Workspace, base: &Workspace) -> bool {
    let is_laid_over = [base, today].iter().any(|side| side.files.in_layers(path).is_some());
    is_laid_over && base.files.bytes(path).ok() != today.files.bytes(path).ok()
}

/// The folders of `changed`, and those that import them, however indirectly.
fn with_importers(
    changed: &FxHashSet<Utf8PathBuf>,
    inventory: &Inventory,
    tree: &GoTree<'_>,
) -> FxHashSet<Utf8PathBuf> {
    // A file that cannot be read is reported by the search for conversions.
    let sections: Vec<(&Utf8Path, Cow<'_, [u8]>)> =
        (inventory.go_files.par_iter().chain(&inventory.generated))
            .filter_map(|path| Some((path.as_path(), tree.import_section(path).ok()?)))
            .collect();
    let mut importers: FxHashMap<&str, Vec<&Utf8Path>> = FxHashMap::default();
    for (path, section) in &sections {
        for package in golang::quoted_paths(section) {
            importers.entry(package).or_default().push(path);
        }
    }
    let mut folders: FxHashSet<Utf8PathBuf> = FxHashSet::default();
    let mut pending: Vec<&Utf8Path> = changed.iter().map(Utf8PathBuf::as_path).collect();
    while let Some(file) = pending.pop() {
        if folders.insert(paths::folder_of(file).to_owned()) {
            pending.extend(importers.remove(tree.package_of(file).as_str()).unwrap_or_default());
        }
    }
    folders
}
