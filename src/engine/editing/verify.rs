//! Asks Go which errors a change would bring.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Editing;
use crate::base::change::Change;
use crate::base::{names, paths};
use crate::golang::GoMod;
use crate::toolchain::GoError;

#[derive(Default)]
pub struct Verified {
    /// In packages that build without the change.
    pub errors: Vec<GoError>,
    /// What could not be checked, and why.
    pub notes: Vec<String>,
}

impl Editing<'_> {
    /// Checks the packages that `change` edits, and those of `users`, with their tests.
    pub(super) fn verify(&self, change: &Change, users: &[Utf8PathBuf]) -> Result<Verified> {
        let mut verified = Verified::default();
        for (go_mod, folders) in self.folders_by_module(change, users) {
            let folders: Vec<&Utf8Path> = folders.into_iter().collect();
            let count: String = names::counted(folders.len(), "package");
            self.toolchain
                .progress
                .step(&format!("building {count} to check the edit (--no-verify skips this)"));
            let Some(after) = self.toolchain.go_build(&go_mod, &folders, change)? else {
                verified.notes.push("the edit was not checked, as `go` is not on the PATH".to_owned());
                break;
            };
            if after.errors.is_empty() {
                continue;
            }
            let before = self.toolchain.go_build(&go_mod, &folders, &Change::default())?.unwrap_or_default();
            let (new, other): (Vec<GoError>, Vec<GoError>) =
                after.errors.into_iter().partition(|error| before.built.contains(&error.package));
            verified.errors.extend(new);
            verified.notes.extend(other.first().map(|error| match before.errors.first() {
                Some(old) => {
                    format!("not all of the edit was checked, as the code did not build before it: {old}")
                }
                // As when the new code imports a package that `vendor/` or `go.sum` lacks.
                None => format!("not all of the edit was checked, as Go now needs more: {error}"),
            }));
        }
        // A file is compiled with its tests and without.
        verified.errors.sort_by_cached_key(|error| (error.place.clone(), error.message.clone()));
        verified.errors.dedup_by_key(|error| error.to_string());
        Ok(verified)
    }

    fn folders_by_module<'c>(
        &self,
        change: &'c Change,
        users: &'c [Utf8PathBuf],
    ) -> BTreeMap<Utf8PathBuf, BTreeSet<&'c Utf8Path>> {
        let written = change.files().iter().filter(|file| file.new.is_some()).map(|file| &file.path);
        let code = written.chain(users).filter(|path| self.verifies && path.extension() == Some("go"));
        let mut by_module: BTreeMap<Utf8PathBuf, BTreeSet<&Utf8Path>> = BTreeMap::new();
        for path in code {
            if let Some(go_mod) = GoMod::nearest(&self.workspace.files, path) {
                by_module.entry(go_mod).or_default().insert(paths::folder_of(path));
            }
        }
        by_module
    }
}
