//! Tests of whether a value is set, and the ways out of a function that they choose.

use super::code::Code;
use crate::golang::ir::library::Fact;
use crate::golang::ir::{Constant, OpId, OpKind, VariableId};
use crate::golang::syntax::Operator;
use crate::golang::typed::{Basic, GoType};

/// `x != nil`, `x == 0`, `len(x) > 0` or `m.HasX()`.
#[derive(Clone, Copy)]
pub struct Test {
    pub op: OpId,
    pub subject: OpId,
    /// What it gives if the subject is not set.
    pub if_unset: bool,
    /// It gives the opposite for every other value, which `n > 0` does not for a negative one.
    is_exact: bool,
}

impl Test {
    fn of_truth(op: OpId, subject: OpId) -> Self {
        Self { op, subject, if_unset: false, is_exact: true }
    }
}

impl Code<'_> {
    pub fn test(self, op: OpId) -> Option<Test> {
        let (operands, operator): (&[OpId], Operator) = match self.kind(op) {
            OpKind::Presence(subject) => return Some(Test::of_truth(op, *subject)),
            OpKind::Compute { operands, operators } => (operands, *operators.first()?),
            _ => return None,
        };
        let &[left, right] = operands else { return None };
        let is_length: bool = self.calls_builtin(left, "len");
        let symbol: &str = self.ir.text(&(self.span(left).end..self.span(right).start)).trim();
        let is_exact: bool = match operator {
            Operator::Equal | Operator::NotEqual => true,
            Operator::Order if symbol == ">" => {
                is_length
                    || matches!(self.underlying(left), GoType::Basic(Basic::Integer { is_signed: false, .. }))
            }
            _ => return None,
        };
        let subject: OpId = if is_length { *self.call(left)?.arguments.first()? } else { left };
        self.is_zero(right).then_some(Test { op, subject, if_unset: operator == Operator::Equal, is_exact })
    }

    /// The test that has the value of `op` as its subject. A bool that a branch hangs on is its own.
    pub fn test_of(self, op: OpId) -> Option<Test> {
        let users = self.users(op).flat_map(|user| std::iter::once(user).chain(self.users(user)));
        let is_condition: bool = matches!(self.underlying(op), GoType::Basic(Basic::Bool))
            && self.ir[self.ir[op].block].branch.is_some_and(|branch| branch.condition == op);
        users
            .filter_map(|user| self.test(user))
            .find(|test| test.subject == op)
            .or(is_condition.then_some(Test::of_truth(op, op)))
    }

    /// What `condition` gives, where `is_set` knows that of the subjects of some tests. A bool, or the list of
    /// a `range`, is true if it is set.
    pub fn outcome(self, condition: OpId, is_set: &dyn Fn(Test) -> Option<bool>) -> Option<bool> {
        let op: OpId = self.resolved(condition);
        match self.kind(op) {
            OpKind::Compute { operands, operators } if operators[..] == [Operator::Not] => {
                self.outcome(*operands.first()?, is_set).map(|outcome| !outcome)
            }
            OpKind::Compute { operands, operators }
                if let Some(&operator @ (Operator::And | Operator::Or)) = operators.first() =>
            {
                let deciding: bool = operator == Operator::Or;
                let outcomes: Vec<Option<bool>> =
                    operands.iter().map(|it| self.outcome(*it, is_set)).collect();
                if outcomes.contains(&Some(deciding)) {
                    Some(deciding)
                } else {
                    (!outcomes.contains(&None)).then_some(!deciding)
                }
            }
            _ => {
                let test: Test = self.test(op).unwrap_or(Test::of_truth(condition, condition));
                let is_set: bool = is_set(test)?;
                if is_set { test.is_exact.then_some(!test.if_unset) } else { Some(test.if_unset) }
            }
        }
    }

    /// Whether `op` returns an error, panics or exits.
    pub fn is_failure(self, op: OpId) -> bool {
        let OpKind::Return(values) = self.kind(op) else { return self.has_fact(op, Fact::Exits) };
        // Neither a bare `return` nor `return f()` shows what the error is.
        let is_error = |last: &OpId| {
            !matches!(self.kind(*last), OpKind::Constant(Constant::Nil) | OpKind::Result(..))
                && self.span(*last) != self.span(op)
        };
        self.ir[self.ir.routine_of(op)].can_fail && values.last().is_some_and(is_error)
    }

    /// What a library gives has no type. It is an error if it is compared with nil, and also comes last of
    /// several results, is printed, is asked for its `Error` or is returned as one.
    pub fn is_error(self, variable: VariableId) -> bool {
        let ty: &GoType = &self.ir[variable].ty;
        if !ty.is_unknown() {
            return matches!(self.model.program.underlying(ty), GoType::Basic(Basic::Error));
        }
        let is_last_result = |value: OpId| {
            matches!(self.kind(value), OpKind::Result(call, position)
                if self.call(*call).is_some_and(|call| call.result_count == position + 1))
        };
        let is_reported = |user: OpId| {
            self.has_fact(user, Fact::Prints)
                || self.called_name(user) == Some("Error")
                || self.is_failure(user)
        };
        self.accesses(variable).any(|op| self.test_of(op).is_some())
            && (self.stores(variable).any(|(.., value)| is_last_result(value))
                || self.destinations_from(variable).iter().any(|(user, _)| is_reported(*user)))
    }
}
