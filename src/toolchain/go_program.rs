//! A Go main package to build, and all that decides which code it is built from.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::golang::gomod::{ModuleVersion, Origin, quoted, semver};
use crate::golang::is_major_version;
use crate::golang::modules::Modules;

const LOCAL_VERSION: &str = "(local)";

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct GoProgram {
    pub package: String,
    pub version: String,
    /// Some of its code may be in a local folder, so only Go can tell whether it has changed.
    pub is_local: bool,
    /// The `go.mod` whose checksums and toolchain count.
    pub(super) project: Option<Utf8PathBuf>,
    /// With none, Go looks the package up at `version`.
    dependencies: Vec<Dependency>,
    is_vendored: bool,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
struct Dependency {
    module: ModuleVersion,
    origin: Origin,
}

impl GoProgram {
    /// The package as `go tool` would build it beside `go_mod`, if a module that is known there holds it.
    pub fn pinned_in(files: &Files, go_mod: &Utf8Path, package: &str) -> Result<Option<Self>> {
        let modules = Modules::read(files, go_mod)?;
        let Some(home) = modules.providers(package).into_iter().next() else { return Ok(None) };
        let dependency =
            |module: &ModuleVersion| Dependency { module: module.clone(), origin: modules.replaced(module) };
        let dependencies: Vec<Dependency> = modules.required().into_iter().map(dependency).collect();
        let published = dependencies.iter().find_map(|dependency| match &dependency.origin {
            Origin::Published(module) if dependency.module.path == home.module => {
                Some(module.version.clone())
            }
            _ => None,
        });
        // A vendored folder may be there only for a package below it.
        let is_go = |path: &Utf8PathBuf| path.extension() == Some("go");
        Ok(Some(Self {
            package: package.to_owned(),
            is_local: published.is_none() || dependencies.iter().any(Dependency::is_local),
            version: published.unwrap_or_else(|| LOCAL_VERSION.to_owned()),
            project: Some(go_mod.to_owned()),
            dependencies,
            is_vendored: modules
                .vendor
                .as_ref()
                .is_some_and(|vendor| files.list(&vendor.join(package)).iter().any(is_go)),
        }))
    }

    /// `module` spares Go the search for it. `project` is a `go.mod` whose checksums and toolchain count.
    pub fn at_version(
        package: &str,
        module: Option<&str>,
        version: &str,
        project: Option<&Utf8Path>,
    ) -> Result<Self> {
        if semver(version).is_none() {
            let message = format!("`{version}` is not an exact version of {package}");
            bail!(Problem::new(message).help("write it like \"v1.36.6\""));
        }
        let dependency = |path: &str| {
            let module = ModuleVersion { path: path.to_owned(), version: version.to_owned() };
            Dependency { origin: Origin::Published(module.clone()), module }
        };
        Ok(Self {
            package: package.to_owned(),
            version: version.to_owned(),
            is_local: false,
            project: project.map(Utf8Path::to_owned),
            dependencies: module.map(dependency).into_iter().collect(),
            is_vendored: false,
        })
    }

    /// Builds it with at least this version of one more module.
    pub fn requiring(mut self, path: &str, version: &str) -> Self {
        let module = ModuleVersion { path: path.to_owned(), version: version.to_owned() };
        self.dependencies.retain(|dependency| dependency.module.path != path);
        self.dependencies.push(Dependency { origin: Origin::Published(module.clone()), module });
        self
    }

    /// The `go.mod` that it is built beside.
    pub fn project(&self) -> Option<&Utf8Path> {
        self.project.as_deref()
    }

    /// For a program whose output depends on its own module and `others` alone. It is then not
    /// rebuilt when the project moves another module, or replaces one by a folder.
    pub fn depending_only_on(mut self, others: &[&str]) -> Self {
        let own = self.home().map(|home| home.module.path.clone());
        if self.version != LOCAL_VERSION {
            let matters = |path: &String| own.as_ref() == Some(path) || others.contains(&path.as_str());
            self.dependencies.retain(|dependency| matters(&dependency.module.path));
            self.is_local = self.dependencies.iter().any(Dependency::is_local);
        }
        self
    }

    /// The path of the required module that holds the package.
    pub fn module(&self) -> Option<&str> {
        self.home().map(|home| home.module.path.as_str())
    }

    /// Names the code for good, as published module versions never change.
    pub fn identity(&self) -> Digest {
        Digest::of_parts([self.name(), &self.package, &self.version, &self.directives()])
    }

    /// What `go install` would call it.
    pub fn name(&self) -> &str {
        // Go's modules start to have their version in the path with the second.
        let is_version = |part: &str| is_major_version(part) && !["v0", "v1"].contains(&part);
        self.package.rsplit('/').find(|part| !is_version(part)).unwrap_or(&self.package)
    }

    /// Whether its code is in the project's folders or in its `vendor/`.
    pub(super) fn is_built_in_project(&self) -> bool {
        self.is_local || self.is_vendored
    }

    /// The `require` and `replace` lines for a module that builds it.
    pub(super) fn directives(&self) -> String {
        let mut lines = String::new();
        for Dependency { module, origin } in &self.dependencies {
            lines += &format!("require {} {}\n", quoted(&module.path), quoted(&module.version));
            if *origin != Origin::Published(module.clone()) {
                lines += &format!("replace {} => {origin}\n", quoted(&module.path));
            }
        }
        lines
    }

    fn home(&self) -> Option<&Dependency> {
        let holds = |dependency: &&Dependency| paths::below(&self.package, &dependency.module.path).is_some();
        self.dependencies.iter().filter(holds).max_by_key(|dependency| dependency.module.path.len())
    }
}

impl Dependency {
    fn is_local(&self) -> bool {
        matches!(self.origin, Origin::Folder(_))
    }
}
