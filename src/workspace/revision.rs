//! The project's schema at a git revision, beside the one on disk.

use std::sync::Arc;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;

use super::Workspace;
use super::buf::{self, BufModules};
use super::schema::{Protos, sorted};
use crate::base::source::{self, Source};
use crate::base::{limits, paths};
use crate::schema::Schema;
use crate::toolchain::Toolchain;
use crate::toolchain::git::{Entry, Revision};

/// Which of the project's files are compared.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Extent {
    Checkout,
    /// Those in buf's modules. Without a `buf.yaml`, the checkout is one module.
    BufModules,
}

/// One side of a comparison.
pub struct Snapshot {
    pub schema: Schema,
    pub modules: BufModules,
}

/// The schemas of one commit. The project's own are read at once, and others when they are imported.
struct Committed<'a> {
    commit: Revision<'a>,
    own: FxHashMap<Utf8PathBuf, Vec<u8>>,
    others: FxHashMap<Utf8PathBuf, Entry>,
}

impl Workspace {
    /// The schema at a git revision, and the schema now.
    pub fn snapshots_since(
        &self,
        revision: &str,
        extent: Extent,
        toolchain: &Toolchain,
    ) -> Result<(Snapshot, Snapshot)> {
        let (committed, new) = std::thread::scope(|scope| {
            let git = scope.spawn(|| self.committed(revision, toolchain));
            let (inventory, modules) = (self.inventory(), self.buf_modules());
            let (own, borrowed) = (inventory.protos.clone(), self.importable(&modules));
            let new = self.snapshot(own, borrowed, &[], modules, extent, &Source::read);
            (git.join().ok().context("reading from git was cut short"), new)
        });
        let mut old = self.old_snapshot(committed??, &new.modules, extent)?;
        for problems in [&mut old.schema.problems, &mut old.modules.problems] {
            *problems = problems.drain(..).map(|problem| problem.context(format!("at {revision}"))).collect();
        }
        Ok((old, new))
    }

    fn committed<'a>(&'a self, revision: &str, toolchain: &Toolchain) -> Result<Committed<'a>> {
        let commit = toolchain.revision(&self.root, revision)?;
        let entries = commit.list(".proto")?.into_iter().filter(|entry| !self.exclude.covers(&entry.path));
        let (own, others): (Vec<Entry>, Vec<Entry>) = entries.partition(|entry| self.owns(&entry.path));
        let contents = commit.read(&own)?;
        Ok(Committed {
            commit,
            own: own.into_iter().map(|entry| entry.path).zip(contents).collect(),
            others: others.into_iter().map(|entry| (entry.path.clone(), entry)).collect(),
        })
    }

    fn old_snapshot(
        &self,
        mut committed: Committed<'_>,
        current: &BufModules,
        extent: Extent,
    ) -> Result<Snapshot> {
        let modules = self.old_modules(&mut committed, current)?;
        let inventory = self.inventory();
        // What a sparse checkout leaves out is not deleted.
        let is_left_out = |path: &Utf8PathBuf| {
            inventory.unchecked_out.binary_search_by(|known| known.as_str().cmp(path.as_str())).is_ok()
        };
        let own = sorted(committed.own.keys().filter(|path| !is_left_out(path)));
        let is_vendored = |path: &&Utf8PathBuf| {
            let is_in_vendor =
                path.strip_prefix(&self.root).is_ok_and(|it| it.iter().any(|part| part == "vendor"));
            is_in_vendor && !self.is_in_borrowed_module(&modules, path)
        };
        let others = committed.others.keys().filter(|path| !buf::is_config(path));
        let (vendored, borrowed): (Vec<&Utf8PathBuf>, Vec<&Utf8PathBuf>) = others.partition(is_vendored);
        // Git has no old side of a submodule's files or of untracked ones, so those on disk stand in.
        let borrowed = sorted(borrowed.into_iter().chain(&self.importable(current)));
        Ok(self.snapshot(own, borrowed, &sorted(vendored), modules, extent, &|path| committed.read(path)))
    }

    fn old_modules(&self, committed: &mut Committed<'_>, current: &BufModules) -> Result<BufModules> {
        if current.modules.is_empty() {
            return Ok(BufModules::default());
        }
        let mut configs = committed.commit.list(".yaml")?;
        configs.retain(|entry| buf::is_config(&entry.path) && !self.exclude.covers(&entry.path));
        let paths: Vec<Utf8PathBuf> = configs.iter().map(|entry| entry.path.clone()).collect();
        committed.others.extend(paths.iter().cloned().zip(configs));
        let old = BufModules::read(&self.root, &paths, &|path| committed.read(path));
        // If the schemas were there before buf.yaml was, today's layout is the best guide.
        Ok(if old.modules.is_empty() && old.problems.is_empty() { self.buf_modules() } else { old })
    }

    fn snapshot(
        &self,
        mut own: Vec<Utf8PathBuf>,
        mut borrowed: Vec<Utf8PathBuf>,
        vendored: &[Utf8PathBuf],
        modules: BufModules,
        extent: Extent,
        read: &(dyn Fn(&Utf8Path) -> Result<Arc<Source>> + Sync),
    ) -> Snapshot {
        if extent == Extent::BufModules && !modules.modules.is_empty() {
            own.extend(borrowed.extract_if(.., |file| self.is_in_borrowed_module(&modules, file)));
            borrowed.extend(own.extract_if(.., |file| modules.holder(file).is_none()));
        }
        let schema = self.load(&Protos { own: &own, borrowed: &borrowed, vendored, modules: &modules }, read);
        Snapshot { schema, modules }
    }
}

impl Committed<'_> {
    fn read(&self, path: &Utf8Path) -> Result<Arc<Source>> {
        let bytes: Vec<u8> = match (self.own.get(path), self.others.get(path)) {
            (Some(bytes), _) => bytes.clone(),
            (None, Some(entry)) => self.commit.read(std::slice::from_ref(entry))?.concat(),
            (None, None) => return Source::read(path),
        };
        source::check_size(bytes.len() as u64, limits::SOURCE_BYTES)
            .with_context(|| format!("cannot read {}", paths::shown(path)))?;
        Source::decode(path, bytes)
    }
}
