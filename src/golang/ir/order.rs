//! Which operations of a function can run before which.

use fixedbitset::FixedBitSet;

use super::body::Body;
use super::ids::{BlockId, OpId};

impl Body {
    /// An operation counts as preceding itself. A closure may run at any time once it is made, and often.
    pub fn can_precede(&self, earlier: OpId, later: OpId) -> bool {
        let made_at = |op: OpId| self[self.routine_of(op)].made_at;
        let first: OpId = made_at(earlier).unwrap_or(earlier);
        match made_at(later) {
            Some(closure) => self.leads_to(first, closure) || self.leads_to(closure, first),
            None => self.leads_to(first, later),
        }
    }

    /// Whether `later` can follow `earlier` with no loop starting over between them.
    pub fn comes_before(&self, earlier: OpId, later: OpId) -> bool {
        earlier < later && self.can_precede(earlier, later)
    }

    fn leads_to(&self, from: OpId, to: OpId) -> bool {
        let (start, end): (BlockId, BlockId) = (self[from].block, self[to].block);
        (start == end && from <= to)
            || match self[end].predecessors[..] {
                // The cases of a `switch` so share one set, and a long one does not cost the square of its length.
                [only] => only == start || self.ancestors(only).contains(start.0),
                _ => self.ancestors(end).contains(start.0),
            }
    }

    fn ancestors(&self, block: BlockId) -> &FixedBitSet {
        self[block].ancestors.get_or_init(|| {
            let mut seen = FixedBitSet::with_capacity(self.blocks.len());
            let mut pending: Vec<BlockId> = self[block].predecessors.clone();
            while let Some(next) = pending.pop() {
                if !seen.put(next.0) {
                    pending.extend(&self[next].predecessors);
                }
            }
            seen
        })
    }
}
