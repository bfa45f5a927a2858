//! Go's rules for where an import path lives: `go.work`, `replace`, `vendor/` and the module cache.

use std::env;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::gomod::{GoMod, ModuleVersion, Origin, go_release, semver};
use crate::base::files::Files;
use crate::base::paths;

/// The modules that one `go.mod` can import from.
pub struct Modules {
    pub main: GoMod,
    /// The `go.work` that uses `main`, and the other modules in it.
    workspace: Option<(GoMod, Vec<GoMod>)>,
    /// The `vendor/` folder, if Go would build from it.
    pub vendor: Option<Utf8PathBuf>,
}

/// A module whose path starts an import path.
pub struct Provider<'a> {
    pub module: &'a str,
    /// The import path from the module's root on.
    pub rest: &'a str,
    pub origin: Origin,
}

impl Modules {
    pub fn read(files: &Files, go_mod: &Utf8Path) -> Result<Self> {
        let main = GoMod::read(files, go_mod)?;
        let work_file = match go_setting("GOWORK").unwrap_or_default().as_str() {
            "off" => None,
            "" | "auto" => main
                .folder()
                .ancestors()
                .map(|folder| folder.join("go.work"))
                .find(|file| files.is_file(file)),
            file => Some(file.into()),
        };
        let work = work_file.map(|file| GoMod::read(files, &file)).transpose()?;
        let Some(work) = work.filter(|work| work.uses.iter().any(|folder| folder == main.folder())) else {
            return Ok(Self { vendor: vendor_in_use(&main, false), main, workspace: None });
        };
        let others = work.uses.iter().filter(|folder| *folder != main.folder());
        let others =
            others.map(|folder| GoMod::read(files, &folder.join("go.mod"))).collect::<Result<_>>()?;
        Ok(Self { vendor: vendor_in_use(&work, true), main, workspace: Some((work, others)) })
    }

    pub fn work(&self) -> Option<&GoMod> {
        self.workspace.as_ref().map(|(work, _)| work)
    }

    /// `main` and the other modules of its workspace.
    pub fn members(&self) -> impl Iterator<Item = &GoMod> {
        std::iter::once(&self.main).chain(self.workspace.iter().flat_map(|(_, others)| others))
    }

    /// The modules that may hold `import`, in the order to try them: the longest path first.
    pub fn providers<'a>(&'a self, import: &'a str) -> Vec<Provider<'a>> {
        let mut providers: Vec<Provider<'a>> = Vec::new();
        for member in self.members().filter(|member| !member.module.is_empty()) {
            if let Some(rest) = paths::below(import, &member.module) {
                providers.push(Provider {
                    module: &member.module,
                    rest,
                    origin: Origin::Folder(member.folder().to_owned()),
                });
            }
        }
        let required =
            self.members().flat_map(|member| &member.requirements).map(|required| &required.module);
        let mut required: Vec<(&ModuleVersion, &str)> =
            required.filter_map(|module| Some((module, paths::below(import, &module.path)?))).collect();
        required.sort_by_cached_key(|(module, _)| std::cmp::Reverse(semver(&module.version)));
        for (module, rest) in required {
            if providers.iter().all(|provider| provider.module != module.path) {
                providers.push(Provider { module: &module.path, rest, origin: self.origin(module, rest) });
            }
        }
        // A folder put in by `replace` is there to be imported, even before `require` lists it.
        for replacement in self.replacers().flat_map(|file| &file.replacements) {
            if let (Origin::Folder(_), Some(rest)) =
                (&replacement.origin, paths::below(import, &replacement.path))
                && providers.iter().all(|provider| provider.module != replacement.path)
            {
                providers.push(Provider {
                    module: &replacement.path,
                    rest,
                    origin: replacement.origin.clone(),
                });
            }
        }
        providers.sort_by_key(|provider| provider.rest.len());
        providers
    }

    /// The files whose `replace` counts, the strongest first.
    fn replacers(&self) -> impl Iterator<Item = &GoMod> {
        self.work().into_iter().chain(self.members())
    }

    /// Where the files of `module` come from when they are not vendored.
    pub fn replaced(&self, module: &ModuleVersion) -> Origin {
        if let Some(member) = self.members().find(|member| member.module == module.path) {
            return Origin::Folder(member.folder().to_owned());
        }
        let replaced = self.replacers().find_map(|file| file.replacement(module));
        replaced.cloned().unwrap_or_else(|| Origin::Published(module.clone()))
    }

    /// Each required module once, at the highest version that any member asks for.
    pub fn required(&self) -> Vec<&ModuleVersion> {
        let listed = self.members().flat_map(|member| &member.requirements);
        let mut required: Vec<&ModuleVersion> = listed.map(|required| &required.module).collect();
        required.sort_by_cached_key(|module| (&module.path, std::cmp::Reverse(semver(&module.version))));
        required.dedup_by_key(|module| &module.path);
        required
    }

    /// The files of checksums that Go trusts here.
    pub fn sum_files(&self) -> Vec<Utf8PathBuf> {
        let of_members = self.members().map(|member| member.path.with_extension("sum"));
        of_members.chain(self.work().map(|work| format!("{}.sum", work.path).into())).collect()
    }

    fn origin(&self, module: &ModuleVersion, rest: &str) -> Origin {
        let vendored = self.vendor.as_ref().map(|vendor| vendor.join(&module.path));
        // A vendor folder holds only the packages that Go code imports.
        match vendored.filter(|folder| folder.join(rest).exists()) {
            Some(folder) => Origin::Folder(folder),
            None => self.replaced(module),
        }
    }
}

/// `top` is the `go.work` or the `go.mod` that `vendor/` would lie beside.
fn vendor_in_use(top: &GoMod, is_workspace: bool) -> Option<Utf8PathBuf> {
    let vendor = top.folder().join("vendor");
    let is_used = match go_flag("mod") {
        Some(mode) => mode == "vendor",
        None => {
            let is_recent = top.go.as_deref().is_none_or(|go| go_release(go) >= [1, 14, 0]);
            is_recent && vendor.is_dir() && is_from_go_work_vendor(&vendor) == is_workspace
        }
    };
    is_used.then_some(vendor)
}

fn is_from_go_work_vendor(vendor: &Utf8Path) -> bool {
    let first_line = File::open(vendor.join("modules.txt"))
        .ok()
        .and_then(|file| BufReader::new(file).lines().next()?.ok());
    let notes = first_line.as_deref().and_then(|line| line.strip_prefix("## "));
    notes.is_some_and(|notes| notes.split(';').any(|note| note.trim() == "workspace"))
}

/// The value of `-name=value` in `GOFLAGS`. The last one counts.
pub fn go_flag(name: &str) -> Option<String> {
    let value =
        |flag: &str| Some(flag.trim_start_matches('-').strip_prefix(name)?.strip_prefix('=')?.to_owned());
    go_setting("GOFLAGS")?.split_whitespace().rev().find_map(value)
}

/// `GOMODCACHE`, worked out as Go does, without starting it.
pub fn module_cache() -> &'static Utf8Path {
    static FOLDER: LazyLock<Utf8PathBuf> = LazyLock::new(|| {
        let first_in_gopath = || env::split_paths(&go_setting("GOPATH")?).next();
        let gopath = || first_in_gopath().or_else(|| Some(env::home_dir()?.join("go")));
        let folder =
            go_setting("GOMODCACHE").map(Into::into).or_else(|| Some(gopath()?.join("pkg").join("mod")));
        folder.and_then(|folder| Utf8PathBuf::try_from(folder).ok()).unwrap_or_default()
    });
    &FOLDER
}

/// The folder of `module` in the module cache, if Go has finished unpacking it.
pub fn cached(module: &ModuleVersion) -> Option<Utf8PathBuf> {
    let (path, version) = (case_safe(&module.path), case_safe(&module.version));
    let name = format!("{path}@{version}");
    let unfinished = module_cache().join(format!("cache/download/{path}/@v/{version}.partial"));
    let folder = module_cache().join(&name);
    (paths::stays_inside(&name) && folder.is_dir() && !unfinished.exists()).then_some(folder)
}

/// The module cache writes `A` as `!a`, for file systems that ignore case.
fn case_safe(name: &str) -> String {
    let escape = |letter: char| {
        letter.is_ascii_uppercase().then_some('!').into_iter().chain([letter.to_ascii_lowercase()])
    };
    name.chars().flat_map(escape).collect()
}

/// A variable from the environment, else from the file that `go env -w` writes.
pub fn go_setting(name: &str) -> Option<String> {
    let set = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    set(name).or_else(|| {
        use etcetera::BaseStrategy;
        let native = etcetera::base_strategy::choose_native_strategy().ok()?;
        let folder = if cfg!(target_os = "macos") { native.data_dir() } else { native.config_dir() };
        let text =
            std::fs::read_to_string(set("GOENV").map_or_else(|| folder.join("go/env"), Into::into)).ok()?;
        text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('=').map(str::to_owned))
    })
}
