//! What the variables on a value's way are given.

use super::Reader;
use crate::base::source::Span;
use crate::golang::ir::{Make, OpId, OpKind, Step, VariableId};

/// A value that a member, a variable or an element of either is given.
#[derive(Clone)]
pub(super) struct Assignment {
    pub place: Span,
    pub value: OpId,
    /// An error comes with the value.
    pub is_fallible: bool,
}

impl Reader<'_, '_> {
    /// All that `variable` is given, but for what only starts it off. `None` if it changes in another way.
    pub(super) fn assignments(&self, variable: VariableId) -> Option<Vec<Assignment>> {
        let code = self.body.code;
        code.initial(variable)?;
        let mut all: Vec<Assignment> = Vec::new();
        for (op, target, stored) in code.stores(variable) {
            match target.steps[..] {
                [] => {}
                [Step::Element { index: Some(index), .. }] if self.is_position(index) => {}
                _ => return None,
            }
            let (value, is_fallible): (OpId, bool) = match *code.kind(stored) {
                OpKind::Result(call, 0) if self.gives_error(call) => (call, true),
                // Of `v, ok := f()`, `v, ok := m[k]` or `v += x`, no one expression tells it all.
                _ if code.ir.op_at(code.span(stored)) != Some(stored) => return None,
                _ if code.users(stored).any(|user| matches!(code.kind(user), OpKind::Presence(_))) => {
                    return None;
                }
                _ => (stored, false),
            };
            all.push(Assignment { place: code.span(op).clone(), value, is_fallible });
        }
        Some(self.without_blanks(all))
    }

    /// What the `range` that declares `variable` goes over.
    pub(super) fn ranged(&self, variable: VariableId) -> Option<OpId> {
        let local = self.body.locals.declared_at(&self.body.code.ir[variable].declaration)?;
        self.body.op(local.ranges_over()?)
    }

    /// Whether `index` is the position, or the key, of an element of the value that is copied.
    fn is_position(&self, index: OpId) -> bool {
        let key: OpId = self.cast_value(index).unwrap_or(index);
        let list: Option<OpId> =
            self.body.code.loaded_variable(key).and_then(|variable| self.ranged(variable));
        list.map_or_else(
            || self.is_traced_unchanged(),
            |list| self.reads_source(self.body.code.resolved(list)),
        )
    }

    /// Whether `call` has two results, and the second goes into an error variable.
    fn gives_error(&self, call: OpId) -> bool {
        let code = self.body.code;
        let [_, second] = code.ir.users(call)[..] else { return false };
        code.users(second)
            .filter_map(|store| code.place(store)?.variable())
            .any(|variable| code.is_error(variable))
    }

    pub(super) fn without_blanks(&self, mut all: Vec<Assignment>) -> Vec<Assignment> {
        let code = self.body.code;
        all.retain(|it| {
            !code.is_zero(it.value) && !matches!(code.kind(it.value), OpKind::Make(Make::Allocation))
        });
        all
    }
}
