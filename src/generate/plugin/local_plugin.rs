//! Tells whether a plugin that is built from the checkout has changed, without asking Go.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use ignore::WalkBuilder;

use crate::base::digest::Digest;
use crate::base::files::Files;
use crate::base::paths;
use crate::golang::generated::declarations;
use crate::golang::modules::go_flag;
use crate::golang::{Modules, Origin};
use crate::toolchain::GoProgram;

/// Covers the modules that it is built with, and every file of each local package that it imports.
pub fn fingerprint(program: &GoProgram) -> Result<Digest> {
    let mut parts = vec![program.identity(), Digest::of(go_flag("tags").unwrap_or_default())];
    let Some(modules) = program.project().map(|path| Modules::read(&Files::default(), path)).transpose()?
    else {
        return Ok(Digest::of_parts(parts));
    };
    let mut files: Vec<Utf8PathBuf> =
        modules.members().chain(modules.work()).map(|file| file.path.clone()).collect();
    files.extend(modules.sum_files().into_iter().filter(|file| file.is_file()));
    for file in &files {
        parts.push(Digest::of(read(file)?));
    }

    let (mut seen, mut pending) = (BTreeSet::from([program.package.clone()]), vec![program.package.clone()]);
    while let Some(package) = pending.pop() {
        let Some(folder) = local_folder(&modules, &package) else { continue };
        let mut embeds = false;
        for file in files_in(&folder, Some(1)).into_iter().filter(|file| !file.as_str().ends_with("_test.go"))
        {
            if matches!(file.extension(), Some("go" | "s" | "syso")) {
                let bytes = read(&file)?;
                let text = String::from_utf8_lossy(&bytes);
                embeds |= text.contains("//go:embed");
                pending.extend(imports(&text).into_iter().filter(|import| seen.insert(import.clone())));
                parts.extend([Digest::of(file.as_str()), Digest::of(&bytes)]);
            }
        }
        for file in if embeds { files_in(&folder, None) } else { Vec::new() } {
            parts.extend([Digest::of(file.as_str()), Digest::of(read(&file)?)]);
        }
    }
    Ok(Digest::of_parts(parts))
}

/// `None` for a package of a published module, vendored or not, which its version stands for.
fn local_folder(modules: &Modules, package: &str) -> Option<Utf8PathBuf> {
    modules.providers(package).into_iter().find_map(|provider| {
        let required = modules.required().into_iter().find(|module| module.path == provider.module);
        let is_published =
            required.is_some_and(|module| matches!(modules.replaced(module), Origin::Published(_)));
        match provider.origin {
            Origin::Folder(folder) if !is_published => {
                Some(paths::join(&folder, provider.rest)).filter(|folder| folder.is_dir())
            }
            _ => None,
        }
    })
}

fn files_in(folder: &Utf8Path, depth: Option<usize>) -> Vec<Utf8PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false)
        .max_depth(depth)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.file_name() != ".git");
    let paths = walk.build().flatten().filter_map(|entry| Utf8PathBuf::try_from(entry.into_path()).ok());
    paths.filter(|path| path.is_file()).collect()
}

fn imports(text: &str) -> Vec<String> {
    // Imports come before every function.
    let head = text.split("\nfunc ").next().unwrap_or(text);
    let words = declarations(head).into_iter().filter(|part| part.is_import()).flat_map(|part| part.code);
    words
        .filter(|word| word.starts_with(['"', '`']))
        .map(|word| word.trim_matches(['"', '`']).to_owned())
        .collect()
}

fn read(path: &Utf8Path) -> Result<Vec<u8>> {
    Files::default().bytes(path).with_context(|| format!("cannot read {}", paths::shown(path)))
}
