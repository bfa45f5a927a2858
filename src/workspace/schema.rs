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
        let borrowed = &self.inventory().borrowed_protos;
        self.load(&Protos { own: protos, borrowed, vendored: &[], modules: &self.buf_modules() }, &read)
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
