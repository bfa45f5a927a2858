//! Loads the project's schema.

use camino::Utf8PathBuf;

use super::buf::BufModules;
use super::{Workspace, inventory};
use crate::base::paths;
use crate::golang::ModuleRoot;
use crate::kubernetes;
use crate::schema::{ImportIndex, Outside, Schema};

impl Workspace {
    pub fn schema(&self) -> Schema {
        let modules = self.buf_modules();
        self.load(&self.inventory().protos, &self.borrowed_protos(&modules), &modules)
    }

    /// Only `own` and what they import, which is quick however many files the project has.
    pub fn schema_of(&self, own: &[Utf8PathBuf], outside: Option<Outside<'_>>) -> Schema {
        let modules = self.buf_modules();
        let mut others: Vec<Utf8PathBuf> =
            [self.inventory().protos.clone(), self.borrowed_protos(&modules)].concat();
        others.retain(|path| !own.contains(path));
        self.load_with(own, &others, &modules, outside)
    }

    /// That of the modules which buf's configuration has in `vendor/` or `third_party/`.
    pub fn schema_of_borrowed_modules(&self, modules: &BufModules) -> Option<Schema> {
        let own = self.files_of_borrowed_modules(modules);
        if own.is_empty() {
            return None;
        }
        let others = paths::sorted(self.inventory().all_protos().filter(|file| !own.contains(file)));
        Some(self.load(&own, &others, modules))
    }

    /// The files that are not the project's, and are read only if they are imported.
    pub(super) fn borrowed_protos(&self, modules: &BufModules) -> Vec<Utf8PathBuf> {
        paths::sorted(self.inventory().borrowed_protos.iter().chain(&self.files_of_borrowed_modules(modules)))
    }

    /// `modules` say where the import roots are.
    pub(super) fn load(&self, own: &[Utf8PathBuf], borrowed: &[Utf8PathBuf], modules: &BufModules) -> Schema {
        self.load_with(own, borrowed, modules, None)
    }

    fn load_with(
        &self,
        own: &[Utf8PathBuf],
        borrowed: &[Utf8PathBuf],
        modules: &BufModules,
        outside: Option<Outside<'_>>,
    ) -> Schema {
        let prefixes = self.generated().modules.iter().map(ModuleRoot::import_prefix);
        let index = ImportIndex::new(&self.root, own.iter().chain(borrowed), prefixes)
            .with_root_sets(modules.root_sets())
            .with_vendored(&self.files)
            .with_outside(outside);
        Schema::load(own, &index, |path| self.files.source(path))
            .excusing(|path| inventory::is_test_data(&self.root, path))
            .setting_aside(kubernetes::is_go_to_protobuf_output)
            .among(self.generated().clone())
    }
}
