//! Finds a file or a package by its Go import path, downloading its module if need be.

use std::sync::{Mutex, OnceLock};

use anyhow::Result;
use camino::Utf8PathBuf;

use crate::base::files::Files;
use crate::base::paths;
use crate::golang::{self, ModuleVersion, Modules, Origin};
use crate::toolchain::Toolchain;

pub struct GoImports<'a> {
    pub files: Files,
    go_mods: Vec<Utf8PathBuf>,
    modules: OnceLock<Vec<Modules>>,
    toolchain: &'a Toolchain,
}

pub enum Lookup {
    Found(Utf8PathBuf),
    /// The places that were tried.
    Absent(Vec<Utf8PathBuf>),
}

/// Where a package is, without a download.
pub enum OnDisk {
    At(Utf8PathBuf),
    /// With the path of its module.
    NotDownloaded(String),
    Nowhere,
}

impl<'a> GoImports<'a> {
    /// Earlier `go_mods` win over later ones.
    pub fn new(files: &Files, go_mods: &[Utf8PathBuf], toolchain: &'a Toolchain) -> Result<Self> {
        let imports = Self::when_needed(files, go_mods, toolchain);
        imports.modules()?;
        Ok(imports)
    }

    /// The same, but a `go.mod` is read, and can fail, only once something is looked for.
    pub fn when_needed(files: &Files, go_mods: &[Utf8PathBuf], toolchain: &'a Toolchain) -> Self {
        Self { files: files.clone(), go_mods: go_mods.to_vec(), modules: OnceLock::new(), toolchain }
    }

    /// Adds modules to try last. One that cannot be read is someone else's concern.
    pub fn with_fallbacks(mut self, go_mods: impl IntoIterator<Item = Utf8PathBuf>) -> Result<Self> {
        self.modules()?;
        let mut modules: Vec<Modules> = self.modules.take().unwrap_or_default();
        modules.extend(go_mods.into_iter().filter_map(|path| Modules::read(&self.files, &path).ok()));
        Ok(Self { modules: modules.into(), ..self })
    }

    fn modules(&self) -> Result<&[Modules]> {
        if let Some(modules) = self.modules.get() {
            return Ok(modules);
        }
        let read = self.go_mods.iter().map(|path| Modules::read(&self.files, path)).collect::<Result<_>>()?;
        Ok(self.modules.get_or_init(|| read))
    }

    /// The module that would hold `import`. Nothing is downloaded to tell.
    pub fn module_of(&self, import: &str) -> Option<String> {
        let mut all = self.modules().ok()?.iter();
        all.find_map(|modules| Some(modules.providers(import).first()?.module.to_owned()))
    }

    pub fn find(&self, import: &str) -> Result<Lookup> {
        self.search(import, |module, modules| self.fetch(module, modules).map(Some))
    }

    /// Looks in folders only, and not in the module cache.
    pub fn find_local(&self, import: &str) -> Option<Utf8PathBuf> {
        match self.search(import, |_, _| Ok(None)) {
            Ok(Lookup::Found(path)) => Some(path),
            _ => None,
        }
    }

    pub fn find_on_disk(&self, import: &str) -> OnDisk {
        let absent = std::cell::OnceCell::new();
        let cached = |module: &ModuleVersion, _: &Modules| {
            let folder = golang::cached(module);
            if folder.is_none() {
                absent.get_or_init(|| module.path.clone());
            }
            Ok(folder)
        };
        match (self.search(import, cached), absent.into_inner()) {
            (_, Some(module)) => OnDisk::NotDownloaded(module),
            (Ok(Lookup::Found(folder)), None) => OnDisk::At(folder),
            _ => OnDisk::Nowhere,
        }
    }

    fn search(
        &self,
        import: &str,
        obtain: impl Fn(&ModuleVersion, &Modules) -> Result<Option<Utf8PathBuf>>,
    ) -> Result<Lookup> {
        let mut tried = Vec::new();
        for modules in self.modules()?.iter().filter(|_| paths::stays_inside(import)) {
            for provider in modules.providers(import) {
                let folder = match provider.origin {
                    Origin::Folder(folder) => Some(folder),
                    Origin::Published(module) => obtain(&module, modules)?,
                };
                match folder.map(|folder| paths::join(&folder, provider.rest)) {
                    Some(path) if self.files.exists(&path) => return Ok(Lookup::Found(path)),
                    path => tried.extend(path),
                }
            }
            // The first go.mod that knows the module decides its version.
            if !tried.is_empty() {
                break;
            }
        }
        Ok(Lookup::Absent(tried))
    }

    fn fetch(&self, module: &ModuleVersion, project: &Modules) -> Result<Utf8PathBuf> {
        // Targets load in parallel, and would each start the same download.
        static DOWNLOADING: Mutex<()> = Mutex::new(());
        let _one_at_a_time = DOWNLOADING.lock();
        golang::cached(module).map_or_else(|| self.toolchain.download_module(module, project), Ok)
    }
}
