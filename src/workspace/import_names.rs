//! The name under which a file is best imported.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;

use super::Workspace;
use super::buf::BufModules;
use crate::base::paths;
use crate::schema::{ProtoFile, Schema};

pub struct ImportNames<'a> {
    root: &'a Utf8Path,
    modules: BufModules,
    /// What the files that are imported already are called, by the importer that is nearest to ours.
    in_use: FxHashMap<&'a Utf8Path, &'a str>,
    /// The import roots that the schema shows, each with what names have in front of it. The likeliest first.
    roots: Vec<(Utf8PathBuf, String)>,
}

impl Workspace {
    pub fn import_names<'a>(&'a self, schema: &'a Schema, importer: &Utf8Path) -> ImportNames<'a> {
        let mut files: Vec<&ProtoFile> = schema.own_files().iter().collect();
        files.sort_by_cached_key(|file| Reverse(paths::shared_depth(file.path(), importer)));
        let mut in_use: FxHashMap<&Utf8Path, &str> = FxHashMap::default();
        let mut roots: Vec<(Utf8PathBuf, String)> = Vec::new();
        for import in files.iter().flat_map(|file| &file.imports) {
            if let Some(imported) = schema.file_of(import) {
                in_use.entry(imported.path()).or_insert(&import.name);
                roots.push(without_shared_end(imported.path(), import.name.as_str().into()));
            }
        }
        // A package that spells its folder shows a root too.
        for file in files.iter().filter(|file| file.package_statement.is_some()) {
            let spelled: String = file.package.as_str().replace('.', "/");
            let root = without_shared_end(paths::folder_of(file.path()), spelled.as_str().into());
            roots.extend((root.1.is_empty() && root.0.starts_with(&self.root)).then_some(root));
        }
        let mut seen: BTreeSet<(Utf8PathBuf, String)> = BTreeSet::new();
        roots.retain(|root| seen.insert(root.clone()));
        ImportNames { root: &self.root, modules: self.buf_modules(), in_use, roots }
    }
}

impl ImportNames<'_> {
    pub fn of(&self, file: &Utf8Path) -> String {
        let in_module: Option<&str> = self.modules.holder(file).and_then(|module| module.import_name(file));
        if let Some(name) = in_module.or_else(|| self.in_use.get(file).copied()) {
            return name.to_owned();
        }
        match self.roots.iter().find(|(root, _)| file.starts_with(root)) {
            Some((root, prefix)) => paths::slashed(prefix, &paths::relative(file, root)),
            None => paths::relative(file, self.root),
        }
    }
}

/// `/repo` and `example.com/shop`, for `/repo/api/a.proto` and `example.com/shop/api/a.proto`.
fn without_shared_end(path: &Utf8Path, name: &Utf8Path) -> (Utf8PathBuf, String) {
    let (mut root, mut prefix): (Utf8PathBuf, Utf8PathBuf) = (path.to_owned(), name.to_owned());
    while prefix.file_name().is_some() && root.file_name() == prefix.file_name() {
        root.pop();
        prefix.pop();
    }
    (root, prefix.into_string())
}
