//! The copy that go-to-protobuf runs on, as it deletes its outputs first and rewrites the files beside them.
//!
//! Each file lies at its import path, which is where both the tool and protoc look for it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::paths;
use crate::golang::gomod::quoted;
use crate::golang::{ModuleVersion, Modules, Origin, import_section, is_test, quoted_paths};
use crate::targets::{OUTPUT_FILES, StructRecipe};

#[derive(Default)]
pub struct Tree {
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Tree {
    /// The packages of `recipe` without their outputs, and all Go that they or `others` import from a folder.
    /// Go finds the published modules itself.
    pub fn of_go(files: &Files, modules: &Modules, recipe: &StructRecipe, others: &[&str]) -> Result<Self> {
        let own = recipe.packages.iter().map(|package| package.import_path.as_str());
        let mut pending: Vec<String> = own.chain(others.iter().copied()).map(str::to_owned).collect();
        let mut seen: BTreeSet<String> = pending.iter().cloned().collect();
        let (mut tree, mut copied_modules) = (Self::default(), BTreeSet::new());
        while let Some(package) = pending.pop() {
            let Some((module, sources)) = sources_in_folder(files, modules, &package) else { continue };
            copied_modules.insert(module.to_owned());
            let is_own: bool = recipe.packages.iter().any(|own| own.import_path == package);
            for path in sources {
                let name: &str = path.file_name().unwrap_or_default();
                if is_own && OUTPUT_FILES.contains(&name) {
                    continue;
                }
                let code =
                    files.bytes(&path).with_context(|| format!("cannot read {}", paths::shown(&path)))?;
                let imports = quoted_paths(import_section(&code)).map(str::to_owned);
                pending.extend(imports.filter(|import| seen.insert(import.clone())));
                tree.files
                    .extend(embedded_names(&code).map(|name| (format!("{package}/{name}"), Vec::new())));
                tree.files.insert(format!("{package}/{name}"), code);
            }
        }
        tree.add_go_mods(files, modules, copied_modules);
        Ok(tree)
    }

    /// One `go.mod` stands for the project's own, its `go.work` and its `vendor/`.
    fn add_go_mods(&mut self, files: &Files, modules: &Modules, mut copied: BTreeSet<String>) {
        let main: &str = &modules.main.module;
        let go: &str = modules.work().unwrap_or(&modules.main).go.as_deref().unwrap_or("1.16");
        let head = |module: &str| format!("module {}\ngo {go}\n", quoted(module));
        let mut go_mod: String = head(main);
        let is_needed = |module: &&ModuleVersion| {
            module.path != main && (modules.vendor.is_none() || copied.contains(&module.path))
        };
        for module in modules.required().into_iter().filter(is_needed).collect::<Vec<_>>() {
            go_mod += &format!("require {} {}\n", quoted(&module.path), quoted(&module.version));
            match modules.replaced(module) {
                Origin::Folder(_) => _ = copied.insert(module.path.clone()),
                Origin::Published(other) if other == *module || copied.contains(&module.path) => {}
                origin => go_mod += &format!("replace {} => {origin}\n", quoted(&module.path)),
            }
        }
        let top: String = "../".repeat(main.split('/').count());
        for module in copied.iter().filter(|module| *module != main) {
            go_mod += &format!("replace {} => {}\n", quoted(module), quoted(&format!("{top}{module}")));
            self.files.insert(format!("{module}/go.mod"), head(module).into_bytes());
        }
        self.files.insert(format!("{main}/go.mod"), go_mod.into_bytes());
        // Go looks up a checksum that is not at hand.
        let sums: Vec<Vec<u8>> =
            modules.sum_files().iter().filter_map(|path| files.bytes(path).ok()).collect();
        self.files.insert(format!("{main}/go.sum"), sums.join(&b'\n'));
    }

    pub fn digest(&self) -> Digest {
        Digest::of_parts(self.files.iter().flat_map(|(name, content)| [name.as_bytes(), content]))
    }

    pub fn write_to(&self, top: &Utf8Path) -> Result<()> {
        let is_folder = |name: &str| {
            let inside = format!("{name}/");
            self.files.range(inside.clone()..).next().is_some_and(|(next, _)| next.starts_with(&inside))
        };
        // `//go:embed` may name a folder that other files fill.
        for (name, content) in self.files.iter().filter(|(name, _)| !is_folder(name)) {
            ensure!(paths::stays_inside(name), "`{}` is no import path", name.escape_debug());
            let path: Utf8PathBuf = top.join(name);
            fs::create_dir_all(paths::folder_of(&path))
                .and_then(|()| fs::write(&path, content))
                .with_context(|| format!("cannot write {path}"))?;
        }
        Ok(())
    }
}

/// The module and the Go files of a package that is in the checkout, vendored, or replaced by a folder.
fn sources_in_folder<'m>(
    files: &Files,
    modules: &'m Modules,
    package: &'m str,
) -> Option<(&'m str, Vec<Utf8PathBuf>)> {
    modules.providers(package).into_iter().find_map(|provider| {
        let Origin::Folder(folder) = &provider.origin else { return None };
        let mut sources: Vec<Utf8PathBuf> = files.list(&paths::join(folder, provider.rest));
        sources.retain(|path| path.extension() == Some("go") && !is_test(path) && files.is_file(path));
        (paths::stays_inside(package) && !sources.is_empty()).then_some((provider.module, sources))
    })
}

/// A name that each `//go:embed` pattern matches. Go loads no package without such a file, and never reads it here.
fn embedded_names(code: &[u8]) -> impl Iterator<Item = String> {
    let lines =
        code.split(|byte| *byte == b'\n').filter_map(|line| line.trim_ascii().strip_prefix(b"//go:embed "));
    let patterns = lines.filter_map(|line| str::from_utf8(line).ok()).flat_map(str::split_whitespace);
    patterns
        .map(|pattern| pattern.trim_matches(['"', '`']).trim_start_matches("all:").replace(['*', '?'], "x"))
}
