//! What a function does with each of its variables.

use rustc_hash::FxHashSet;

use super::code::Code;
use crate::golang::ir::{OpId, OpKind, Place, Root, Step, Target, VariableId};
use crate::golang::typed::GoType;

impl<'p> Code<'p> {
    /// The variable that `op` loads, all of it.
    pub fn loaded_variable(self, op: OpId) -> Option<VariableId> {
        if let OpKind::Load(place) = self.kind(op) { place.variable() } else { None }
    }

    /// Its position among the parameters of its function or closure. The receiver is the first.
    pub fn parameter_position(self, variable: VariableId) -> Option<usize> {
        self.ir[self.ir[variable].routine].parameters.iter().position(|parameter| *parameter == variable)
    }

    pub fn is_result(self, variable: VariableId) -> bool {
        self.ir[self.ir[variable].routine].named_results.contains(&variable)
    }

    /// The store that gives `variable` its first value. Each time it runs, the variable is a new one.
    pub fn declaration(self, variable: VariableId) -> Option<OpId> {
        self.ir.accesses(variable).first().copied().filter(|_| self.parameter_position(variable).is_none())
    }

    /// The value that it is declared with. A parameter has none.
    pub fn initial(self, variable: VariableId) -> Option<OpId> {
        if let OpKind::Store(_, value) = self.kind(self.declaration(variable)?) { Some(*value) } else { None }
    }

    /// The loads, stores and addresses of `variable` or of a place in it, but for its declaration.
    pub fn accesses(self, variable: VariableId) -> impl Iterator<Item = OpId> {
        let declaration: Option<OpId> = self.declaration(variable);
        self.ir.accesses(variable).iter().copied().filter(move |op| Some(*op) != declaration)
    }

    /// Those that can run between the declaration and `op`.
    pub fn accesses_before(self, variable: VariableId, op: OpId) -> impl Iterator<Item = OpId> {
        let (ir, declaration) = (self.ir, self.declaration(variable));
        let passed: FxHashSet<OpId> =
            ir.paths().before(op, |other| Some(other) == declaration).passed.into_iter().collect();
        self.accesses(variable).filter(move |&access| {
            if ir.routine_of(access) == ir.routine_of(op) && ir.routine_of(op) == ir[variable].routine {
                passed.contains(&access)
            } else {
                ir.can_precede(access, op)
            }
        })
    }

    /// What is stored in `variable` or in a place in it, from its declaration on.
    pub fn stores(self, variable: VariableId) -> impl Iterator<Item = (OpId, &'p Place, OpId)> {
        self.ir.accesses(variable).iter().filter_map(move |&op| match self.kind(op) {
            OpKind::Store(place, value) => Some((op, place, *value)),
            _ => None,
        })
    }

    pub fn is_reassigned(self, variable: VariableId) -> bool {
        self.accesses(variable)
            .any(|op| matches!(self.kind(op), OpKind::Store(place, _) if place.steps.is_empty()))
    }

    /// What it is declared with, if nothing else is ever stored in it or in a part of it.
    pub fn only_value(self, variable: VariableId) -> Option<OpId> {
        self.initial(variable).filter(|_| self.stores(variable).count() == 1)
    }

    /// The operation that first gave the value of `op`, behind the variables that only pass it on.
    pub fn resolved(self, mut op: OpId) -> OpId {
        while let Some(variable) = self.loaded_variable(op)
            && let Some(value) = self.initial(variable)
            && !self.is_reassigned(variable)
            && !self.is_exposed(variable)
        {
            op = value;
        }
        op
    }

    /// Whether it only ever holds what this function has made.
    pub fn is_made_here(self, variable: VariableId) -> bool {
        self.initial(variable).is_some()
            && self
                .stores(variable)
                .all(|(_, place, value)| !place.steps.is_empty() || self.made(value).is_some())
    }

    /// Whether any call may change it, as its address is taken or a closure assigns to it.
    pub fn is_exposed(self, variable: VariableId) -> bool {
        // The type of a message's field may be unknown, but a field that has parts is a pointer or a list.
        let source: Option<&Step> = self.initial(variable).and_then(|value| self.place(value)?.steps.last());
        let holds_its_parts: bool = !matches!(self.ir[variable].ty, GoType::Pointer(_) | GoType::Map(..))
            && !matches!(source, Some(Step::Field(field, _)) if field.is_in_message());
        // A method whose declaration is not at hand may take the address of its receiver.
        let is_unread_method = |call: OpId, receiver: OpId| {
            self.receiver(call) == Some(receiver)
                && self.call(call).is_some_and(|call| matches!(call.target, Target::External))
        };
        self.accesses(variable).any(|op| match self.kind(op) {
            OpKind::Address { of, .. } => holds_its_parts || of.steps.is_empty(),
            OpKind::Store(place, _) => {
                self.ir.routine_of(op) != self.ir[variable].routine
                    && (holds_its_parts || place.steps.is_empty())
            }
            _ => {
                holds_its_parts && self.users(op).any(|call| is_unread_method(call, op)) && !self.is_flat(op)
            }
        })
    }

    /// Where the value of `start` ends up, each with the operand that holds it. It is followed through the
    /// literals, lists and variables of its own function or closure. To reach into one of those is an end too.
    pub fn destinations(self, start: OpId) -> Vec<(OpId, OpId)> {
        self.destinations_of(self.users(start).map(|user| (user, start)).collect())
    }

    /// The same for the value of a parameter.
    pub fn destinations_from(self, variable: VariableId) -> Vec<(OpId, OpId)> {
        self.destinations_of(self.accesses(variable).map(|access| (access, access)).collect())
    }

    fn destinations_of(self, mut pending: Vec<(OpId, OpId)>) -> Vec<(OpId, OpId)> {
        let (mut ends, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((op, operand)) = pending.pop() {
            let holder: OpId = match self.kind(op) {
                _ if !seen.insert((op, operand)) => continue,
                OpKind::Store(_, value) if let Some(literal) = self.literal_of(op) => {
                    if *value != operand {
                        continue;
                    }
                    literal
                }
                OpKind::Store(Place { root: Root::Variable(variable), steps }, value)
                    if *value == operand
                        && self.ir[*variable].routine == self.ir.routine_of(op)
                        && (steps.is_empty() || self.is_made_here(*variable)) =>
                {
                    pending.extend(self.accesses(*variable).map(|access| (access, access)));
                    continue;
                }
                OpKind::Store(place, _) if op == operand && place.steps.is_empty() => continue,
                OpKind::Load(place) | OpKind::Address { of: place, .. }
                    if place.fields().next().is_none() =>
                {
                    op
                }
                OpKind::Convert(_) | OpKind::Result(..) => op,
                OpKind::Call(_) if self.calls_builtin(op, "append") => op,
                _ => {
                    ends.push((op, operand));
                    continue;
                }
            };
            pending.extend(self.users(holder).map(|user| (user, holder)));
        }
        ends
    }
}
