//! The project's schema at a git revision, beside the one on disk.

use anyhow::Result;

use super::Workspace;
use super::buf::BufModules;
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
        let earlier = self.at(revision, toolchain)?;
        let (current, old) = (self.buf_modules(), earlier.buf_modules());
        // Where only one side has a `buf.yaml`, today's layout serves for both.
        let is_one_sided = current.modules.is_empty() || (old.modules.is_empty() && old.problems.is_empty());
        let old = if is_one_sided { self.buf_modules() } else { old };
        let (mut old, new) = rayon::join(|| earlier.snapshot(old, extent), || self.snapshot(current, extent));
        for problems in [&mut old.schema.problems, &mut old.modules.problems] {
            *problems = problems.drain(..).map(|problem| problem.context(format!("at {revision}"))).collect();
        }
        Ok((old, new))
    }

    fn snapshot(&self, modules: BufModules, extent: Extent) -> Snapshot {
        let (mut own, mut borrowed) = (self.inventory().protos.clone(), self.borrowed_protos(&modules));
        if extent == Extent::BufModules && !modules.modules.is_empty() {
            own.extend(borrowed.extract_if(.., |file| self.is_in_borrowed_module(&modules, file)));
            borrowed.extend(own.extract_if(.., |file| modules.holder(file).is_none()));
        }
        Snapshot { schema: self.load(&own, &borrowed, &modules), modules }
    }
}
