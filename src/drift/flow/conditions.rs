//! What a condition says about the code under it, and the constant factors that scale a duration.

use super::frame::Frame;
use super::value::Value;
use crate::drift::transfer::Role;
use crate::golang::syntax::{Expr, ExprKind, Operator};
use crate::golang::typed::GoType;

/// The units of the package `time`, in nanoseconds.
const UNITS: [(&str, f64); 6] = [
    ("Nanosecond", 1.0),
    ("Microsecond", 1e3),
    ("Millisecond", 1e6),
    ("Second", 1e9),
    ("Minute", 60e9),
    ("Hour", 3600e9),
];

/// The factor by which a method of `time.Duration`, such as `Seconds`, scales its receiver.
pub(super) fn scale_of_method(name: &str) -> Option<f64> {
    Some(1.0 / unit(name.strip_suffix('s')?)?)
}

fn unit(name: &str) -> Option<f64> {
    UNITS.iter().find(|(unit, _)| *unit == name).map(|(_, nanoseconds)| *nanoseconds)
}

pub(super) fn is_duration(ty: &GoType) -> bool {
    ty.name().is_some_and(|name| name.is("time", "Duration"))
}

impl<'p> Frame<'_, 'p> {
    /// What `condition` looks at, and whether that picks a case or only tests for presence.
    pub fn condition(&mut self, condition: &'p Expr) -> Value<'p> {
        let condition = condition.bare();
        let (first, rest) = match &condition.kind {
            ExprKind::Unary { operator: Operator::Not, operand } => {
                return self.deeper(|frame| frame.condition(operand));
            }
            ExprKind::Binary { first, rest } => (&**first, rest),
            _ => return self.value(condition).weakened(Role::Chooses),
        };
        let mut operands = std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand));
        match rest.first() {
            Some((Operator::And | Operator::Or, _)) => {
                let mut all = Value::default();
                for operand in operands {
                    all.merge(&self.deeper(|frame| frame.condition(operand)));
                    all = self.heap.bounded(all);
                }
                all
            }
            Some((Operator::Order, _)) => self.value(condition).weakened(Role::Tested),
            _ if operands.any(|operand| self.is_zero(operand)) => {
                self.value(condition).weakened(Role::Tested)
            }
            _ => self.value(condition).weakened(Role::Chooses),
        }
    }

    fn is_zero(&self, expr: &Expr) -> bool {
        matches!(self.text(&expr.span), "nil" | "0" | "\"\"")
    }

    /// After `if x.member == nil { return value }`, what is stored into `value` depends on that member.
    pub fn note_early_return(&mut self, condition: &'p Expr, returned: &'p [Expr]) {
        let ExprKind::Binary { first, rest } = &condition.bare().kind else { return };
        let ([(Operator::Equal, zero)], [value, others @ ..]) = (rest.as_slice(), returned) else { return };
        let is_success = others.iter().all(|other| self.is_zero(other));
        let (Some(variable), true) = (self.local(value), is_success && self.text(&zero.span) == "nil") else {
            return;
        };
        let Some(absent) = self.value(first).places().next() else { return };
        for place in self.variable(variable.start).places() {
            self.returned_early.insert(place, absent);
        }
    }

    /// The value of a number or a unit of time, perhaps cast.
    pub fn number(&self, expr: &Expr) -> Option<f64> {
        match &expr.bare().kind {
            ExprKind::Literal => self.text(&expr.bare().span).replace('_', "").parse().ok(),
            ExprKind::Selector { name, .. } if self.typing.selection(expr.bare()).is_none() => {
                unit(self.text(name)).filter(|_| is_duration(self.typing.type_of(expr)))
            }
            ExprKind::Call { callee, arguments, .. } if self.is_cast(callee) => {
                self.number(arguments.first()?)
            }
            _ => None,
        }
    }

    /// `left operator right`, where `left_number` is the value of `left` if that is a known constant.
    pub fn operation(
        &mut self,
        left: Value<'p>,
        left_number: Option<f64>,
        operator: Operator,
        right: &'p Expr,
    ) -> Value<'p> {
        let right_number = self.number(right);
        let (left_factor, right_factor) = match operator {
            Operator::Star => (right_number, left_number),
            Operator::Slash => (right_number.map(f64::recip), None),
            _ => (None, None),
        };
        let mut result = left.scaled(left_factor);
        result.merge(&self.value(right).scaled(right_factor));
        self.heap.bounded(result)
    }
}
