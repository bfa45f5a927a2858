//! The project's schema at a git revision, beside the one on disk.

use super::Workspace;
use super::buf::BufModules;
use super::config::breaking::Level;
use crate::schema::Schema;

/// One side of a comparison.
pub struct Snapshot {
    pub schema: Schema,
    pub modules: BufModules,
}

impl From<Schema> for Snapshot {
    fn from(schema: Schema) -> Self {
        Self { schema, modules: BufModules::default() }
    }
}

impl Workspace {
    /// The schema of `earlier`, which is the checkout at `revision`, and the schema now.
    pub fn snapshots_since(&self, earlier: &Self, revision: &str, level: Level) -> (Snapshot, Snapshot) {
        let (current, old) = (self.buf_modules(), earlier.buf_modules());
        // Where only one side has a `buf.yaml`, today's layout serves for both.
        let is_one_sided = current.modules.is_empty() || (old.modules.is_empty() && old.problems.is_empty());
        let old = if is_one_sided { self.buf_modules() } else { old };
        let (mut old, new) = rayon::join(|| earlier.snapshot(old, level), || self.snapshot(current, level));
        for problems in [&mut old.schema.problems, &mut old.modules.problems] {
            *problems = problems.drain(..).map(|problem| problem.context(format!("at {revision}"))).collect();
        }
        (old, new)
    }

    fn snapshot(&self, modules: BufModules, level: Level) -> Snapshot {
        let (mut own, mut borrowed) = (self.inventory().protos.clone(), self.borrowed_protos(&modules));
        if level == Level::Buf {
            own.extend(borrowed.extract_if(.., |file| self.is_in_borrowed_module(&modules, file)));
        }
        Snapshot { schema: self.load(&own, &borrowed, &modules), modules }
    }
}
