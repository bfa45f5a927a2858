//! The part of a project's contract that lies in its submodules.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::Workspace;
use super::buf::BufModules;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::schema::{Home, ProtoFile, Schema};

impl Workspace {
    /// The files of submodules whose Go code is in the checkout.
    pub fn sources_in_submodules(&self) -> Vec<Utf8PathBuf> {
        let has_code = |path: &&Utf8PathBuf| self.generated().messages_of(path).is_some();
        self.inventory().in_submodules().iter().filter(has_code).cloned().collect()
    }

    /// Those, and the files whose types they or the project's own name, at any remove. An option's file is none.
    pub(super) fn contract_in_submodules(&self, modules: &BufModules) -> Vec<Utf8PathBuf> {
        let in_submodules: &[Utf8PathBuf] = self.inventory().in_submodules();
        if in_submodules.is_empty() {
            return Vec::new();
        }
        let roots: Vec<Utf8PathBuf> =
            [self.inventory().protos.clone(), self.sources_in_submodules()].concat();
        let mut borrowed: Vec<Utf8PathBuf> = self.borrowed_protos(modules);
        borrowed.retain(|path| !roots.contains(path));
        let schema: Schema = self.load(&roots, &borrowed, modules);

        let mut reached: BTreeSet<&Utf8Path> = roots.iter().map(Utf8PathBuf::as_path).collect();
        let mut pending: Vec<&ProtoFile> = schema.own_files().iter().collect();
        while let Some(file) = pending.pop() {
            for ty in file.types() {
                if let Home::File { slot, head } = &ty.home
                    && reached.insert(&head.path)
                {
                    pending.extend(schema.all_files().get(*slot));
                }
            }
        }
        in_submodules.iter().filter(|path| reached.contains(path.as_path())).cloned().collect()
    }

    /// For the commit called `name`: the submodule of one of `files`, if its clone lacks what that commit records.
    pub(super) fn lacking_submodule(&self, files: &[Utf8PathBuf], name: &str) -> Option<Problem> {
        let lacking =
            self.unread_submodules.iter().find(|it| files.iter().any(|file| file.starts_with(&it.folder)))?;
        let folder: String = paths::shown(&lacking.folder);
        let command: String =
            shlex::try_join(["git", "-C", &folder, "fetch", "origin", &lacking.commit]).unwrap_or_default();
        let message: String = format!(
            "the submodule {folder} lacks the commit that {name} has it at, so its schema was not compared"
        );
        Some(Problem::new(message).help(format!("run `{command}`")))
    }
}
