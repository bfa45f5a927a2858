//! Loads the project's schema.

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Workspace;
use super::buf::BufModules;
use crate::base::source::Source;
use crate::golang::ModuleRoot;
use crate::kubernetes;
use crate::schema::{ImportIndex, Schema};

/// The files of one revision.
pub(super) struct Protos<'a> {
    pub own: &'a [Utf8PathBuf],
    /// Those that are read only if they are imported.
    pub borrowed: &'a [Utf8PathBuf],
    /// Those under `vendor/` that may not be on disk.
    pub vendored: &'a [Utf8PathBuf],
    /// They say where the import roots are.
    pub modules: &'a BufModules,
}

impl Workspace {
    /// The project's schema, as it is on disk.
    pub fn schema(&self) -> Schema {
        self.schema_of(&self.inventory().protos, Source::read)
    }

    /// The schema that `protos` make up when `read` gives their text.
    pub fn schema_of(
        &self,
        protos: &[Utf8PathBuf],
        read: impl Fn(&Utf8Path) -> Result<Arc<Source>> + Sync,
    ) -> Schema {
        let modules = self.buf_modules();
        self.load(
            &Protos { own: protos, borrowed: &self.importable(&modules), vendored: &[], modules: &modules },
            &read,
        )
    }

    /// The files of the modules that buf's configuration has in `vendor/` or `third_party/`.
    pub fn schema_of_borrowed_modules(&self, modules: &BufModules) -> Option<Schema> {
        let own = self.files_of_borrowed_modules(modules);
        if own.is_empty() {
            return None;
        }
        let borrowed = sorted(self.inventory().all_protos().filter(|file| own.binary_search(file).is_err()));
        Some(self.load(&Protos { own: &own, borrowed: &borrowed, vendored: &[], modules }, &Source::read))
    }

    /// The files on disk that are not the project's.
    pub(super) fn importable(&self, modules: &BufModules) -> Vec<Utf8PathBuf> {
        sorted(self.inventory().borrowed_protos.iter().chain(&self.files_of_borrowed_modules(modules)))
    }

    pub(super) fn load(
        &self,
        protos: &Protos<'_>,
        read: &(dyn Fn(&Utf8Path) -> Result<Arc<Source>> + Sync),
    ) -> Schema {
        let go_modules = self.inventory().module_roots();
        let prefixes = go_modules.iter().map(ModuleRoot::import_prefix);
        let index = ImportIndex::new(&self.root, protos.own.iter().chain(protos.borrowed), prefixes)
            .with_root_sets(protos.modules.root_sets())
            .with_vendored(protos.vendored);
        Schema::load(protos.own, &index, read).setting_aside(kubernetes::is_go_to_protobuf_output)
    }
}

pub(super) fn sorted<'a>(paths: impl IntoIterator<Item = &'a Utf8PathBuf>) -> Vec<Utf8PathBuf> {
    let mut paths: Vec<Utf8PathBuf> = paths.into_iter().cloned().collect();
    paths.sort_unstable_by(|one, other| one.as_str().cmp(other.as_str()));
    paths.dedup();
    paths
}
