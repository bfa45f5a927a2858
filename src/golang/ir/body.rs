//! A lowered function: its variables, its operations, and the blocks that they stand in.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use super::ids::{BlockId, GuardId, OpId, RoutineId, VariableId};
use super::operation::Op;
use crate::base::source::{Location, Source, Span};
use crate::golang::typed::{GoType, UnitId};

/// A function with the closures in it, or the values of one line of a package's `var`.
pub struct Body {
    pub id: UnitId,
    pub source: Arc<Source>,
    /// The function itself comes first.
    pub routines: Vec<Routine>,
    pub variables: Vec<Variable>,
    /// In the order of the text, so only a loop or a `goto` leads to an earlier one.
    pub blocks: Vec<Block>,
    pub ops: Vec<Op>,
    /// Each with the one around it.
    pub(super) guards: Vec<(Guard, Option<GuardId>)>,
    pub(super) links: Links,
}

/// Each is worked out when something first asks.
#[derive(Default)]
pub(super) struct Links {
    pub users: OnceLock<Vec<Vec<OpId>>>,
    pub accesses: OnceLock<Vec<Vec<OpId>>>,
    pub successors: OnceLock<Vec<Vec<BlockId>>>,
    /// The operations, by where their text starts.
    pub by_start: OnceLock<Vec<OpId>>,
}

/// The function, or one of its closures.
#[derive(Default)]
pub struct Routine {
    /// The receiver is the first.
    pub parameters: Vec<VariableId>,
    pub is_variadic: bool,
    pub result_count: usize,
    /// Its last result is an `error`.
    pub can_fail: bool,
    pub named_results: Vec<VariableId>,
    pub blocks: Vec<BlockId>,
    /// For a closure, the operation of the function itself that makes it, or the closure around it.
    pub(super) made_at: Option<OpId>,
}

pub struct Variable {
    /// Of its name, or of the type of a parameter that has none.
    pub declaration: Span,
    pub ty: GoType,
    /// The one that declares it. Any other that names it has captured it.
    pub routine: RoutineId,
}

/// Operations that run one after the other.
pub struct Block {
    pub routine: RoutineId,
    pub predecessors: Vec<BlockId>,
    /// The innermost of the branches that decide whether it runs.
    pub guard: Option<GuardId>,
    pub ops: Vec<OpId>,
    pub branch: Option<Branch>,
    /// The blocks that can run before it, once something has asked.
    pub(super) ancestors: OnceLock<FixedBitSet>,
}

/// The test at the end of a block. If it fails, another successor runs. That of a `range` is its subject, which
/// counts as true if it has an element.
#[derive(Clone, Copy)]
pub struct Branch {
    pub condition: OpId,
    pub if_true: BlockId,
}

/// A branch, and the way of it that was taken.
pub enum Guard {
    Then(OpId),
    Else(OpId),
    /// What follows `if condition { return }`, or another arm that does not come back.
    Unless(OpId),
    /// A `default` has no values, nor has a case of a type switch.
    Case {
        subject: Option<OpId>,
        values: Vec<OpId>,
    },
    /// The body of a `range`.
    ForEach(OpId),
}

impl Body {
    pub fn function(&self) -> &Routine {
        &self[RoutineId::FUNCTION]
    }

    pub fn all_ops(&self) -> impl Iterator<Item = (OpId, &Op)> {
        self.ops.iter().enumerate().map(|(index, op)| (OpId(index), op))
    }

    pub fn routine_of(&self, op: OpId) -> RoutineId {
        self[self[op].block].routine
    }

    /// With the one around it.
    pub fn guard(&self, id: GuardId) -> (&Guard, Option<GuardId>) {
        let (guard, outer) = &self.guards[id.0];
        (guard, *outer)
    }

    pub fn text(&self, span: &Span) -> &str {
        self.source.slice(span)
    }

    pub fn at(&self, span: &Span) -> Location {
        self.source.at(span.clone())
    }
}

impl Index<RoutineId> for Body {
    type Output = Routine;

    fn index(&self, id: RoutineId) -> &Routine {
        &self.routines[id.0]
    }
}

impl Index<VariableId> for Body {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }
}

impl Index<BlockId> for Body {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0]
    }
}

impl Index<OpId> for Body {
    type Output = Op;

    fn index(&self, id: OpId) -> &Op {
        &self.ops[id.0]
    }
}
