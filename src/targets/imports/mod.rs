//! The one answer to "which file does this import mean?", for discovery and for generation.

mod gnostic;
mod go_code;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use self::go_code::GoCode;
pub use self::go_code::module_for;
use crate::base::paths;
use crate::base::source::Source;
use crate::schema::well_known;
use crate::workspace::{GoImports, Lookup};

/// Where a target's imports are looked for.
#[derive(Clone, Debug, Default)]
pub struct ImportPath {
    pub root: Utf8PathBuf,
    /// What the compiler sees in front of each path below `root`.
    pub prefix: String,
    /// The import roots after `root`.
    pub includes: Vec<Utf8PathBuf>,
    /// Folders whose files are imported with a prefix, as with `-I prefix=folder`.
    pub aliases: Vec<(String, Utf8PathBuf)>,
    /// Import roots inside Go modules, by their Go import paths.
    pub module_includes: Vec<String>,
    /// The `go.mod` files whose modules can be imported from, the first choice first.
    pub go_mods: Vec<Utf8PathBuf>,
    /// Go packages that the generated code is known to import.
    pub go_packages: Vec<String>,
}

pub enum Found {
    File(Utf8PathBuf),
    /// A file of a Go module, as it reads under the name that it is imported by.
    Renamed(Arc<Source>),
    /// It comes with the compiler.
    WellKnown,
    /// An encoded descriptor, and the Go file that embeds it.
    Embedded(Utf8PathBuf, Vec<u8>),
}

impl ImportPath {
    /// The name under which the compiler sees a file below `root`.
    pub fn name_of(&self, file: &Utf8Path) -> String {
        paths::slashed(&self.prefix, &paths::relative(file, &self.root))
    }

    /// The places where `import` is looked for before any Go module.
    pub fn places_for(&self, import: &str) -> impl Iterator<Item = Utf8PathBuf> {
        let without_prefix = Some(import).filter(|_| !self.prefix.is_empty());
        let in_root = paths::below(import, &self.prefix).into_iter().chain(without_prefix);
        let in_includes = self.includes.iter().map(move |folder| paths::join(folder, import));
        let aliased = self
            .aliases
            .iter()
            .filter_map(move |(prefix, folder)| Some(paths::join(folder, paths::below(import, prefix)?)));
        in_root.map(|name| paths::join(&self.root, name)).chain(in_includes).chain(aliased)
    }
}

pub struct Resolver<'a> {
    path: &'a ImportPath,
    modules: &'a GoImports<'a>,
    packages_used: RefCell<BTreeSet<String>>,
}

impl<'a> Resolver<'a> {
    pub fn new(path: &'a ImportPath, modules: &'a GoImports<'a>) -> Self {
        Self { path, modules, packages_used: RefCell::default() }
    }

    /// Those of the path's `go_packages` in which an import was found.
    pub fn into_packages_used(self) -> BTreeSet<String> {
        self.packages_used.into_inner()
    }

    /// The first steps of [`Self::find`]: those that download nothing and search no module.
    pub fn find_nearby(&self, import: &str) -> Option<Found> {
        let in_folders = self.path.places_for(import).find(|path| self.modules.files.is_file(path));
        match in_folders {
            None if well_known::is_file(import) => Some(Found::WellKnown),
            None => self
                .modules
                .find_local(import)
                .filter(|path| self.modules.files.is_file(path))
                .map(Found::File),
            Some(path) => Some(Found::File(path)),
        }
    }

    pub fn find(&self, import: &str) -> Result<Option<Found>> {
        if let Some(found) = self.find_nearby(import) {
            return Ok(Some(found));
        }
        let in_modules = self.path.module_includes.iter().map(|folder| paths::slashed(folder, import));
        for name in in_modules.chain([import.to_owned()]) {
            if let Lookup::Found(path) = self.modules.find(&name)? {
                return Ok(Some(Found::File(path)));
            }
        }
        match (GoCode { import, path: self.path, modules: self.modules })
            .find(&mut self.packages_used.borrow_mut())?
        {
            None => gnostic::find(import, self.modules),
            found => Ok(found),
        }
    }

    /// What to tell the user about an import that was not found.
    pub fn advice(&self, import: &str) -> String {
        let files = self.path.places_for(import).map(|path| paths::shown(&path));
        let in_modules = self.path.module_includes.iter().map(|folder| paths::slashed(folder, import));
        let go_mods = self.path.go_mods.iter().map(|path| format!("the modules of {}", paths::shown(path)));
        let searched: Vec<String> =
            files.chain(in_modules).chain(go_mods).chain(["the well-known types".to_owned()]).collect();
        let folder = paths::folder_of(import.into()).as_str();
        let is_go_path = folder.split('/').next().is_some_and(|host| host.contains('.'));
        let cure = match go_code::module_for(import) {
            Some(module) => format!("run `go get {module}`, whose Go code holds it"),
            None if is_go_path && self.modules.module_of(import).is_none() => {
                format!("correct the path, or run `go get {folder}`")
            }
            None => {
                "correct the path, require its module in go.mod, or add its folder to the target's `include`"
                    .to_owned()
            }
        };
        format!("searched:\n  {}\n{cure}", searched.join("\n  "))
    }
}

/// Whether a file of this name is a copy of one that a public Go module holds the code for.
pub fn is_public_schema(name: &str) -> bool {
    name.starts_with("google/protobuf/") || go_code::module_for(name).is_some()
}
