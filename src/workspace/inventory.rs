//! The files of a checkout that matter to us, sorted by what they are.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::Patterns;
use super::checkout::{Checkout, is_data, is_non_go_code};
use super::vendor::is_vendored;
use crate::base::files::Files;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::golang::{GoMod, ModuleRoot};

/// Each list is sorted.
#[derive(Default)]
pub struct Inventory {
    pub protos: Vec<Utf8PathBuf>,
    /// Protos under `third_party/` or in a submodule: they can be imported, but are not the project's.
    pub borrowed_protos: Vec<Utf8PathBuf>,
    /// Files named as protoc plugins name theirs, outside the folders that Go skips.
    pub generated: Vec<Utf8PathBuf>,
    /// Other Go files, outside those folders and without tests.
    pub go_files: Vec<Utf8PathBuf>,
    pub go_tests: Vec<Utf8PathBuf>,
    pub go_mods: Vec<Utf8PathBuf>,
    /// YAML and JSON files, among which are buf's configuration and OpenAPI documents.
    pub data_files: Vec<Utf8PathBuf>,
    /// Files in the other languages that plugins write.
    pub non_go_files: Vec<Utf8PathBuf>,
    /// Tracked files that a sparse checkout leaves out. They are absent, but not deleted.
    pub unchecked_out: Vec<Utf8PathBuf>,
    in_submodules: Vec<Utf8PathBuf>,
    not_utf8: Vec<Utf8PathBuf>,
}

impl Inventory {
    pub fn of(root: &Utf8Path, exclude: &Patterns) -> Self {
        let Checkout { files, mut in_submodules, unchecked_out, not_utf8 } = Checkout::list(root, exclude);
        in_submodules.sort_unstable();
        let surroundings = Self {
            in_submodules,
            unchecked_out: paths::sorted(unchecked_out),
            not_utf8: paths::sorted(not_utf8),
            ..Self::default()
        };
        surroundings.with_files(root, files)
    }

    /// The same checkout, were `files` its own.
    pub(super) fn with_files(&self, root: &Utf8Path, files: Vec<Utf8PathBuf>) -> Self {
        let mut inventory = Self {
            borrowed_protos: self.in_submodules.clone(),
            in_submodules: self.in_submodules.clone(),
            unchecked_out: self.unchecked_out.clone(),
            not_utf8: self.not_utf8.clone(),
            ..Self::default()
        };
        for file in paths::sorted(files) {
            inventory.add(root, file);
        }
        inventory.borrowed_protos = paths::sorted(inventory.borrowed_protos);
        inventory
    }

    /// The same checkout, were `protos` those of its submodules.
    pub(super) fn with_submodule_files(mut self, protos: Vec<Utf8PathBuf>) -> Self {
        self.borrowed_protos.retain(|path| self.in_submodules.binary_search(path).is_err());
        self.borrowed_protos = paths::sorted(self.borrowed_protos.iter().chain(&protos));
        self.in_submodules = protos;
        self.in_submodules.sort_unstable();
        self
    }

    /// The `.proto` files of its submodules.
    pub(super) fn in_submodules(&self) -> &[Utf8PathBuf] {
        &self.in_submodules
    }

    pub fn files(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let lists = [
            &self.generated,
            &self.go_files,
            &self.go_tests,
            &self.go_mods,
            &self.data_files,
            &self.non_go_files,
        ];
        let protos = self.all_protos().filter(|path| self.in_submodules.binary_search(path).is_err());
        protos.chain(lists.into_iter().flatten())
    }

    /// Whether `path` is among `go_files` or `go_tests`.
    pub(super) fn has_go_file(&self, path: &Utf8Path) -> bool {
        let lists = [&self.go_files, &self.go_tests];
        lists.iter().any(|list| list.binary_search_by(|other| other.as_str().cmp(path.as_str())).is_ok())
    }

    /// Whether a file is absent only because the checkout is sparse.
    pub fn is_left_out(&self, path: &Utf8Path) -> bool {
        self.unchecked_out.binary_search_by(|other| other.as_str().cmp(path.as_str())).is_ok()
    }

    /// Fails if a schema or a Go file is in no list, as its name could not be read.
    pub fn complete(&self) -> Result<&Self> {
        let Some(path) = self.not_utf8.first() else { return Ok(self) };
        let message = format!("the name of {} is not UTF-8", paths::shown(path));
        bail!(
            Problem::new(message)
                .help("rename it, or list it under `exclude` in protowarden.toml, with `*` for those bytes")
        )
    }

    fn add(&mut self, root: &Utf8Path, file: Utf8PathBuf) {
        let name = file.file_name().unwrap_or_default();
        let list = match name {
            _ if name.ends_with(".proto") && is_borrowed(root, &file) => &mut self.borrowed_protos,
            _ if name.ends_with(".proto") => &mut self.protos,
            _ if is_data(name) => &mut self.data_files,
            _ if is_non_go_code(name) => &mut self.non_go_files,
            _ if is_hidden_from_go(root, &file) => return,
            _ if name.ends_with("_test.go") => &mut self.go_tests,
            "go.mod" => &mut self.go_mods,
            _ if name.contains(".pb.") => &mut self.generated,
            _ => &mut self.go_files,
        };
        list.push(file);
    }

    pub fn all_protos(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.protos.iter().chain(&self.borrowed_protos)
    }

    /// A `go.mod` that does not parse is reported by the job that depends on it.
    pub fn module_roots(&self, files: &Files) -> Vec<ModuleRoot> {
        let go_mods = self
            .go_mods
            .iter()
            .filter_map(|path| GoMod::read(files, path).ok())
            .filter(|file| !file.module.is_empty());
        go_mods.map(|file| ModuleRoot { folder: file.folder().to_owned(), path: file.module }).collect()
    }
}

/// Whether a file is a copy of another project's.
pub fn is_borrowed(root: &Utf8Path, file: &Utf8Path) -> bool {
    parts(root, file).any(|part| part == "third_party") || is_vendored(root, file)
}

/// Whether a file in another language than Go is the project's own.
pub fn is_own(root: &Utf8Path, file: &Utf8Path) -> bool {
    !parts(root, file)
        .any(|part| ["node_modules", "site-packages", "testdata", "third_party"].contains(&part))
}

pub fn is_test_data(root: &Utf8Path, file: &Utf8Path) -> bool {
    parts(root, file).any(|part| part == "testdata")
}

pub fn is_hidden_from_go(root: &Utf8Path, file: &Utf8Path) -> bool {
    parts(root, file).any(|part| part == "testdata" || part.starts_with(['.', '_']))
}

fn parts<'a>(root: &Utf8Path, file: &'a Utf8Path) -> impl Iterator<Item = &'a str> {
    file.as_str().strip_prefix(root.as_str()).unwrap_or_default().split(std::path::is_separator)
}
