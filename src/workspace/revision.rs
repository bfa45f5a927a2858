//! The project's schema at a git revision, beside the one on disk.

use camino::Utf8PathBuf;

use super::Workspace;
use super::buf::BufModules;
use super::config::breaking::Level;
use crate::base::paths;
use crate::schema::Schema;

/// One side of a comparison.
pub struct Snapshot {
    pub schema: Schema,
    pub modules: BufModules,
    /// Why a part of `schema` is today's, and not that of its revision.
    pub unread: Option<anyhow::Error>,
}

impl From<Schema> for Snapshot {
    fn from(schema: Schema) -> Self {
        Self { schema, modules: BufModules::default(), unread: None }
    }
}

impl Workspace {
    /// The schema of `earlier`, which is the checkout at `revision`, and the schema now.
    pub fn snapshots_since(&self, earlier: &Self, revision: &str, level: Level) -> (Snapshot, Snapshot) {
        let (current, old) = (self.buf_modules(), earlier.buf_modules());
        // Where only one side has a `buf.yaml`, today's layout serves for both.
        let is_one_sided = current.modules.is_empty() || (old.modules.is_empty() && old.problems.is_empty());
        let old = if is_one_sided { self.buf_modules() } else { old };
        let adopted_then: Vec<Utf8PathBuf> = earlier.contract_in_submodules(&old);
        // A file that is no longer used is not deleted.
        let kept = adopted_then.iter().filter(|path| self.inventory().in_submodules().contains(path));
        let adopted_now: Vec<Utf8PathBuf> =
            paths::sorted(self.contract_in_submodules(&current).iter().chain(kept));
        let (mut old, new) = rayon::join(
            || earlier.snapshot(old, level, &adopted_then),
            || self.snapshot(current, level, &adopted_now),
        );
        old.unread = earlier.lacking_submodule(&adopted_then, revision).map(Into::into);
        for problems in [&mut old.schema.problems, &mut old.modules.problems] {
            *problems = problems.drain(..).map(|problem| problem.context(format!("at {revision}"))).collect();
        }
        (old, new)
    }

    /// `adopted` are files of submodules that count as the project's own.
    fn snapshot(&self, modules: BufModules, level: Level, adopted: &[Utf8PathBuf]) -> Snapshot {
        let (mut own, mut borrowed) = (self.inventory().protos.clone(), self.borrowed_protos(&modules));
        own.extend(borrowed.extract_if(.., |file| adopted.contains(file)));
        if level == Level::Buf {
            own.extend(borrowed.extract_if(.., |file| self.is_in_borrowed_module(&modules, file)));
        }
        Snapshot { schema: self.load(&own, &borrowed, &modules), modules, unread: None }
    }
}
