//! The schemas and buf's configuration in one commit. Git is asked only for what differs from the disk.

use std::sync::Arc;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Workspace, buf};
use crate::base::source::{self, Source};
use crate::base::{limits, paths};
use crate::schema::ProtoFile;
use crate::toolchain::Toolchain;
use crate::toolchain::git::{Entry, Revision};

pub struct Committed<'a> {
    commit: Revision<'a>,
    entries: FxHashMap<String, Entry>,
    /// What `read_ahead` got.
    contents: FxHashMap<String, Content>,
}

enum Content {
    AsOnDisk(Arc<Source>),
    Changed(Vec<u8>),
}

impl<'a> Committed<'a> {
    pub fn list(workspace: &'a Workspace, revision: &str, toolchain: &Toolchain) -> Result<Self> {
        let commit = toolchain.revision(&workspace.root, revision)?;
        let mut entries = commit.list_any(&[".proto", buf::MODULE_FILE, buf::WORKSPACE_FILE])?;
        entries.retain(|entry| !workspace.exclude.covers(&entry.path));
        let entries = entries.into_iter().map(|entry| (entry.path.as_str().to_owned(), entry)).collect();
        Ok(Self { commit, entries, contents: FxHashMap::default() })
    }

    /// In no order.
    pub fn paths(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.entries.values().map(|entry| &entry.path)
    }

    /// Reads `paths` with one run of git, but for those that `current` has unchanged.
    pub fn read_ahead(&mut self, paths: &[Utf8PathBuf], current: &[ProtoFile]) -> Result<()> {
        let is_unchanged = |file: &&ProtoFile| {
            self.entries.get(file.path().as_str()).is_some_and(|it| is_copy(&file.source, it))
        };
        let unchanged = current.par_iter().filter(is_unchanged);
        self.contents = unchanged
            .map(|file| (file.path().as_str().to_owned(), Content::AsOnDisk(Arc::clone(&file.source))))
            .collect();

        let unread = paths.iter().map(|path| path.as_str()).filter(|path| !self.contents.contains_key(*path));
        let changed: Vec<Entry> = unread.filter_map(|path| self.entries.remove(path)).collect();
        let contents = self.commit.read(&changed)?.into_iter().map(Content::Changed);
        self.contents.extend(changed.into_iter().map(|entry| entry.path.into_string()).zip(contents));
        Ok(())
    }

    /// Git has no old side of a submodule's file or of an untracked one, so there the disk stands in.
    pub fn read(&self, path: &Utf8Path) -> Result<Arc<Source>> {
        let bytes: Vec<u8> = match (self.contents.get(path.as_str()), self.entries.get(path.as_str())) {
            (Some(Content::AsOnDisk(source)), _) => return Ok(Arc::clone(source)),
            (Some(Content::Changed(bytes)), _) => bytes.clone(),
            (None, Some(entry)) => match Source::read(path) {
                Ok(source) if is_copy(&source, entry) => return Ok(source),
                _ => self.commit.read(std::slice::from_ref(entry))?.concat(),
            },
            (None, None) => return Source::read(path),
        };
        source::check_size(bytes.len() as u64, limits::SOURCE_BYTES)
            .with_context(|| format!("cannot read {}", paths::shown(path)))?;
        Source::decode(path, bytes)
    }
}

fn is_copy(source: &Source, entry: &Entry) -> bool {
    entry.has_content(source.encode(&source.text).as_bytes())
}
