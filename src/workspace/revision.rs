//! The project's schema at a git revision, beside the one on disk.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Workspace;
use super::buf::BufModules;
use super::committed::Committed;
use super::schema::{Protos, sorted};
use crate::base::source::Source;
use crate::schema::Schema;
use crate::toolchain::Toolchain;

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

impl Workspace {
    /// The schema at a git revision, and the schema now.
    pub fn snapshots_since(
        &self,
        revision: &str,
        extent: Extent,
        toolchain: &Toolchain,
    ) -> Result<(Snapshot, Snapshot)> {
        let (committed, new) = std::thread::scope(|scope| {
            let git = scope.spawn(|| Committed::list(self, revision, toolchain));
            let modules = self.buf_modules();
            let protos =
                self.within(extent, self.protos_on_disk(&self.inventory().protos, &modules), &modules);
            let new = Snapshot { schema: self.load(&protos, &modules, &Source::read), modules };
            (git.join().ok().context("reading from git was cut short"), new)
        });
        let mut committed = committed??;

        let mut modules = self.modules_in(&committed, &new.modules);
        let protos = self.within(extent, self.protos_in(&committed, &modules), &modules);
        committed.read_ahead(&protos.own, new.schema.own_files())?;
        let mut schema = self.load(&protos, &modules, &|path| committed.read(path));
        for problems in [&mut schema.problems, &mut modules.problems] {
            *problems = problems.drain(..).map(|problem| problem.context(format!("at {revision}"))).collect();
        }
        Ok((Snapshot { schema, modules }, new))
    }

    /// Where only one side has a `buf.yaml`, today's layout serves for both.
    fn modules_in(&self, committed: &Committed<'_>, current: &BufModules) -> BufModules {
        if current.modules.is_empty() {
            return BufModules::default();
        }
        let configs = sorted(committed.paths().filter(|path| !is_proto(path)));
        let old = BufModules::read(&self.root, &configs, &|path| committed.read(path));
        if old.modules.is_empty() && old.problems.is_empty() { self.buf_modules() } else { old }
    }

    fn protos_in(&self, committed: &Committed<'_>, modules: &BufModules) -> Protos {
        let (own, others): (Vec<&Utf8PathBuf>, Vec<&Utf8PathBuf>) =
            committed.paths().filter(|path| is_proto(path)).partition(|path| self.owns(path));
        let is_vendored = |path: &&Utf8PathBuf| {
            let inside = path.strip_prefix(&self.root).unwrap_or(path);
            inside.iter().any(|part| part == "vendor") && !self.is_in_borrowed_module(modules, path)
        };
        let (vendored, borrowed): (Vec<&Utf8PathBuf>, Vec<&Utf8PathBuf>) =
            others.into_iter().partition(is_vendored);
        // What a sparse checkout leaves out is not deleted.
        let left_out = &self.inventory().unchecked_out;
        let is_checked_out =
            |path: &&Utf8PathBuf| left_out.binary_search_by(|it| it.as_str().cmp(path.as_str())).is_err();
        Protos {
            own: sorted(own.into_iter().filter(is_checked_out)),
            borrowed: sorted(borrowed.into_iter().chain(&self.protos_on_disk(&[], modules).borrowed)),
            vendored: sorted(vendored),
        }
    }

    fn within(&self, extent: Extent, mut protos: Protos, modules: &BufModules) -> Protos {
        if extent == Extent::BufModules && !modules.modules.is_empty() {
            let Protos { own, borrowed, .. } = &mut protos;
            own.extend(borrowed.extract_if(.., |file| self.is_in_borrowed_module(modules, file)));
            borrowed.extend(own.extract_if(.., |file| modules.holder(file).is_none()));
        }
        protos
    }
}

fn is_proto(path: &Utf8Path) -> bool {
    path.as_str().ends_with(".proto")
}
