//! The operations of a function during which a change to a value would outdate a copy of it.

use rustc_hash::FxHashSet;

use super::code::Code;
use crate::golang::ir::{OpId, RoutineId, VariableId};

/// A copy of a value, and how long it is in use.
pub struct Snapshot {
    /// What gives the value.
    pub value: OpId,
    /// The copy is taken just before this.
    pub start: OpId,
    pub end: End,
}

pub enum End {
    /// It is in what `made` makes, and only `uses` look at that.
    Uses { made: OpId, uses: Vec<OpId> },
    /// It goes with the function's variables.
    Return,
    /// It may outlive the function.
    Never,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum When {
    /// A change does no harm, but a reference that is kept for later may.
    Before,
    During,
    After,
}

/// The life of a [`Snapshot`], as one variable that refers to its value sees it.
pub(super) struct Period<'p> {
    pub code: Code<'p>,
    pub variable: Option<VariableId>,
    pub during: FxHashSet<OpId>,
    before: FxHashSet<OpId>,
    routine: RoutineId,
}

impl<'p> Period<'p> {
    /// The next turn of a loop belongs to it, unless that declares `variable` anew.
    pub fn new(code: Code<'p>, Snapshot { start, end, .. }: &Snapshot, variable: Option<VariableId>) -> Self {
        let (ir, start, routine) = (code.ir, *start, code.ir.routine_of(*start));
        let declaration: Option<OpId> = variable.and_then(|variable| code.declaration(variable));
        let is_declaration = |op: OpId| Some(op) == declaration;
        let mut during: FxHashSet<OpId> = if variable.is_some_and(|it| ir[it].routine == routine) {
            ir.paths().after(start, is_declaration).passed.into_iter().collect()
        } else {
            code.ops().filter(|op| ir.can_precede(start, *op)).collect()
        };
        if let End::Uses { made, uses } = end {
            let leading =
                uses.iter().flat_map(|last| ir.paths().before(*last, |op| op == start.min(*made)).passed);
            during = leading.filter(|op| during.contains(op)).collect();
        }
        during.insert(start);
        let before = ir.paths().before(start, is_declaration).passed.into_iter().collect();
        Self { code, variable, during, before, routine }
    }

    /// Another closure, and the call of a `go` or a `defer`, may run at any time.
    pub fn when(&self, op: OpId) -> When {
        let routine: RoutineId = self.code.ir.routine_of(op);
        let is_in_other_closure: bool = routine != self.routine && routine != RoutineId::FUNCTION;
        if self.during.contains(&op) || is_in_other_closure || self.code.is_put_off(op) {
            When::During
        } else if self.before.contains(&op) || routine != self.routine {
            When::Before
        } else {
            When::After
        }
    }
}
