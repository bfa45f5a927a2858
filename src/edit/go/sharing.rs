//! Follows a pointer, a list or a map through variables, structs, calls and returns, to see whether anything
//! changes what it refers to. Code that cannot be followed counts as a change.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::code::Code;
use super::effects::Inputs;
use super::origins::{Lead, Origin, Origins};
use super::period::{End, Period, Snapshot, When};
use super::route::{Part, Route, parts};
use crate::base::source::Location;
use crate::golang::ir::library::{Effect, Fact};
use crate::golang::ir::{Call, Index, OpId, OpKind, Place, Root, RoutineId, Target, VariableId};
use crate::golang::typed::{Basic, GoType, UnitId};

/// `Err` holds the place that may change the object.
type Outcome = Result<(), Location>;

#[derive(Clone, Copy)]
pub struct Sharing<'s, 'p> {
    pub index: &'s dyn Fn() -> &'p Index<'p>,
    /// Whether a call is known to change none of its arguments, beyond what any Go shows.
    pub only_reads: &'s dyn Fn(Code<'p>, OpId) -> bool,
}

impl<'p> Sharing<'_, 'p> {
    /// A place that may change an object by way of `load`, whose first `step_count` steps lead to that.
    pub fn change_through(self, code: Code<'p>, load: OpId, step_count: usize) -> Option<Location> {
        let route = Route::default().behind(parts(code.place(load)?.steps.get(..step_count)?));
        let mut search = Search::new(self, None, false);
        search.push(Visit::Access, code, load, route, When::During);
        search.run().err()
    }

    /// A place that may change the value of `snapshot` while that is in use, by way of anything that it comes from.
    pub fn change_behind(self, code: Code<'p>, snapshot: Snapshot) -> Option<Location> {
        let start = Lead { op: snapshot.value, route: Route::default(), may_be_copy: false };
        let mut pending: Vec<(Code<'p>, Snapshot, Lead<'p>)> = vec![(code, snapshot, start)];
        let (mut origins, mut seen): (Origins<'p>, FxHashSet<(UnitId, Lead<'p>)>) = Default::default();
        while let Some((code, snapshot, lead)) = pending.pop() {
            if !seen.insert((code.ir.id, lead.clone())) {
                continue;
            }
            for origin in origins.of(code, vec![lead]) {
                if let Err(change) = self.check(code, &snapshot, origin, &mut pending) {
                    return Some(change);
                }
            }
        }
        None
    }

    /// Follows one variable forward. A parameter also adds what each caller passes to `pending`.
    fn check(
        self,
        code: Code<'p>,
        snapshot: &Snapshot,
        Origin { place, lead }: Origin<'p>,
        pending: &mut Vec<(Code<'p>, Snapshot, Lead<'p>)>,
    ) -> Outcome {
        let may_outlive: bool = matches!(snapshot.end, End::Never);
        let Root::Variable(variable) = place.root else {
            // Any function may change a package's variable.
            let is_safe = !may_outlive
                && code.leave_alone(Period::new(code, snapshot, None).during, &Inputs::of(place));
            return if is_safe || lead.may_be_copy { Ok(()) } else { Err(code.at(lead.op)) };
        };
        let period = Period::new(code, snapshot, Some(variable));
        let mut search = Search::new(self, Some(&period), lead.may_be_copy);
        search.skipped = code.ir.ops_within(code.span(snapshot.value));
        search.push_variable(code, variable, &lead.route, When::During);
        search.run()?;
        if !may_outlive || lead.may_be_copy || code.parameter_position(variable).is_none() {
            return Ok(());
        }
        let calls = self.calls_of(code).filter(|_| code.ir[variable].routine == RoutineId::FUNCTION);
        for (caller, op, call) in calls.ok_or_else(|| code.ir.at(&code.ir[variable].declaration))? {
            // Further out, the copy is followed only where it is returned.
            let is_returned: bool =
                caller.destinations(op).iter().any(|(end, _)| matches!(caller.kind(*end), OpKind::Return(_)));
            for argument in lead.to_arguments(call, code, variable) {
                let end: End = if is_returned { End::Never } else { End::Return };
                pending.push((caller, Snapshot { value: argument.op, start: op, end }, argument));
            }
        }
        Ok(())
    }

    /// `None` if they cannot all be told, as when the function is handed on as a value.
    fn calls_of(self, code: Code<'p>) -> Option<Vec<(Code<'p>, OpId, &'p Call)>> {
        let sites = (self.index)().callers(code.model.program.function(code.ir.id)?);
        let callers = sites.iter().map(|(unit, op)| (code.model.code(*unit), *op));
        callers.map(|(caller, op)| Some((caller, op, caller.call(op)?))).collect()
    }
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
enum Visit {
    /// The route starts at the operation's value.
    Value,
    /// The route starts at the root of the operation's place.
    Access,
}

/// An operation that has to do with the object.
struct Stop<'p> {
    visit: Visit,
    code: Code<'p>,
    op: OpId,
    route: Route<'p>,
    /// When its function was called. The period's own function has an answer for each operation.
    called: When,
}

struct Search<'s, 'p> {
    sharing: Sharing<'s, 'p>,
    /// With none, a change counts at any time.
    period: Option<&'s Period<'p>>,
    /// The operations of the period's function that give the value to its copy.
    skipped: Vec<OpId>,
    /// Then only an assignment counts.
    may_be_copy: bool,
    pending: VecDeque<Stop<'p>>,
    seen: FxHashSet<(Visit, UnitId, OpId, Route<'p>, When)>,
}

impl<'s, 'p> Search<'s, 'p> {
    fn new(sharing: Sharing<'s, 'p>, period: Option<&'s Period<'p>>, may_be_copy: bool) -> Self {
        let (skipped, pending, seen) = Default::default();
        Self { sharing, period, skipped, may_be_copy, pending, seen }
    }

    fn run(mut self) -> Outcome {
        while let Some(stop) = self.pending.pop_front() {
            match stop.visit {
                Visit::Access => self.access(&stop)?,
                Visit::Value => stop.code.users(stop.op).try_for_each(|user| self.user(&stop, user))?,
            }
        }
        Ok(())
    }

    fn push(&mut self, visit: Visit, code: Code<'p>, op: OpId, route: Route<'p>, called: When) {
        // An error is taken to hold no reference to what failed.
        let holds_nothing = || code.is_flat(op) || matches!(code.ir[op].ty, GoType::Basic(Basic::Error));
        let is_needless: bool = match visit {
            Visit::Value => holds_nothing(),
            Visit::Access => self.period_of(code).is_some() && self.skipped.contains(&op),
        };
        if !is_needless && self.seen.insert((visit, code.ir.id, op, route.clone(), called)) {
            self.pending.push_back(Stop { visit, code, op, route, called });
        }
    }

    fn push_variable(&mut self, code: Code<'p>, variable: VariableId, route: &Route<'p>, called: When) {
        code.accesses(variable).for_each(|op| self.push(Visit::Access, code, op, route.clone(), called));
    }

    fn period_of(&self, code: Code<'p>) -> Option<&'s Period<'p>> {
        self.period.filter(|period| period.code.ir.id == code.ir.id)
    }

    fn when(&self, from: &Stop<'p>, op: OpId) -> When {
        self.period_of(from.code).map_or(from.called, |period| period.when(op))
    }

    fn mutates(&self, from: &Stop<'p>, op: OpId) -> Outcome {
        if self.when(from, op) == When::During { Err(from.code.at(op)) } else { Ok(()) }
    }

    /// Unknown code gets the object. That may change it, and is trusted not to keep it for later.
    fn lends(&self, from: &Stop<'p>, op: OpId) -> Outcome {
        if self.may_be_copy { Ok(()) } else { self.mutates(from, op) }
    }

    /// The object is put where any later code can find it.
    fn escapes(&self, from: &Stop<'p>, op: OpId) -> Outcome {
        if self.may_be_copy || self.when(from, op) == When::After { Ok(()) } else { Err(from.code.at(op)) }
    }

    fn access(&mut self, stop @ &Stop { code, op, called, .. }: &Stop<'p>) -> Outcome {
        let Some(place) = code.place(op) else { return Ok(()) };
        let Some((route, enters)) = stop.route.after(&place.steps, code) else { return Ok(()) };
        if !matches!(code.kind(op), OpKind::Store(..)) {
            self.push(Visit::Value, code, op, route, called);
            return Ok(());
        }
        // After `p := &x`, a store to `x` changes the object, and one to `p` does not.
        let is_first_holder =
            || self.period_of(code).is_some_and(|period| period.variable == place.variable());
        let overwrites: bool = route.is_addressed && (!place.steps.is_empty() || is_first_holder());
        if (enters || overwrites) && code.literal_of(op).is_none() { self.mutates(stop, op) } else { Ok(()) }
    }

    /// `user` has the value of `from` as an operand.
    fn user(&mut self, from @ &Stop { code, op: value, called, .. }: &Stop<'p>, user: OpId) -> Outcome {
        let route: Route<'p> = from.route.clone();
        match code.kind(user) {
            kind if kind.place().is_some_and(|place| place.root == Root::Value(value)) => {
                self.push(Visit::Access, code, user, route, called);
            }
            OpKind::Store(place, stored) if *stored == value => return self.store(from, user, place),
            OpKind::Convert(_) | OpKind::Result(..) => self.push(Visit::Value, code, user, route, called),
            OpKind::Call(call) => {
                let mut positions = (0..call.arguments.len()).filter(|it| call.arguments[*it] == value);
                return positions.try_for_each(|position| self.argument(from, user, call, position));
            }
            OpKind::Return(values) => {
                let mut positions = (0..values.len()).filter(|it| values[*it] == value);
                return positions.try_for_each(|position| self.result(from, user, position));
            }
            // A copy of the object would be another pointer.
            OpKind::Compute { .. } if route.is_empty() && !route.is_inside && code.test(user).is_none() => {
                return self.lends(from, user);
            }
            // The key of a map, or the receiver of a method that is handed on.
            OpKind::Store(..) | OpKind::Function { .. } if !route.is_inside => {
                return self.escapes(from, user);
            }
            _ => {}
        }
        Ok(())
    }

    fn store(&mut self, from @ &Stop { code, called, .. }: &Stop<'p>, op: OpId, place: &'p Place) -> Outcome {
        // `copy` stores the elements of its operand.
        let is_copy: bool = place.steps.last().is_some_and(|last| last.is_any_element());
        let value: Route<'p> = if is_copy { from.route.in_element() } else { from.route.clone() };
        let route: Route<'p> = value.behind(parts(&place.steps));
        match place.root {
            _ if code.is_flat_library_field(place) => {}
            _ if let Some(literal) = code.literal_of(op) => {
                self.push(Visit::Value, code, literal, from.route.behind(parts(&place.steps)), called);
            }
            Root::Variable(variable) if !code.uses_channel(op) => {
                if !(code.is_held_directly(place) || code.is_made_here(variable) || code.is_result(variable))
                {
                    self.escapes(from, op)?;
                }
                self.push_variable(code, variable, &route, called);
            }
            _ => return self.escapes(from, op),
        }
        Ok(())
    }

    fn argument(&mut self, from: &Stop<'p>, op: OpId, call: &'p Call, position: usize) -> Outcome {
        let (&Stop { code, called, ref route, .. }, when) = (from, self.when(from, op));
        if code.calls_builtin(op, "append") {
            let is_element: bool = position > 0 && !call.is_spread;
            self.push(Visit::Value, code, op, route.behind(is_element.then_some(Part::Element)), called);
        } else if let Target::Builtin(_) = call.target {
            let empties: bool = code.calls_builtin(op, "clear") || code.calls_builtin(op, "delete");
            if empties && position == 0 && route.is_empty() {
                return self.mutates(from, op);
            }
        } else if when == When::After || (self.sharing.only_reads)(code, op) {
            return Ok(());
        } else if let Some(callee) = code.callee(op) {
            if let Some((parameter, part)) = callee.parameter_for(call, position) {
                self.push_variable(callee, parameter, &route.behind(part), when);
            }
        } else if code.has_fact(op, Fact::Shares) {
            self.push(Visit::Value, code, op, route.clone(), called);
        } else if code.effect(op) == Effect::Any {
            return self.lends(from, op);
        }
        Ok(())
    }

    /// The value goes to every caller, whichever one it came from.
    fn result(&mut self, from: &Stop<'p>, op: OpId, position: usize) -> Outcome {
        let (code, when): (Code<'p>, When) = (from.code, self.when(from, op));
        if when == When::After {
            return Ok(());
        }
        let is_in_closure: bool = code.ir.routine_of(op) != RoutineId::FUNCTION;
        let calls = if is_in_closure { None } else { self.sharing.calls_of(code) };
        let Some(calls) = calls else { return self.escapes(from, op) };
        for (caller, site, call) in calls {
            let is_own =
                |user: &OpId| matches!(caller.kind(*user), OpKind::Result(_, own) if *own == position);
            let result: Option<OpId> =
                if call.result_count > 1 { caller.users(site).find(is_own) } else { Some(site) };
            result.into_iter().for_each(|op| self.push(Visit::Value, caller, op, from.route.clone(), when));
        }
        Ok(())
    }
}
