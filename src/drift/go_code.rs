//! The Go code of a checkout, seen from its schema: where packages are, and who imports generated ones.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Source;
use crate::golang::ModuleRoot;
use crate::golang::{self, Flow, GoFile, GoMod, Locator, Packages};
use crate::schema::ProtoFile;
use crate::toolchain::Toolchain;
use crate::workspace::{GoImports, Lookup, Workspace};

pub struct GoCode<'a> {
    modules: Vec<ModuleRoot>,
    imports: GoImports<'a>,
}

impl<'a> GoCode<'a> {
    /// Imports mean what they do in the module around `near`. Other modules of the checkout come second.
    pub fn new(workspace: &Workspace, near: &Utf8Path, toolchain: &'a Toolchain) -> Result<Self> {
        let mut modules = workspace.inventory().module_roots();
        let nearest = GoMod::nearest(near);
        // The configuration file may lie below its module's root.
        if let Some(go_mod) = nearest
            .as_ref()
            .filter(|path| !path.starts_with(&workspace.root))
            .map(|path| GoMod::read(path))
            .transpose()?
        {
            modules.push(ModuleRoot { folder: go_mod.folder().to_owned(), path: go_mod.module });
        }
        let others = modules
            .iter()
            .map(|module| module.folder.join("go.mod"))
            .filter(|path| Some(path) != nearest.as_ref());
        let others: Vec<Utf8PathBuf> = others.collect();
        let imports = GoImports::new(nearest.as_slice(), toolchain)?.with_fallbacks(others);
        Ok(Self { modules, imports })
    }

    pub fn knows_module_of(&self, package: &str) -> bool {
        self.imports.module_of(package).is_some()
    }

    fn package_of(&self, file: &Utf8Path) -> String {
        ModuleRoot::around(&self.modules, file).map(|module| module.import_path(file)).unwrap_or_default()
    }

    /// The import paths that the Go code of `file` may have. `go_package` is often not a whole one.
    pub fn generated_packages(&self, file: &ProtoFile) -> Vec<String> {
        let declared = golang::go_package(file).map(|(path, _)| path);
        if let Some(path) = declared.filter(|path| self.knows_module_of(path)) {
            return vec![path.to_owned()];
        }
        let in_module = ModuleRoot::around(&self.modules, file.path()).zip(declared);
        let in_module =
            in_module.map(|(module, path)| paths::slashed(&module.path, path.trim_start_matches("./")));
        let whole = declared.filter(|path| !path.starts_with('.')).map(str::to_owned);
        let mut packages: Vec<String> =
            [Some(self.package_of(file.path())), in_module, whole].into_iter().flatten().collect();
        packages.retain(|package| !package.is_empty());
        packages.dedup();
        packages
    }

    /// Those of `files` that import one of `packages` or are in one, and that `matters` accepts.
    pub fn users_of(
        &self,
        packages: &[String],
        files: &[&Utf8PathBuf],
        matters: impl Fn(&Source) -> bool + Sync,
    ) -> Vec<Result<GoFile>> {
        let finders: Vec<Finder<'_>> = packages.iter().map(Finder::new).collect();
        let homes: Vec<Utf8PathBuf> =
            packages.iter().filter_map(|package| self.imports.find_local(package)).collect();
        let user = |path: &&Utf8PathBuf| {
            let is_inside = homes.iter().any(|home| paths::folder_of(path).as_str() == home.as_str());
            let source = if is_inside {
                Source::read(path).map(Some)
            } else {
                golang::read_if_importing(path, &finders)
            };
            source
                .map(|source| source.filter(|source| matters(source)))
                .transpose()
                .map(|source| GoFile::parse(source?))
        };
        files.par_iter().filter_map(user).collect()
    }

    pub fn flow(&self, file: &GoFile, packages: &Packages<'_>) -> Flow {
        Flow::of(file, &self.package_of(&file.source.path), packages)
    }
}

impl Locator for GoCode<'_> {
    fn fetch(&self, package: &str) -> Result<Option<Utf8PathBuf>> {
        let is_standard = package.split('/').next().is_some_and(|first| !first.contains('.'));
        match self.imports.find(package)? {
            Lookup::Found(folder) => Ok(Some(folder)),
            Lookup::Absent(tried) if is_standard || !tried.is_empty() => Ok(None),
            Lookup::Absent(_) => {
                let question =
                    crate::base::names::did_you_mean(package, self.modules.iter().map(|module| &module.path));
                let help = format!(
                    "require its module in go.mod, or correct the path. For the module, {}",
                    question.unwrap_or("no go.mod was found".to_owned())
                );
                bail!(
                    Problem::new(format!("no module in go.mod provides the package `{package}`")).help(help)
                )
            }
        }
    }

    fn local(&self, package: &str) -> Option<Utf8PathBuf> {
        self.imports.find_local(package)
    }
}
