//! The one walk over a checkout: the files that git would track and that matter to us.

use std::sync::mpsc;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet};
use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::base::problem::Problem;
use crate::golang::GoMod;
use crate::golang::ModuleRoot;

/// Path patterns, as in `exclude`: `*` stays within a folder and `**` crosses them.
#[derive(Clone)]
pub struct Patterns {
    base: Utf8PathBuf,
    globs: GlobSet,
}

impl Patterns {
    pub fn new(base: &Utf8Path, patterns: &[impl AsRef<str>]) -> Result<Self> {
        let glob = |pattern: &str| {
            GlobBuilder::new(pattern.trim_start_matches("./").trim_matches('/'))
                .literal_separator(true)
                .build()
        };
        let globs = patterns
            .iter()
            .map(|pattern| glob(pattern.as_ref()))
            .collect::<Result<Vec<_>, _>>()
            .and_then(GlobSet::new);
        let invalid = || {
            Problem::new("protowarden.toml has a pattern that is not valid")
                .help("write it like \"examples/**\"")
        };
        Ok(Self { base: base.to_owned(), globs: globs.with_context(invalid)? })
    }

    pub fn matches(&self, path: &Utf8Path) -> bool {
        !self.globs.is_empty()
            && path.strip_prefix(&self.base).is_ok_and(|relative| self.globs.is_match(relative))
    }

    /// Whether `path` or a folder above it matches.
    pub fn covers(&self, path: &Utf8Path) -> bool {
        !self.globs.is_empty() && path.ancestors().any(|path| self.matches(path))
    }
}

/// Each list is sorted.
#[derive(Default)]
pub struct Inventory {
    pub protos: Vec<Utf8PathBuf>,
    /// Protos under `third_party/`: they can be imported, but are not the project's.
    pub borrowed_protos: Vec<Utf8PathBuf>,
    /// Files named as protoc plugins name theirs, outside the folders that Go skips.
    pub generated: Vec<Utf8PathBuf>,
    /// Other Go files, outside those folders and without tests.
    pub go_files: Vec<Utf8PathBuf>,
    pub go_tests: Vec<Utf8PathBuf>,
    pub go_mods: Vec<Utf8PathBuf>,
    /// YAML and JSON files, among which are buf's configuration and OpenAPI documents.
    pub data_files: Vec<Utf8PathBuf>,
}

impl Inventory {
    pub fn walk(root: &Utf8Path, exclude: &Patterns) -> Self {
        let exclude = exclude.clone();
        let enters = move |entry: &DirEntry| {
            let is_excluded = || Utf8Path::from_path(entry.path()).is_some_and(|path| exclude.matches(path));
            entry.file_name() != ".git" && entry.file_name() != "vendor" && !is_excluded()
        };
        let mut walk = WalkBuilder::new(root);
        walk.hidden(false).ignore(false).require_git(false).filter_entry(enters);
        // Rules from above a repository's root are not that repository's.
        walk.parents(!root.join(".git").exists() && super::repository_root(root).is_some());

        let (sender, receiver) = mpsc::channel();
        walk.build_parallel().run(|| {
            let sender = sender.clone();
            Box::new(move |entry| {
                // Like git, the walk passes over what it may not read.
                if let Some(path) = entry.ok().and_then(file_of_interest) {
                    let _ = sender.send(path);
                }
                WalkState::Continue
            })
        });
        drop(sender);
        let mut files: Vec<Utf8PathBuf> = receiver.into_iter().collect();
        files.sort_unstable_by(|one, other| one.as_str().cmp(other.as_str()));

        let mut inventory = Self::default();
        files.into_iter().for_each(|file| inventory.add(root, file));
        inventory
    }

    fn add(&mut self, root: &Utf8Path, file: Utf8PathBuf) {
        let name = file.file_name().unwrap_or_default();
        let list = match name {
            _ if name.ends_with(".proto") && is_borrowed(root, &file) => &mut self.borrowed_protos,
            _ if name.ends_with(".proto") => &mut self.protos,
            _ if is_data(name) => &mut self.data_files,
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
    pub fn module_roots(&self) -> Vec<ModuleRoot> {
        let files = self
            .go_mods
            .iter()
            .filter_map(|path| GoMod::read(path).ok())
            .filter(|file| !file.module.is_empty());
        files.map(|file| ModuleRoot { folder: file.folder().to_owned(), path: file.module }).collect()
    }
}

fn file_of_interest(entry: DirEntry) -> Option<Utf8PathBuf> {
    let name = entry.file_name().to_str()?;
    let matters = name.ends_with(".go") || name.ends_with(".proto") || name == "go.mod" || is_data(name);
    let is_file = || {
        entry.file_type().is_some_and(|kind| kind.is_file() || (kind.is_symlink() && entry.path().is_file()))
    };
    (matters && is_file()).then(|| Utf8PathBuf::try_from(entry.into_path()).ok())?
}

fn is_data(name: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending))
}

/// Whether a file is a copy of another project's.
pub fn is_borrowed(root: &Utf8Path, file: &Utf8Path) -> bool {
    parts(root, file).any(|part| part == "third_party" || part == "vendor")
}

pub fn is_test_data(root: &Utf8Path, file: &Utf8Path) -> bool {
    parts(root, file).any(|part| part == "testdata")
}

pub fn is_hidden_from_go(root: &Utf8Path, file: &Utf8Path) -> bool {
    is_test_data(root, file) || parts(root, file).any(|part| part.starts_with(['.', '_']))
}

fn parts<'a>(root: &Utf8Path, file: &'a Utf8Path) -> impl Iterator<Item = &'a str> {
    file.as_str().strip_prefix(root.as_str()).unwrap_or_default().split(std::path::is_separator)
}
