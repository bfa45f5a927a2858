//! The imports that are not in the checkout: the well-known files, and those of Go modules that are on disk.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use elsa::sync::FrozenMap;
use prost::Message;
use protox::file::{FileResolver, GoogleFileResolver};

use super::copies;
use crate::base::source::Source;
use crate::golang::GoMod;
use crate::schema::descriptor::{Layouts, Printed};
use crate::schema::well_known;
use crate::targets::imports::{Found, ImportPath, Resolver};
use crate::toolchain::Toolchain;
use crate::workspace::{GoImports, Workspace};

/// A `go.mod`, and the name of an import in its module.
type Question = (Option<Utf8PathBuf>, String);

/// Keeps each answer, as the search for one may go through every module.
#[derive(Default)]
pub struct Library(FrozenMap<Question, Box<Option<Arc<Source>>>>);

impl Library {
    pub fn find(
        &self,
        workspace: &Workspace,
        toolchain: &Toolchain,
        importer: &Utf8Path,
        import: &str,
    ) -> Option<Arc<Source>> {
        // The versions that count are the project's, also for what a dependency imports.
        let is_own: bool = importer.starts_with(&workspace.root);
        let go_mod: Option<Utf8PathBuf> =
            is_own.then(|| GoMod::nearest(&workspace.files, importer)).flatten();
        let question: Question = (go_mod, import.to_owned());
        if let Some(known) = self.0.get(&question) {
            return known.clone();
        }
        let found: Option<Arc<Source>> = search(workspace, toolchain, &question);
        self.0.insert(question, Box::new(found)).clone()
    }
}

/// An import that cannot be found or read stays absent. It is for `generate` to report.
fn search(workspace: &Workspace, toolchain: &Toolchain, (go_mod, import): &Question) -> Option<Arc<Source>> {
    if well_known::is_file(import) {
        let file = GoogleFileResolver::new().open_file(import).ok()?;
        return printed(&file.file_descriptor_proto().encode_to_vec(), toolchain);
    }
    if !import.ends_with(".proto") {
        return None;
    }
    let others = workspace.inventory().go_mods.iter().filter(|other| Some(*other) != go_mod.as_ref());
    let go_mods: Vec<Utf8PathBuf> = go_mod.iter().chain(others).cloned().collect();
    let modules =
        GoImports::new(&workspace.files, &[], toolchain).ok()?.with_fallbacks(go_mods.clone()).ok()?;
    let path = ImportPath { root: workspace.root.clone(), go_mods, ..ImportPath::default() };
    match Resolver::new(&path, &modules).find(import).ok()?? {
        Found::File(path) => workspace.files.source(&path).ok(),
        Found::Renamed(source) => workspace.files.source(&source.path).ok(),
        Found::Embedded(_, descriptor) => printed(&descriptor, toolchain),
        Found::WellKnown => None,
    }
}

fn printed(descriptor: &[u8], toolchain: &Toolchain) -> Option<Arc<Source>> {
    let Printed { name, text, .. } = Printed::of(descriptor, &Layouts::default()).ok()?;
    let path = copies::path_for(&toolchain.cache, Utf8Path::new(&name).file_name()?, &text).ok()?;
    Some(Source::new(path, text))
}
