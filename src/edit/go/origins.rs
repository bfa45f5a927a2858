//! Goes back from a value to the variables that also refer to what it does.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::route::{Part, Route, parts};
use crate::golang::ir::{Call, OpId, OpKind, Place, Root, RoutineId, VariableId};
use crate::golang::typed::UnitId;

/// Bounds the stack. A call that is nested deeper is taken as one whose code is not at hand.
const DEEPEST_CALL: usize = 64;

/// A value that leads to the object by `route`.
#[derive(Clone, Eq, Hash, PartialEq)]
pub(super) struct Lead<'p> {
    pub op: OpId,
    pub route: Route<'p>,
    /// It went through a library's function, which may have made a copy.
    pub may_be_copy: bool,
}

/// A variable, of the function or of a package, that leads to the object.
pub(super) struct Origin<'p> {
    /// The route starts at the root of this.
    pub place: &'p Place,
    pub lead: Lead<'p>,
}

/// A function, the position of one of its results, and the route from that.
type Returned<'p> = (UnitId, usize, Route<'p>);

#[derive(Default)]
pub(super) struct Origins<'p> {
    /// `None` while it is being worked out.
    of_results: FxHashMap<Returned<'p>, Option<Rc<[Origin<'p>]>>>,
    depth: usize,
}

impl<'p> Origins<'p> {
    pub fn of(&mut self, code: Code<'p>, mut pending: Vec<Lead<'p>>) -> Vec<Origin<'p>> {
        let (mut origins, mut seen): (Vec<Origin<'p>>, FxHashSet<Lead<'p>>) = Default::default();
        while let Some(lead) = pending.pop() {
            if code.is_flat(lead.op) || !seen.insert(lead.clone()) {
                continue;
            }
            match code.kind(lead.op) {
                kind @ (OpKind::Load(place) | OpKind::Address { of: place, .. }) => {
                    let mut route: Route<'p> = lead.route.behind(parts(&place.steps));
                    route.is_addressed |= matches!(kind, OpKind::Address { .. });
                    let lead = Lead { route, ..lead };
                    match &place.root {
                        Root::Value(op) => pending.push(Lead { op: *op, ..lead }),
                        Root::Global(name) if code.is_constant(name) => {}
                        Root::Global(_) => origins.push(Origin { place, lead }),
                        Root::Variable(variable) => {
                            let stores = code.stores(*variable).map(|(_, place, value)| (place, value));
                            pending.extend(lead.through_stores(code, stores));
                            origins.push(Origin { place, lead });
                        }
                    }
                }
                OpKind::Make(_) => {
                    // A name of unknown type, such as `corev1.PodRunning`, is taken for a constant.
                    let is_constant = |value: OpId| {
                        code.ir[value].ty.is_unknown()
                            && code.place(value).is_some_and(|place| matches!(place.root, Root::Global(_)))
                    };
                    let elements = code.elements(lead.op).filter(|(_, value)| !is_constant(*value));
                    pending.extend(lead.through_stores(code, elements));
                }
                OpKind::Convert(op) | OpKind::Key(op) => pending.push(Lead { op: *op, ..lead }),
                OpKind::Call(_) => self.through_call(code, lead, 0, &mut pending, &mut origins),
                OpKind::Result(op, position) => {
                    self.through_call(code, Lead { op: *op, ..lead }, *position, &mut pending, &mut origins);
                }
                _ => {}
            }
        }
        origins
    }

    /// From the result at `position` of the call that `lead` is, to its arguments.
    fn through_call(
        &mut self,
        code: Code<'p>,
        lead: Lead<'p>,
        position: usize,
        pending: &mut Vec<Lead<'p>>,
        origins: &mut Vec<Origin<'p>>,
    ) {
        let Some(call) = code.call(lead.op) else { return };
        let arguments = call.arguments.iter().copied();
        if let Some(callee) = code.callee(lead.op)
            && let Some(inner) = self.of_result(callee, position, &lead.route)
        {
            for Origin { place, lead: own } in inner.iter() {
                let outer =
                    Lead { op: lead.op, may_be_copy: lead.may_be_copy || own.may_be_copy, ..own.clone() };
                match place.root {
                    Root::Variable(variable) => pending.extend(outer.to_arguments(call, callee, variable)),
                    _ => origins.push(Origin { place, lead: outer }),
                }
            }
        } else if code.calls_builtin(lead.op, "append") {
            for (position, op) in arguments.enumerate() {
                let is_element: bool = position > 0 && !call.is_spread;
                let route: Route<'p> = if is_element { lead.route.in_element() } else { lead.route.clone() };
                pending.push(Lead { op, route, ..lead });
            }
        } else if !code.is_reading_method(lead.op) {
            pending.extend(arguments.map(|op| Lead { op, route: Route::default(), may_be_copy: true }));
        }
    }

    fn of_result(&mut self, code: Code<'p>, position: usize, route: &Route<'p>) -> Option<Rc<[Origin<'p>]>> {
        let key = (code.ir.id, position, route.clone());
        if self.depth < DEEPEST_CALL && !self.of_results.contains_key(&key) {
            let returned = code.returns().filter_map(|(_, values)| values.get(position));
            let leads = returned.map(|&op| Lead { op, route: route.clone(), may_be_copy: false }).collect();
            self.of_results.insert(key.clone(), None);
            self.depth += 1;
            let origins: Vec<Origin<'p>> = self.of(code, leads);
            self.depth -= 1;
            self.of_results.insert(key.clone(), Some(origins.into()));
        }
        self.of_results.get(&key)?.clone()
    }
}

impl<'p> Lead<'p> {
    /// The stored values that may lead to the object, where this one is what they are stored in.
    fn through_stores(&self, code: Code<'p>, stores: impl Iterator<Item = (&'p Place, OpId)>) -> Vec<Self> {
        let lead = |(place, op): (&'p Place, OpId)| {
            let (mut route, _) = self.route.after(&place.steps, code)?;
            // What is stored at an address is copied there.
            route.is_addressed &= !route.is_empty();
            Some(Self { op, route, ..*self })
        };
        stores.filter(|(place, _)| !code.is_flat_library_field(place)).filter_map(lead).collect()
    }

    /// What `call` passes for `variable` of `callee`, where the route starts at that. Nothing, if it is no parameter.
    pub fn to_arguments(&self, call: &Call, callee: Code<'p>, variable: VariableId) -> Vec<Self> {
        let is_passed =
            |position: usize| callee.parameter_for(call, position).filter(|(it, _)| *it == variable);
        let lead = |(position, op): (usize, &OpId)| {
            let (_, part): (VariableId, Option<Part<'p>>) = is_passed(position)?;
            let route: Route<'p> = if part.is_some() { self.route.in_element() } else { self.route.clone() };
            Some(Self { op: *op, route, ..*self })
        };
        call.arguments.iter().enumerate().filter_map(lead).collect()
    }
}

impl<'p> Code<'p> {
    /// The parameter that gets the argument of `call` at `position`, with the part of it if it is variadic.
    pub fn parameter_for(self, call: &Call, position: usize) -> Option<(VariableId, Option<Part<'p>>)> {
        let function = self.ir.function();
        let last: usize = function.parameters.len().checked_sub(1)?;
        let is_gathered: bool = function.is_variadic && !call.is_spread && position >= last;
        Some((function.parameters[position.min(last)], is_gathered.then_some(Part::Element)))
    }

    /// The `return`s of the function itself, with their values.
    pub fn returns(self) -> impl Iterator<Item = (OpId, &'p [OpId])> {
        self.ops().filter_map(move |op| match self.kind(op) {
            OpKind::Return(values) if self.ir.routine_of(op) == RoutineId::FUNCTION => {
                Some((op, &values[..]))
            }
            _ => None,
        })
    }
}
