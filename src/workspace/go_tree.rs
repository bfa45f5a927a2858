//! The Go code of a checkout, seen from its schema: where packages are, and who imports generated ones.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::foreign::ForeignSchema;
use super::go_imports::OnDisk;
use super::{GoImports, Lookup, Workspace, inventory};
use crate::base::change::Change;
use crate::base::problem::Problem;
use crate::base::source::Source;
use crate::base::{names, paths};
use crate::golang::syntax::{Extent, GoFile};
use crate::golang::typed::{Generated, Locator, Program, TypeName};
use crate::golang::{self, GoMod, ImportFinder, ModuleRoot};
use crate::schema::{ProtoFile, Schema};
use crate::toolchain::Toolchain;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Tests {
    Included,
    Excluded,
}

pub struct GoTree<'a> {
    workspace: Workspace,
    modules: Vec<ModuleRoot>,
    imports: GoImports<'a>,
    tests: Tests,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    /// The folder of each package that was looked for, if it is at hand.
    folders: FxHashMap<String, Option<Utf8PathBuf>>,
    /// The modules outside the checkout that had to be fetched.
    fetched: Vec<ModuleRoot>,
}

impl<'a> GoTree<'a> {
    /// Imports mean what they do in the module around `near`. Other modules of the checkout come second.
    pub fn new(
        workspace: &Workspace,
        near: &Utf8Path,
        toolchain: &'a Toolchain,
        tests: Tests,
    ) -> Result<Self> {
        let mut modules = workspace.generated().modules.clone();
        let nearest = GoMod::nearest(&workspace.files, near);
        // The configuration file may lie below its module's root.
        if let Some(path) = nearest.as_ref().filter(|path| !path.starts_with(&workspace.root)) {
            let go_mod = GoMod::read(&workspace.files, path)?;
            modules.push(ModuleRoot { folder: go_mod.folder().to_owned(), path: go_mod.module });
        }
        let go_mods = modules.iter().map(|module| module.folder.join("go.mod"));
        let others: Vec<Utf8PathBuf> = go_mods.filter(|path| Some(path) != nearest.as_ref()).collect();
        let imports =
            GoImports::new(&workspace.files, nearest.as_slice(), toolchain)?.with_fallbacks(others)?;
        Ok(Self { workspace: workspace.clone(), modules, imports, tests, found: Mutex::default() })
    }

    /// From now on, sees the files as `change` leaves them.
    pub fn follow(&mut self, change: &Change) {
        self.workspace.files = self.workspace.files.under(change);
    }

    pub fn program(&'a self, schema: &'a Schema) -> Program<'a> {
        let mut generated = Generated::default();
        // Of two files that claim one Go name, the later wins.
        let mut files: Vec<&ProtoFile> = schema.files().collect();
        files.sort_by_key(|file| !inventory::is_hidden_from_go(&self.workspace.root, file.path()));
        for file in files {
            for package in self.generated_packages(file) {
                generated.add(file, &package);
            }
        }
        Program::new(self, generated)
    }

    /// The messages of the generated code that the checkout holds or imports, apart from those of `own`.
    pub fn foreign_schema(&self, own: &Schema) -> ForeignSchema {
        // A file that cannot be read is reported by the search for conversions.
        let sections: Vec<Cow<'_, [u8]>> =
            self.files().into_par_iter().filter_map(|path| self.import_section(path).ok()).collect();
        let imported: FxHashSet<&str> =
            sections.iter().flat_map(|section| golang::quoted_paths(section)).collect();
        let mut packages: BTreeSet<String> = imported.into_iter().map(str::to_owned).collect();
        packages.extend(self.workspace.inventory().generated.iter().map(|path| self.package_of(path)));
        let own = own.own_files().iter().flat_map(|file| self.generated_packages(file)).collect();
        ForeignSchema::load(&self.workspace.files, packages, own, |package| self.on_disk(package))
    }

    fn on_disk(&self, package: &str) -> OnDisk {
        self.folder_of(package).map_or_else(|| self.imports.find_on_disk(package), OnDisk::At)
    }

    /// Whether a package can be read with no download, be it in `vendor/` or the module cache.
    pub fn is_on_disk(&self, package: &str) -> bool {
        matches!(self.on_disk(package), OnDisk::At(_))
    }

    pub fn import_section(&self, path: &Utf8Path) -> io::Result<Cow<'_, [u8]>> {
        match self.workspace.files.in_layers(path) {
            Some(content) => content.map(|content| golang::import_section(&content).to_vec().into()),
            None => {
                self.workspace.files.check_links(path)?;
                self.workspace.import_sections.of(path).map(Cow::from)
            }
        }
    }

    pub fn knows_module_of(&self, package: &str) -> bool {
        self.imports.module_of(package).is_some()
    }

    /// Whether `name` is declared in the checkout, or could be in a module that `go.mod` requires.
    pub fn may_declare(&'a self, schema: &'a Schema, name: &TypeName) -> bool {
        if self.folder_of(&name.package).is_some() {
            let program = self.program(schema);
            return program.require(name).is_err() || program.definition(name, &[]).is_some();
        }
        let is_own = |module: &ModuleRoot| paths::below(&name.package, &module.path).is_some();
        self.knows_module_of(&name.package) && !self.modules.iter().any(is_own)
    }

    /// Whether Go code can import what is generated from `file`.
    pub fn has_go_package(&self, file: &ProtoFile) -> bool {
        golang::go_package(file).is_some() && !inventory::is_hidden_from_go(&self.workspace.root, file.path())
    }

    /// The import paths that the Go code of `file` may have. `go_package` is often not a whole one.
    pub fn generated_packages(&self, file: &ProtoFile) -> Vec<String> {
        let declared = golang::go_package(file).map(|(path, _)| path);
        let beside = self.package_of(file.path());
        if let Some(path) = declared.filter(|path| self.knows_module_of(path)) {
            let is_moved = self.folder_of(path).is_none()
                && self.workspace.files.is_file(&file.path().with_extension("pb.go"));
            let elsewhere = if is_moved {
                Some(beside)
            } else {
                self.folder_of(path).map_or_else(|| self.package_on_disk(file), |_| None)
            };
            return [path.to_owned()].into_iter().chain(elsewhere).collect();
        }
        let in_module = ModuleRoot::around(&self.modules, file.path()).zip(declared);
        let in_module =
            in_module.map(|(module, path)| paths::slashed(&module.path, path.trim_start_matches(['.', '/'])));
        let below = declared
            .map(|path| self.package_of(&paths::join(paths::folder_of(file.path()), format!("./{path}/_"))));
        let whole = declared.filter(|path| !path.starts_with(['.', '/'])).map(str::to_owned);
        let below = below.filter(|package| self.folder_of(package).is_some());
        let mut packages: Vec<String> = Vec::new();
        for package in
            [Some(beside), self.package_on_disk(file), below, in_module, whole].into_iter().flatten()
        {
            if !packages.contains(&package) {
                packages.push(package);
            }
        }
        packages
    }

    fn package_on_disk(&self, file: &ProtoFile) -> Option<String> {
        self.workspace.generated().messages_of(file.path()).map(|code| self.package_of(&code.path))
    }

    /// The project's Go files that are not named as generated ones are.
    pub fn files(&self) -> Vec<&Utf8Path> {
        let inventory = self.workspace.inventory();
        let tests = if self.tests == Tests::Included { inventory.go_tests.as_slice() } else { &[] };
        inventory.go_files.iter().chain(tests).map(Utf8PathBuf::as_path).collect()
    }

    /// Those of `files` that can touch the types of `packages`, and that `matters` accepts. A file can
    /// if it is in one of them, or if it or another file of its folder imports one.
    pub fn users(
        &self,
        packages: &[String],
        files: &[&Utf8Path],
        matters: &(dyn Fn(&Source) -> bool + Sync),
    ) -> Vec<Result<Arc<GoFile>>> {
        let parsed =
            |file: Result<Arc<GoFile>>| file.and_then(|file| file.require_no_mistake().map(|()| file));
        self.users_as_typed(packages, files, matters).into_iter().map(parsed).collect()
    }

    /// As [`Self::users`], but a file with a mistake gives what parses of it.
    pub fn users_as_typed(
        &self,
        packages: &[String],
        files: &[&Utf8Path],
        matters: &(dyn Fn(&Source) -> bool + Sync),
    ) -> Vec<Result<Arc<GoFile>>> {
        let finder = match ImportFinder::new(packages) {
            Ok(finder) => finder,
            Err(problem) => return vec![Err(problem)],
        };
        let imports = |path: &&Utf8Path| {
            let found = self.import_section(path).map(|section| finder.is_in(&section));
            found.with_context(|| format!("cannot read {}", paths::shown(path)))
        };
        let verdicts: Vec<Result<bool>> = files.par_iter().map(imports).collect();

        let homes: Vec<Utf8PathBuf> = packages.iter().filter_map(|package| self.folder_of(package)).collect();
        let mut folders: FxHashSet<&str> = homes.iter().map(|home| home.as_str()).collect();
        let importers = files.iter().zip(&verdicts).filter(|(_, verdict)| matches!(verdict, Ok(true)));
        folders.extend(importers.map(|(path, _)| paths::folder_of(path).as_str()));

        let user = |(path, verdict): (&&Utf8Path, Result<bool>)| -> Result<Option<Arc<GoFile>>> {
            if !verdict? && !folders.contains(paths::folder_of(path).as_str()) {
                return Ok(None);
            }
            let source = self.read(path)?;
            Ok(matters(&source).then(|| self.parse(source, Extent::Whole)))
        };
        files.par_iter().zip(verdicts).map(user).filter_map(Result::transpose).collect()
    }

    /// Leaves out `vendor/` and the module cache, so that every machine gives the same answer at the
    /// same cost, unless a module there had to be fetched.
    fn folder_of(&self, package: &str) -> Option<Utf8PathBuf> {
        let mut found = self.found();
        if let Some(known) = found.folders.get(package) {
            return known.clone();
        }
        let inside =
            |module: &ModuleRoot| Some(paths::join(&module.folder, paths::below(package, &module.path)?));
        let is_vendored = |folder: &Utf8PathBuf| folder.as_str().ends_with(&format!("/vendor/{package}"));
        let folder = if Utf8Path::new(package).is_absolute() {
            Some(package.into())
        } else {
            let fetched = found.fetched.iter().find_map(inside);
            let own = || {
                self.modules.iter().filter_map(inside).find(|folder| self.workspace.files.is_folder(folder))
            };
            fetched
                .or_else(|| self.imports.find_local(package).filter(|folder| !is_vendored(folder)))
                .or_else(own)
        };
        found.folders.insert(package.to_owned(), folder.clone());
        folder
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_code(&self, path: &Utf8Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        let is_wanted = self.tests == Tests::Included || !name.ends_with("_test.go");
        is_wanted && name.ends_with(".go") && !name.starts_with(['.', '_'])
    }
}

impl Locator for GoTree<'_> {
    fn files_of(&self, package: &str) -> Vec<Utf8PathBuf> {
        let Some(folder) = self.folder_of(package) else { return Vec::new() };
        self.workspace.files.list(&folder).into_iter().filter(|path| self.is_code(path)).collect()
    }

    fn fetch(&self, package: &str) -> Result<bool> {
        if self.folder_of(package).is_some() {
            return Ok(false);
        }
        let is_standard = package.split('/').next().is_some_and(|first| !first.contains('.'));
        match self.imports.find(package)? {
            Lookup::Found(folder) => {
                let path = self.imports.module_of(package).unwrap_or_else(|| package.to_owned());
                let depth = paths::below(package, &path).map_or(0, |rest| Utf8Path::new(rest).iter().count());
                let mut found = self.found();
                found.fetched.extend(
                    folder.ancestors().nth(depth).map(|root| ModuleRoot { path, folder: root.into() }),
                );
                found.folders.retain(|_, folder| folder.is_some());
                found.folders.insert(package.to_owned(), Some(folder));
                Ok(true)
            }
            Lookup::Absent(tried) if is_standard || !tried.is_empty() => Ok(false),
            Lookup::Absent(_) => {
                let question = names::did_you_mean(package, self.modules.iter().map(|module| &module.path));
                let question = question.unwrap_or("no go.mod was found".to_owned());
                let help =
                    format!("require its module in go.mod, or correct the path. For the module, {question}");
                bail!(
                    Problem::new(format!("no module in go.mod provides the package `{package}`")).help(help)
                )
            }
        }
    }

    /// Outside any module, the folder stands in for the import path.
    fn package_of(&self, file: &Utf8Path) -> String {
        let module = ModuleRoot::around(&self.modules, file);
        module.map_or_else(|| paths::folder_of(file).to_string(), |module| module.import_path(file))
    }

    fn read(&self, file: &Utf8Path) -> Result<Arc<Source>> {
        self.workspace.files.source(file)
    }

    fn parse(&self, source: Arc<Source>, extent: Extent) -> Arc<GoFile> {
        self.workspace.parses.of(source, extent)
    }
}
