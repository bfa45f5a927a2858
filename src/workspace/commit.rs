//! A commit as a layer over the disk. Git is asked only for the files that differ.

use std::collections::HashSet;
use std::io;
use std::sync::{Mutex, OnceLock, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout::matters;
use super::inventory::Inventory;
use super::vendor::is_vendored_among;
use crate::base::files::{Files, Layer};
use crate::base::paths;
use crate::toolchain::git::{Entry, EntryKind, Revision};

/// Git has no old side of a link or of an ignored file, so there the disk shows. So it does in a submodule
/// whose schema is as it was.
pub struct Commit {
    revision: Revision,
    /// Sorted by name.
    entries: Vec<Entry>,
    /// The listed files of the work tree that the commit lacks.
    added: FxHashSet<String>,
    /// The old side of the submodules whose schema has changed.
    submodules: Vec<Commit>,
    /// The submodules with a schema whose clones lack the commit that this one records.
    pub unread_submodules: Vec<Revision>,
    changed_go: OnceLock<Option<HashSet<String>>>,
    /// What git gave, by name. `None` where the clone lacks it.
    fetched: Mutex<FxHashMap<String, Option<Vec<u8>>>>,
}

impl Commit {
    /// `now` lists the work tree.
    pub fn new(revision: Revision, mut entries: Vec<Entry>, now: &Inventory) -> Self {
        // What a sparse checkout leaves out is not deleted.
        if !now.unchecked_out.is_empty() {
            entries.retain(|entry| !now.is_left_out(&revision.folder.join(&entry.name)));
        }
        let mut commit = Self {
            revision,
            entries,
            added: FxHashSet::default(),
            submodules: Vec::new(),
            unread_submodules: Vec::new(),
            changed_go: OnceLock::new(),
            fetched: Mutex::default(),
        };
        let names = now.files().chain(now.in_submodules()).filter_map(|path| commit.name_of(path));
        commit.added = names.filter(|name| commit.entry(name).is_none()).map(str::to_owned).collect();
        commit.open_submodules(now);
        commit
    }

    fn open_submodules(&mut self, now: &Inventory) {
        for entry in self.entries.iter().filter(|entry| entry.kind == EntryKind::LinkOrSubmodule) {
            let revision: Revision = self.revision.of_submodule(entry);
            if !now.in_submodules().iter().any(|path| path.starts_with(&revision.folder)) {
                continue;
            }
            if revision.changed("proto").is_ok_and(|changed| changed.is_empty()) {
                continue;
            }
            match revision.list() {
                Ok(entries) => self.submodules.push(Self::new(revision, entries, now)),
                Err(_) => self.unread_submodules.push(revision),
            }
        }
    }

    /// The `.proto` files that its submodules had. `now` lists the work tree.
    pub fn in_submodules(&self, now: &Inventory) -> Vec<Utf8PathBuf> {
        let was_there = |path: &&Utf8PathBuf| {
            self.name_of(path).is_some_and(|name| self.is_in_submodule(name)) && self.has(path).is_none()
        };
        let changed = self.submodules.iter().flat_map(|submodule| {
            let protos = submodule.entries.iter().filter(|entry| entry.name.ends_with(".proto"));
            protos.map(|entry| submodule.revision.folder.join(&entry.name))
        });
        now.in_submodules().iter().filter(was_there).cloned().chain(changed).collect()
    }

    fn submodule_around(&self, path: &Utf8Path) -> Option<&Self> {
        self.submodules.iter().find(|submodule| submodule.name_of(path).is_some())
    }

    /// Those that are not vendored.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let files = self.entries.iter().filter(|entry| entry.kind == EntryKind::File);
        files.map(|entry| entry.name.as_str()).filter(|name| !self.is_vendored(name))
    }

    fn is_vendored(&self, name: &str) -> bool {
        is_vendored_among(name, |name| {
            self.entry(name).is_some() || self.revision.folder.join(name).is_file()
        })
    }

    fn name_of<'p>(&self, path: &'p Utf8Path) -> Option<&'p str> {
        paths::below(path.as_str(), self.revision.folder.as_str().trim_end_matches('/'))
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(self.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()?)
    }

    fn is_in_submodule(&self, name: &str) -> bool {
        let mut folders = Utf8Path::new(name).ancestors().filter_map(|folder| self.entry(folder.as_str()));
        folders.any(|entry| entry.kind != EntryKind::File)
    }

    /// Go files are too many to hash, so for those git's index is asked.
    fn is_unchanged_go(&self, name: &str) -> bool {
        let changed = || self.changed_go.get_or_init(|| self.revision.changed("go").ok());
        name.ends_with(".go") && changed().as_ref().is_some_and(|changed| !changed.contains(name))
    }

    /// Takes the other changed files of its kind along, as each run of git costs more than many files.
    fn fetch(&self, wanted: &Entry) -> anyhow::Result<Option<Vec<u8>>> {
        let mut fetched = self.fetched.lock().unwrap_or_else(PoisonError::into_inner);
        if !fetched.contains_key(&wanted.name) {
            let changed =
                self.revision.changed(Utf8Path::new(&wanted.name).extension().unwrap_or_default())?;
            let others =
                changed.iter().filter(|name| !self.is_vendored(name) && !fetched.contains_key(*name));
            let entries: Vec<&Entry> = others.filter_map(|name| self.entry(name)).chain([wanted]).collect();
            let contents = self.revision.read(&entries)?;
            fetched.extend(entries.into_iter().map(|entry| entry.name.clone()).zip(contents));
        }
        Ok(fetched.get(&wanted.name).cloned().flatten())
    }
}

impl Layer for Commit {
    fn has(&self, path: &Utf8Path) -> Option<bool> {
        if let Some(submodule) = self.submodule_around(path) {
            return submodule.has(path);
        }
        let name = self.name_of(path)?;
        if let Some(entry) = self.entry(name) {
            return (entry.kind == EntryKind::File).then_some(true);
        }
        let is_listed_kind = path.file_name().is_some_and(matters);
        let is_absent = if is_listed_kind { self.added.contains(name) } else { !self.is_vendored(name) };
        (is_absent && !self.is_in_submodule(name)).then_some(false)
    }

    fn content(&self, path: &Utf8Path) -> Option<io::Result<Vec<u8>>> {
        if let Some(submodule) = self.submodule_around(path) {
            return submodule.content(path);
        }
        if !self.has(path)? {
            return Some(Err(io::ErrorKind::NotFound.into()));
        }
        let entry = self.entry(self.name_of(path)?).filter(|entry| !self.is_unchanged_go(&entry.name))?;
        if let Some(bytes) = Files::default().bytes(path).ok().filter(|bytes| entry.has_content(bytes)) {
            return Some(Ok(bytes));
        }
        let lacking = || io::Error::other("this clone lacks its content; run `git fetch --refetch`");
        Some(self.fetch(entry).map_err(io::Error::other).and_then(|content| content.ok_or_else(lacking)))
    }

    fn paths_below(&self, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
        if let Some(submodule) = self.submodule_around(folder) {
            return submodule.paths_below(folder);
        }
        let Some(name) = self.name_of(folder) else { return Vec::new() };
        let start = if name.is_empty() { String::new() } else { format!("{name}/") };
        let from_start = &self.entries[self.entries.partition_point(|entry| entry.name < start)..];
        let below = from_start.iter().take_while(|entry| entry.name.starts_with(&start));
        below.map(|entry| self.revision.folder.join(&entry.name)).collect()
    }
}
