//! What a condition says about the code under it, and the constant factors that scale a duration.

use super::frame::{Frame, Guards};
use super::value::Value;
use crate::drift::transfer::Role;
use crate::golang::ir::{Constant, Guard, GuardId, OpId, OpKind, Place, Root};
use crate::golang::syntax::Operator;
use crate::golang::typed::GoType;

/// A constant is taken to be chosen by this many of the conditions around it.
const MOST_GUARDS: usize = 4;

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
    /// `innermost` and those around it.
    pub fn guards_from(&mut self, innermost: Option<GuardId>) -> Guards<'p> {
        let chain = std::iter::successors(innermost, |id| self.body.guard(*id).1);
        let new: Vec<GuardId> = chain.take_while(|id| !self.known_guards.contains_key(id)).collect();
        let known = |frame: &Self, id: Option<GuardId>| {
            id.and_then(|id| frame.known_guards.get(&id)).cloned().unwrap_or_default()
        };
        for id in new.into_iter().rev() {
            let (guard, outer) = self.body.guard(id);
            let (mut guards, tested): (Guards<'p>, Value<'p>) = (known(self, outer), self.tested_by(guard));
            guards.is_in_else |= matches!(guard, Guard::Else(_));
            if !tested.is_constant() {
                guards.tested.insert(0, tested);
                guards.tested.truncate(MOST_GUARDS);
            }
            self.known_guards.insert(id, guards);
        }
        known(self, innermost)
    }

    fn tested_by(&mut self, guard: &Guard) -> Value<'p> {
        match guard {
            Guard::Then(condition) | Guard::Else(condition) => self.condition(*condition),
            Guard::Unless(tested) | Guard::ForEach(tested) => self.value(*tested).weakened(Role::Tested),
            Guard::Case { subject, values } => {
                let mut all: Value<'p> = self.conditions(values);
                subject.iter().for_each(|subject| all.merge(&self.value(*subject).weakened(Role::Chooses)));
                all
            }
        }
    }

    /// What `condition` looks at, and whether that picks a case or only tests for presence.
    fn condition(&mut self, condition: OpId) -> Value<'p> {
        let OpKind::Compute { operands, operators } = &self.body[condition].kind else {
            return self.value(condition).weakened(Role::Chooses);
        };
        let is_empty = |id: &OpId| {
            let kind: &OpKind = &self.body[*id].kind;
            kind.is_zero() && !matches!(kind, OpKind::Constant(Constant::Bool(_)))
        };
        match operators.first() {
            Some(Operator::Not | Operator::And | Operator::Or) => self.conditions(operands),
            Some(Operator::Order) => self.value(condition).weakened(Role::Tested),
            _ if operands.iter().any(is_empty) => self.value(condition).weakened(Role::Tested),
            _ => self.value(condition).weakened(Role::Chooses),
        }
    }

    fn conditions(&mut self, conditions: &[OpId]) -> Value<'p> {
        let mut all = Value::default();
        for condition in conditions {
            all.merge(&self.condition(*condition));
            all = self.heap.bounded(all);
        }
        all
    }

    /// After `if x.member == nil { return value }`, what is stored into `value` depends on that member.
    pub fn note_early_return(&mut self, returned: &[OpId]) {
        let body = self.body;
        let Some((Guard::Then(condition), _)) = body[self.block].guard.map(|id| body.guard(id)) else {
            return;
        };
        let OpKind::Compute { operands, operators } = &body[*condition].kind else { return };
        let ([tested, nil], [Operator::Equal], [value, others @ ..]) =
            (&operands[..], &operators[..], returned)
        else {
            return;
        };
        let is_success: bool = others.iter().all(|other| body[*other].kind.is_zero());
        let is_variable: bool =
            matches!(&body[*value].kind, OpKind::Load(place) if place.variable().is_some());
        if is_success
            && is_variable
            && matches!(body[*nil].kind, OpKind::Constant(Constant::Nil))
            && let Some(absent) = self.value(*tested).places().next()
        {
            self.returned_early.extend(self.value(*value).places().map(|place| (place, absent)));
        }
    }

    /// The value of a number or a unit of time, perhaps cast.
    fn number(&self, id: OpId) -> Option<f64> {
        match &self.body[id].kind {
            OpKind::Constant(Constant::Number(number)) => Some(*number),
            OpKind::Load(Place { root: Root::Global(name), .. }) if &*name.package == "time" => {
                unit(&name.name)
            }
            OpKind::Convert(inner) => self.number(*inner),
            _ => None,
        }
    }

    /// A product or a quotient with a constant keeps the factor.
    pub fn compute(&mut self, operands: &[OpId], operators: &[Operator]) -> Value<'p> {
        let Some((&first, rest @ [_, ..])) = operands.split_first() else {
            return operands
                .first()
                .map(|only| self.value(*only).weakened(Role::Derived))
                .unwrap_or_default();
        };
        let (mut result, mut left_number): (Value<'p>, Option<f64>) = (self.value(first), self.number(first));
        for (operator, &right) in operators.iter().zip(rest) {
            let (left_factor, right_factor) = match (operator, left_number.take()) {
                (Operator::Star, left_number) => (self.number(right), left_number),
                (Operator::Slash, _) => (self.number(right).map(f64::recip), None),
                _ => (None, None),
            };
            result = result.scaled(left_factor);
            result.merge(&self.value(right).scaled(right_factor));
            result = self.heap.bounded(result);
        }
        result
    }
}
