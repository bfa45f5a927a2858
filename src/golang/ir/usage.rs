//! The links of a function that lead forward: from a value to its users, and from a block to its successors.

use super::body::Body;
use super::ids::{BlockId, OpId, VariableId};
use super::operation::{Constant, OpKind};
use super::place::{Root, Step};
use crate::base::source::Span;

impl Body {
    /// The operations that have the value of `op` as an operand.
    pub fn users(&self, op: OpId) -> &[OpId] {
        let find = || {
            let mut users: Vec<Vec<OpId>> = vec![Vec::new(); self.ops.len()];
            for (id, op) in self.all_ops() {
                op.kind.operands().into_iter().for_each(|operand| users[operand.0].push(id));
            }
            users
        };
        &self.links.users.get_or_init(find)[op.0]
    }

    /// The operations that load, store or take the address of `variable` or of a place in it.
    pub fn accesses(&self, variable: VariableId) -> &[OpId] {
        let find = || {
            let mut accesses: Vec<Vec<OpId>> = vec![Vec::new(); self.variables.len()];
            for (id, op) in self.all_ops() {
                if let Some(Root::Variable(variable)) = op.kind.place().map(|place| &place.root) {
                    accesses[variable.0].push(id);
                }
            }
            accesses
        };
        &self.links.accesses.get_or_init(find)[variable.0]
    }

    /// The field or the index of each element of a literal, with its value.
    pub fn elements_of(&self, literal: OpId) -> impl Iterator<Item = (&Step, OpId)> {
        self.users(literal).iter().filter_map(move |user| match &self[*user].kind {
            OpKind::Store(place, value) if place.root == Root::Value(literal) => {
                Some((place.steps.last()?, *value))
            }
            _ => None,
        })
    }

    /// What stands between the quotes, if `op` is a string that is written out.
    pub fn string_at(&self, op: OpId) -> Option<Span> {
        let Span { start, end } = self[op].span;
        matches!(self[op].kind, OpKind::Constant(Constant::Text { .. })).then(|| start + 1..end - 1)
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        let find = || {
            let mut successors: Vec<Vec<BlockId>> = vec![Vec::new(); self.blocks.len()];
            for (index, block) in self.blocks.iter().enumerate() {
                block.predecessors.iter().for_each(|earlier| successors[earlier.0].push(BlockId(index)));
            }
            successors
        };
        &self.links.successors.get_or_init(find)[block.0]
    }

    /// What the expression or the statement at `span` was lowered to, without the bodies of its closures.
    pub fn ops_within(&self, span: &Span) -> Vec<OpId> {
        let mut ops: Vec<OpId> = self.starting_in(span).filter(|op| self[*op].span.end <= span.end).collect();
        ops.sort_unstable();
        let routine = ops.first().map(|first| self.routine_of(*first));
        ops.retain(|op| Some(self.routine_of(*op)) == routine);
        ops
    }

    /// The operation that gives the value of the expression at `span`. The `m` of `m.Size` has none, as it
    /// is a part of a place.
    pub fn op_at(&self, span: &Span) -> Option<OpId> {
        self.starting_in(&(span.start..span.start + 1)).find(|op| self[*op].span == *span)
    }

    fn starting_in(&self, span: &Span) -> impl Iterator<Item = OpId> {
        let by_start: &[OpId] = self.links.by_start.get_or_init(|| {
            let mut ops: Vec<OpId> = self.all_ops().map(|(id, _)| id).collect();
            ops.sort_by_key(|op| self[*op].span.start);
            ops
        });
        let position = |offset: usize| by_start.partition_point(|op| self[*op].span.start < offset);
        by_start[position(span.start)..position(span.end.max(span.start))].iter().copied()
    }
}
