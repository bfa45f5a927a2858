//! The project's schema at a git revision.

use std::collections::HashMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Workspace;
use crate::base::source::{self, Source};
use crate::base::{limits, paths};
use crate::schema::Schema;
use crate::toolchain::Toolchain;

impl Workspace {
    /// The schema at a git revision, and the schema now.
    pub fn schemas_since(&self, revision: &str, toolchain: &Toolchain) -> Result<(Schema, Schema)> {
        let committed = || -> Result<HashMap<Utf8PathBuf, Vec<u8>>> {
            let commit = toolchain.revision(&self.root, revision)?;
            let mut entries = commit.list(".proto")?;
            entries.retain(|entry| self.owns(&entry.path));
            let contents = commit.read(&entries)?;
            Ok(entries.into_iter().map(|entry| entry.path).zip(contents).collect())
        };
        let (committed, inventory) = std::thread::scope(|scope| {
            let git = scope.spawn(committed);
            let inventory = self.inventory();
            (git.join().ok().context("reading from git was cut short"), inventory)
        });
        let committed = committed??;

        let mut old_paths: Vec<Utf8PathBuf> = committed.keys().cloned().collect();
        old_paths.sort_unstable_by(|one, other| one.as_str().cmp(other.as_str()));
        let read_old = |path: &Utf8Path| {
            let Some(bytes) = committed.get(path) else { return Source::read(path) };
            source::check_size(bytes.len() as u64, limits::SOURCE_BYTES)
                .with_context(|| format!("cannot read {}", paths::shown(path)))?;
            Source::decode(path, bytes.clone())
        };
        // A file can be tracked though git ignores its name, and the walk passes over those.
        let is_unlisted = |path: &&Utf8PathBuf| {
            inventory.protos.binary_search_by(|known| known.as_str().cmp(path.as_str())).is_err()
        };
        let new_paths: Vec<Utf8PathBuf> = inventory
            .protos
            .iter()
            .chain(old_paths.iter().filter(is_unlisted).filter(|path| path.is_file()))
            .cloned()
            .collect();

        let (mut old, new) =
            rayon::join(|| self.schema_of(&old_paths, read_old), || self.schema_of(&new_paths, Source::read));
        old.problems =
            old.problems.into_iter().map(|problem| problem.context(format!("at {revision}"))).collect();
        Ok((old, new))
    }
}
