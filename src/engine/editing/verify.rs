//! Asks Go whether the checkout builds with a change laid over it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Editing;
use crate::base::change::{Change, FileChange};
use crate::base::{names, paths};
use crate::golang::GoMod;
use crate::toolchain::GoError;

#[derive(Default)]
pub struct Verified {
    /// Those that the change brings.
    pub errors: Vec<GoError>,
    /// Those that Go reports without the change too. They keep it from checking the change.
    pub older_errors: Vec<GoError>,
    /// The commands that give a module the requirements that it was checked with.
    pub next_steps: Vec<String>,
}

impl Editing<'_> {
    /// Compiles the Go files that `change` writes, and `users`, in their packages and with their tests.
    pub(super) fn verify(&self, change: &Change, users: &[Utf8PathBuf]) -> Result<Verified> {
        let mut verified = Verified::default();
        for (go_mod, files) in self.files_by_module(change, users) {
            let files: Vec<&Utf8Path> = files.into_iter().collect();
            let Some(go_mod) = go_mod else {
                let outside = files.iter().map(|path| GoError::in_file(path, "this file is in no Go module"));
                verified.older_errors.extend(outside);
                continue;
            };
            let folders: HashSet<&Utf8Path> = files.iter().map(|path| paths::folder_of(path)).collect();
            let count: String = names::counted(folders.len(), "package");
            self.toolchain
                .progress
                .step(&format!("building {count} to check the edit (--no-verify skips this)"));
            let after = self.toolchain.go_build(&go_mod, &files, &self.with_unsaved(change))?;
            let step = |command: &String| format!("next, run `{command}` beside {}", paths::shown(&go_mod));
            verified.next_steps.extend(after.commands.iter().map(step));
            if after.errors.is_empty() {
                continue;
            }
            // An edit moves lines, so an error is known again by its file and its text.
            let before = self.toolchain.go_build(&go_mod, &files, &self.with_unsaved(&Change::default()))?;
            let known: HashSet<(Option<&Utf8Path>, &String)> =
                before.errors.iter().map(|error| (error.path(), &error.message)).collect();
            let (older, new): (Vec<GoError>, Vec<GoError>) =
                after.errors.into_iter().partition(|error| known.contains(&(error.path(), &error.message)));
            verified.errors.extend(new);
            verified.older_errors.extend(older);
        }
        Ok(verified)
    }

    /// Go reads the disk, so it must be shown an editor's buffers too.
    fn with_unsaved(&self, change: &Change) -> Change {
        let files = &self.workspace.files;
        let laid =
            files.laid_below(paths::repository_root(&self.workspace.root).unwrap_or(&self.workspace.root));
        let others = laid.filter(|path| change.files().iter().all(|file| file.path != *path));
        let unsaved = others.map(|path| FileChange { old: None, new: files.bytes(&path).ok(), path });
        unsaved.chain(change.clone()).collect()
    }

    /// By the path of their `go.mod`.
    fn files_by_module<'c>(
        &self,
        change: &'c Change,
        users: &'c [Utf8PathBuf],
    ) -> BTreeMap<Option<Utf8PathBuf>, BTreeSet<&'c Utf8Path>> {
        let written = change.files().iter().filter(|file| file.new.is_some()).map(|file| &file.path);
        let mut by_module: BTreeMap<Option<Utf8PathBuf>, BTreeSet<&Utf8Path>> = BTreeMap::new();
        for path in written.chain(users).filter(|path| path.extension() == Some("go")) {
            by_module.entry(GoMod::nearest(&self.workspace.files, path)).or_default().insert(path);
        }
        by_module
    }
}
