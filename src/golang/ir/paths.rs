//! Walks the paths that lead to an operation or from it, within its function or closure.

use rustc_hash::FxHashSet;

use super::body::{Body, Branch};
use super::ids::{BlockId, OpId};

/// The paths of a function on which some conditions have a known outcome.
pub struct Paths<'p> {
    body: &'p Body,
    outcome: &'p dyn Fn(OpId) -> Option<bool>,
}

/// What a walk met.
#[derive(Default)]
pub struct Walk {
    pub passed: Vec<OpId>,
    pub stops: Vec<OpId>,
    /// A path came to the function's start, or to an end of it, without a stop.
    pub is_open: bool,
}

#[derive(Clone, Copy)]
enum Way {
    Backward,
    Forward,
}

impl Body {
    pub fn paths(&self) -> Paths<'_> {
        self.paths_where(&|_| None)
    }

    pub fn paths_where<'p>(&'p self, outcome: &'p dyn Fn(OpId) -> Option<bool>) -> Paths<'p> {
        Paths { body: self, outcome }
    }
}

impl Paths<'_> {
    /// Goes back from `op`, on each path as far as the first stop.
    pub fn before(&self, op: OpId, is_stop: impl Fn(OpId) -> bool) -> Walk {
        self.walk(op, Way::Backward, &is_stop)
    }

    pub fn after(&self, op: OpId, is_stop: impl Fn(OpId) -> bool) -> Walk {
        self.walk(op, Way::Forward, &is_stop)
    }

    /// Whether `op` can run at all.
    pub fn reach(&self, op: OpId) -> bool {
        let closure: Option<OpId> = self.body[self.body.routine_of(op)].made_at;
        [op].into_iter().chain(closure).all(|op| self.before(op, |_| false).is_open)
    }

    /// Whether every path to `later` has passed `earlier`.
    pub fn pass(&self, earlier: OpId, later: OpId) -> bool {
        let closure: Option<OpId> = self.body[self.body.routine_of(later)].made_at;
        [later].into_iter().chain(closure).any(|op| !self.before(op, |other| other == earlier).is_open)
    }

    fn walk(&self, start: OpId, way: Way, is_stop: &dyn Fn(OpId) -> bool) -> Walk {
        let (body, first): (&Body, BlockId) = (self.body, self.body[start].block);
        let position: usize = body[first].ops.partition_point(|op| *op < start);
        let mut pending: Vec<(BlockId, &[OpId])> = match way {
            Way::Backward => vec![(first, &body[first].ops[..position])],
            Way::Forward => vec![(first, &body[first].ops[position + 1..])],
        };
        let (mut walk, mut seen): (Walk, FxHashSet<BlockId>) = Default::default();
        while let Some((block, ops)) = pending.pop() {
            let mut passes = |op: &OpId| {
                let stops_here: bool = is_stop(*op);
                if stops_here { &mut walk.stops } else { &mut walk.passed }.push(*op);
                !stops_here
            };
            let neighbours: &[BlockId] = match way {
                Way::Backward if ops.iter().rev().all(&mut passes) => &body[block].predecessors,
                Way::Forward if ops.iter().all(&mut passes) => body.successors(block),
                _ => continue,
            };
            walk.is_open |= neighbours.is_empty();
            for &next in neighbours {
                let is_taken: bool = match way {
                    Way::Backward => self.can_take(next, block),
                    Way::Forward => self.can_take(block, next),
                };
                if is_taken && seen.insert(next) {
                    pending.push((next, &body[next].ops));
                }
            }
        }
        walk
    }

    fn can_take(&self, from: BlockId, to: BlockId) -> bool {
        self.body[from].branch.is_none_or(|Branch { condition, if_true }| {
            (self.outcome)(condition).is_none_or(|outcome| outcome == (to == if_true))
        })
    }
}
