//! Loads the project's schema.

use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::buf::BufModules;
use super::{Workspace, inventory};
use crate::base::source::Source;
use crate::golang::ModuleRoot;
use crate::kubernetes;
use crate::schema::{ImportIndex, Schema};

/// The files of one revision.
pub(super) struct Protos {
    pub own: Vec<Utf8PathBuf>,
    /// Those that are read only if they are imported.
    pub borrowed: Vec<Utf8PathBuf>,
    /// Those under `vendor/` that may not be on disk.
    pub vendored: Vec<Utf8PathBuf>,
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
        self.load(&self.protos_on_disk(protos, &modules), &modules, &read)
    }

    /// That of the modules which buf's configuration has in `vendor/` or `third_party/`.
    pub fn schema_of_borrowed_modules(&self, modules: &BufModules) -> Option<Schema> {
        let own = self.files_of_borrowed_modules(modules);
        if own.is_empty() {
            return None;
        }
        let borrowed = sorted(self.inventory().all_protos().filter(|file| own.binary_search(file).is_err()));
        Some(self.load(&Protos { own, borrowed, vendored: Vec::new() }, modules, &Source::read))
    }

    /// `own`, and the files on disk that are not the project's.
    pub(super) fn protos_on_disk(&self, own: &[Utf8PathBuf], modules: &BufModules) -> Protos {
        let in_modules = self.files_of_borrowed_modules(modules);
        let borrowed = sorted(self.inventory().borrowed_protos.iter().chain(&in_modules));
        Protos { own: own.to_vec(), borrowed, vendored: Vec::new() }
    }

    /// `modules` say where the import roots are.
    pub(super) fn load(
        &self,
        protos: &Protos,
        modules: &BufModules,
        read: &(dyn Fn(&Utf8Path) -> Result<Arc<Source>> + Sync),
    ) -> Schema {
        let go_modules = self.inventory().module_roots();
        let prefixes = go_modules.iter().map(ModuleRoot::import_prefix);
        let index = ImportIndex::new(&self.root, protos.own.iter().chain(&protos.borrowed), prefixes)
            .with_root_sets(modules.root_sets())
            .with_vendored(&protos.vendored);
        Schema::load(&protos.own, &index, read)
            .excusing(|path| inventory::is_test_data(&self.root, path))
            .setting_aside(kubernetes::is_go_to_protobuf_output)
    }
}

pub(super) fn sorted<'a>(paths: impl IntoIterator<Item = &'a Utf8PathBuf>) -> Vec<Utf8PathBuf> {
    let mut paths: Vec<Utf8PathBuf> = paths.into_iter().cloned().collect();
    paths.sort_unstable_by(|one, other| one.as_str().cmp(other.as_str()));
    paths.dedup();
    paths
}
