//! Does in a caller what a summary says that its function does.

use std::rc::Rc;

use super::frame::Frame;
use super::heap::{PlaceKind, Purpose, Root, Store};
use super::summary::{Argument, Call, Effect, Summary, capture_step};
use super::value::{Part, PlaceId, Value};
use crate::drift::transfer::Role;
use crate::golang::ir::Op;

/// Functions that are handed to functions that are handed to functions are followed this far.
const DEEPEST_REPLAY: usize = 2;
/// How many calls of a parameter, or of its field, a function leaves for its callers to resolve.
const MOST_DEFERRED: usize = 16;

/// A conversion's effect looks up a member or two. One on a tree or a graph, whose nodes all stand for each
/// other, looks up hundreds, and converts nothing.
const LOOKUPS_PER_EFFECT: usize = 8;

/// What the places of a summary are in the caller.
struct Substitution<'s, 'p> {
    summary: &'s Summary<'p>,
    closure: Option<PlaceId>,
    arguments: &'s [Argument<'p>],
    known: Vec<Option<Value<'p>>>,
}

impl<'p> Frame<'_, 'p> {
    /// Returns the results, or `None` where it gives up. `closure` is the place whose members are the captured variables.
    pub fn replay(
        &mut self,
        summary: &Summary<'p>,
        closure: Option<PlaceId>,
        arguments: &[Argument<'p>],
        call: &'p Op,
    ) -> Option<Vec<Value<'p>>> {
        let mut places =
            Substitution { summary, closure, arguments, known: vec![None; summary.places.len()] };
        let limit: usize = self.heap.lookups + LOOKUPS_PER_EFFECT * (summary.effects.len() + 8);
        for effect in &summary.effects {
            if self.heap.lookups > limit {
                return None;
            }
            match effect {
                Effect::Store(place, store) => {
                    let value = self.substitute(&mut places, &store.value);
                    let value = self.guarded(value);
                    for target in self.substitute_place(&mut places, *place, Purpose::Write).places() {
                        let store =
                            Store { value: value.clone(), call: Some(call), needs: None, ..store.clone() };
                        self.heap.store(target, store);
                    }
                }
                Effect::Inputs(place, inputs) => {
                    let inputs = self.substitute(&mut places, inputs);
                    for target in self.substitute_place(&mut places, *place, Purpose::Write).places() {
                        self.heap.add_inputs(target, &inputs);
                    }
                }
                Effect::Call(deferred) => self.replay_call(&mut places, deferred, call),
            }
        }
        Some(summary.results.iter().map(|result| self.substitute(&mut places, result)).collect())
    }

    fn replay_call(&mut self, places: &mut Substitution<'_, 'p>, deferred: &Call<'p>, call: &'p Op) {
        let callee = self.substitute(places, &deferred.callee);
        let argument = |argument: &Argument<'p>| Argument {
            value: self.substitute(places, &argument.value),
            ..*argument
        };
        let arguments = deferred.arguments.iter().map(argument).collect();
        let results = self.call_value(
            Call { callee, arguments, results: Vec::new(), order: 0 },
            call,
            deferred.results.len(),
        );
        for (place, result) in deferred.results.iter().zip(results) {
            places.known[place.0] = Some(result);
        }
    }

    /// Calls each function that `call.callee` may be. One that comes from the caller is left to the caller.
    pub fn call_value(&mut self, mut call: Call<'p>, op: &'p Op, count: usize) -> Vec<Value<'p>> {
        let mut results: Vec<Value<'p>> = vec![Value::default(); count];
        let (mut is_from_caller, mut is_unknown) = (false, call.callee.is_constant() && self.replays == 0);
        self.replays += 1;
        for part in self.heap.opened(&call.callee, Purpose::Read) {
            let is_near = self.heap.lineage(part.place).count() <= 2 && self.deferred.len() < MOST_DEFERRED;
            let returned = match self.heap.root(part.place).clone() {
                _ if part.role == Role::Tested => continue,
                Root::Made | Root::Cell => continue,
                Root::Closure(index) if self.replays <= DEEPEST_REPLAY && part.is_same() => {
                    let summary = Rc::clone(&self.tracer.closures[index]);
                    let returned = self.replay(&summary, Some(part.place), &call.arguments, op);
                    is_unknown |= returned.is_none();
                    returned.unwrap_or_default()
                }
                Root::Function(function) if self.replays <= DEEPEST_REPLAY => {
                    self.follow(function, op, call.arguments.clone(), count)
                }
                Root::Parameter(_) | Root::Captured(_) if is_near && part.is_same() => {
                    is_from_caller = true;
                    continue;
                }
                _ => {
                    is_unknown = true;
                    continue;
                }
            };
            self.merge_results(&mut results, &returned);
        }
        self.replays -= 1;

        if is_unknown || is_from_caller {
            let callers: Value<'p> = self
                .heap
                .opened(&call.callee, Purpose::Read)
                .into_iter()
                .filter(|part| self.heap.is_rooted_in_parameter(part.place))
                .collect();
            let mut arguments = call.arguments.clone();
            if is_unknown {
                arguments.push(Argument::read(call.callee.weakened(Role::Derived)));
            }
            let returned = self.untraced(&arguments, count);
            self.merge_results(&mut results, &returned);
            if is_from_caller {
                self.heap.effect_count += 1;
                call.results = returned.iter().flat_map(Value::places).collect();
                self.deferred.push(Call { callee: callers, order: self.heap.effect_count, ..call });
            }
        }
        results
    }

    fn merge_results(&mut self, results: &mut [Value<'p>], more: &[Value<'p>]) {
        for (result, more) in results.iter_mut().zip(more) {
            result.merge(more);
            *result = self.heap.bounded(std::mem::take(result));
        }
    }

    /// Code that is not followed is taken to call the closures that it gets, with its other arguments.
    pub fn call_back(&mut self, arguments: &[Argument<'p>]) {
        let places: Vec<PlaceId> = arguments.iter().flat_map(|argument| argument.value.places()).collect();
        for &place in &places {
            let PlaceKind::Root(Root::Closure(index)) = self.heap.places[place.0] else { continue };
            let summary = Rc::clone(&self.tracer.closures[index]);
            let Some(call) = summary.closure.filter(|_| self.replays < DEEPEST_REPLAY) else { continue };
            let others: Value<'p> = places
                .iter()
                .filter(|other| **other != place)
                .map(|other| Part::of(*other).weakened(Role::Derived))
                .collect();
            let mut unknown = || {
                let given = self.heap.add_root(Root::Unknown);
                self.heap.add_inputs(given, &others);
                Argument::read(Value::of(given))
            };
            let given: Vec<Argument<'p>> = (0..summary.parameter_count).map(|_| unknown()).collect();
            self.replays += 1;
            for result in self.replay(&summary, Some(place), &given, call).unwrap_or_default() {
                self.heap.add_inputs(place, &result.weakened(Role::Derived));
            }
            self.replays -= 1;
        }
    }

    fn substitute(&mut self, places: &mut Substitution<'_, 'p>, value: &Value<'p>) -> Value<'p> {
        let mut substituted = Value::default();
        for part in value.parts() {
            for own in self.substitute_place(places, part.place, Purpose::Read).parts() {
                let read = if own.is_same() { part.read.or(own.read) } else { own.read };
                substituted.add(Part { read, ..own.through(part) });
            }
            substituted = self.heap.bounded(substituted);
        }
        substituted
    }

    fn substitute_place(
        &mut self,
        places: &mut Substitution<'_, 'p>,
        place: PlaceId,
        purpose: Purpose,
    ) -> Value<'p> {
        if let Some(known) = &places.known[place.0] {
            return known.clone();
        }
        let summary = places.summary;
        let value = match &summary.places[place.0] {
            PlaceKind::Member(owner, step) => {
                let owner = self.substitute_place(places, *owner, purpose);
                return match owner.parts() {
                    // The callee has already looked into what it made itself.
                    [only]
                        if only.is_same()
                            && !summary.is_rooted_in_parameter(place)
                            && self.heap[only.place].stores.is_empty()
                            && self.heap[only.place].is_replayed =>
                    {
                        Value::of(self.heap.member(only.place, step))
                    }
                    _ => self.heap.select(&owner, step, purpose),
                };
            }
            PlaceKind::Root(Root::Parameter(index)) => {
                let is_rest = summary.is_variadic && index + 1 == summary.parameter_count;
                let given = places.arguments.iter().skip(*index).take(if is_rest { usize::MAX } else { 1 });
                let mut all = Value::default();
                for argument in given {
                    all.merge(&argument.value);
                }
                all
            }
            PlaceKind::Root(Root::Captured(variable)) => {
                let member =
                    places.closure.map(|closure| self.heap.member(closure, &capture_step(*variable)));
                member.map(|member| self.heap[member].inputs.clone()).unwrap_or_default()
            }
            PlaceKind::Root(root) => {
                let made = self.heap.add_root(root.clone());
                self.heap[made].is_replayed = true;
                Value::of(made)
            }
        };
        places.known[place.0] = Some(value.clone());
        value
    }
}
