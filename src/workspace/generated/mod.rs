//! The index of generated files: for each, its header, plugin, embedded descriptor and source.
//!
//! A file is read when something first asks about it. Plugins name an output after its source, so a
//! question about one schema opens only its namesakes.

mod documents;
mod file;
pub mod literals;
mod non_go;
mod non_go_head;
mod outline;
mod ties;

use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use elsa::sync::FrozenMap;
use rustc_hash::FxHashMap;

pub use self::documents::routes_of;
pub use self::file::GeneratedFile;
use self::file::has_plugin_suffix;
pub use self::non_go_head::{code_lines, leading_comments};
pub use self::outline::{Outline, Proto};
use super::inventory::{Inventory, is_test_data};
use crate::base::files::Files;
use crate::base::source::Source;
use crate::base::{names, paths};
use crate::golang::{GoMod, Header, ModuleRoot};
use crate::schema::Surroundings;

/// Paths by their file names.
type Namesakes = FxHashMap<String, Vec<Utf8PathBuf>>;

pub struct Index {
    /// The Go modules of the checkout.
    pub modules: Vec<ModuleRoot>,
    root: Utf8PathBuf,
    files: Files,
    inventory: Arc<Inventory>,
    proto_names: OnceLock<Namesakes>,
    /// By [`plain_stem`].
    proto_stems: OnceLock<Namesakes>,
    output_names: OnceLock<Namesakes>,
    non_go_paths: OnceLock<Vec<Utf8PathBuf>>,
    protos: FrozenMap<Utf8PathBuf, Box<Proto>>,
    outputs: FrozenMap<Utf8PathBuf, Box<Option<GeneratedFile>>>,
}

impl Index {
    pub(super) fn new(root: &Utf8Path, files: &Files, inventory: &Arc<Inventory>) -> Self {
        Self {
            modules: inventory.module_roots(files),
            root: root.to_owned(),
            files: files.clone(),
            inventory: Arc::clone(inventory),
            proto_names: OnceLock::new(),
            proto_stems: OnceLock::new(),
            output_names: OnceLock::new(),
            non_go_paths: OnceLock::new(),
            protos: FrozenMap::new(),
            outputs: FrozenMap::new(),
        }
    }

    /// The listed files whose names say that a plugin may have written them.
    pub fn named_like_outputs(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        let Inventory { generated, go_files, data_files, .. } = &*self.inventory;
        generated.iter().chain(go_files).chain(data_files).filter(|path| self.is_named_like_output(path))
    }

    /// `None` for a file that no plugin wrote.
    pub fn file(&self, path: &Utf8Path) -> Option<&GeneratedFile> {
        let read = || {
            if path.extension() != Some("go") {
                return Box::new(GeneratedFile::read_non_go(&self.files, path));
            }
            let may_be_output =
                self.is_named_like_output(path) || GeneratedFile::may_be_at(&self.files, path);
            Box::new(may_be_output.then(|| GeneratedFile::read_go(&self.files, path)).flatten())
        };
        self.outputs.get(path).unwrap_or_else(|| self.outputs.insert(path.to_owned(), read())).as_ref()
    }

    /// As [`Self::file`] has it, but from the first bytes alone where they hold it.
    pub fn header(&self, path: &Utf8Path) -> Option<Header> {
        let head = GeneratedFile::head(&self.files, path)?;
        let whole = Header::parse(&head).filter(|header| !header.package.is_empty());
        whole.or_else(|| Some(self.file(path)?.header.clone()))
    }

    /// The files that code can come from.
    pub fn proto_paths(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.inventory.all_protos().filter(|path| !is_test_data(&self.root, path))
    }

    pub fn proto(&self, path: &Utf8Path) -> Option<&Proto> {
        self.protos.get(path).or_else(|| {
            self.proto_paths_named(path.file_name()?).iter().find(|known| known.as_str() == path.as_str())?;
            Some(self.protos.insert(path.to_owned(), Box::new(Proto::read(&self.files, path))))
        })
    }

    pub fn module_of(&self, path: &Utf8Path) -> Option<&ModuleRoot> {
        ModuleRoot::around(&self.modules, path)
    }

    /// The module of the checkout that a Go package belongs in.
    pub fn module_for(&self, go_import_path: &str) -> Option<&ModuleRoot> {
        let holders =
            self.modules.iter().filter(|module| paths::below(go_import_path, &module.path).is_some());
        holders.max_by_key(|module| module.path.len())
    }

    /// The Go import path of the package that `file` is in.
    pub fn go_import_path(&self, file: &Utf8Path) -> Option<String> {
        Some(self.module_of(file)?.import_path(file))
    }

    fn proto_paths_named(&self, name: &str) -> &[Utf8PathBuf] {
        self.proto_names.get_or_init(|| by_name(self.proto_paths())).get(name).map_or(&[], Vec::as_slice)
    }

    fn protos_named(&self, name: &str) -> impl Iterator<Item = &Proto> {
        self.proto_paths_named(name).iter().filter_map(|path| self.proto(path))
    }

    /// Those that are called `stem.proto`, in whatever case and with whatever between the words.
    fn protos_called(&self, stem: &str) -> impl Iterator<Item = &Proto> + use<'_> {
        let by_stem = || by_key(self.proto_paths(), |path| plain_stem(path.file_stem().unwrap_or_default()));
        let paths = self.proto_stems.get_or_init(by_stem).get(&plain_stem(stem));
        paths.into_iter().flatten().filter_map(|path| self.proto(path))
    }

    fn files_named(&self, name: &str) -> impl Iterator<Item = &GeneratedFile> + use<'_> {
        let paths = self.output_names.get_or_init(|| by_name(&self.inventory.generated)).get(name);
        paths.into_iter().flatten().filter_map(|path| self.file(path))
    }

    fn is_named_like_output(&self, path: &Utf8Path) -> bool {
        let name = path.as_str().rsplit(std::path::is_separator).next().unwrap_or_default();
        has_plugin_suffix(name)
            || (name.ends_with(".go") && source_names(name).any(|it| !self.proto_paths_named(&it).is_empty()))
    }
}

impl Surroundings for Index {
    fn go_code(&self, proto: &Utf8Path) -> Option<Arc<Source>> {
        // An output that cannot be read is for `generate` to report.
        self.files.source(&self.messages_of(proto)?.path).ok()
    }

    fn go_mod(&self, proto: &Utf8Path) -> Option<Arc<Source>> {
        self.files.source(&GoMod::nearest(&self.files, proto)?).ok()
    }
}

/// What the source of an output may be called: `a_b.proto`, then `a.proto`, for `a_b.go`.
fn source_names(output: &str) -> impl Iterator<Item = String> {
    let stem = output.rsplit_once('.').map_or(output, |(stem, _)| stem);
    stem.rmatch_indices(['.', '_']).filter_map(|(end, _)| Some(format!("{}.proto", stem.get(..end)?)))
}

fn plain_stem(stem: &str) -> String {
    names::folded(&stem.replace(['-', '.'], "_"))
}

fn by_name<'p>(paths: impl IntoIterator<Item = &'p Utf8PathBuf>) -> Namesakes {
    by_key(paths, |path| path.file_name().unwrap_or_default().to_owned())
}

fn by_key<'p>(paths: impl IntoIterator<Item = &'p Utf8PathBuf>, key: fn(&Utf8Path) -> String) -> Namesakes {
    let mut namesakes = Namesakes::default();
    for path in paths {
        namesakes.entry(key(path)).or_default().push(path.clone());
    }
    namesakes
}
