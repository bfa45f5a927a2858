//! Follows one field from a conversion: forward to code that reads it, or backward to code that sets it.
//!
//! The search holds a node and a path, which says where in that node's value the field is. Going forward, a
//! store makes the path longer and a load shorter; going backward it is the reverse. An access that would
//! leave no path is the witness. A call is left only where it was entered.

mod borders;
mod refills;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::Location;
use crate::drift::answer::{Actor, Answer, Obstacle};
use crate::drift::witness::code::{Code, GraphId};
use crate::drift::witness::graph::{Access, AccessKind, Edge, Node, Port, Slot, Target, Way};
use crate::drift::witness::paths::{Path, Paths};
use crate::drift::witness::wire::Wire;
use crate::golang::ir::{Field, OpId, OpKind, Owner};
use crate::golang::typed::Callable;

/// One search follows this many assignments, accesses and calls.
const BUDGET: usize = 200_000;
/// A slot that would make a path longer than this is taken to be [one place](Slot::is_one_place).
const LONGEST_PATH: usize = 5;

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct State {
    /// An index into `visits`. `None` in a function that the search did not enter by a call.
    visit: Option<usize>,
    graph: GraphId,
    node: Node,
    path: Path,
    /// Going backward: where the node's value is used. What happens to it later is too late.
    used_at: Option<OpId>,
    /// See [`Routed`].
    route: Option<Path>,
}

/// A value that has the field when `op` runs.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub graph: GraphId,
    pub node: Node,
    pub op: OpId,
}

/// What a search is asked.
pub(super) struct Query<'s> {
    pub way: Way,
    pub field: &'s Slot,
    pub starts: &'s [Start],
    /// The only route that counts, if not all do.
    pub route: Option<&'s Slot>,
    /// A crossed copy is the loss itself, so it does not count as filling the field again.
    pub wrong_copy: Option<&'s Location>,
}

/// An answer, with its route: the field of an enclosing message that the pair's message travels in.
#[derive(Clone)]
pub(super) struct Routed {
    pub answer: Answer,
    pub route: Option<Slot>,
}

/// One function, entered at one port with one path.
#[derive(Default)]
struct Visit {
    calls: Vec<CallSite>,
    exits: Vec<(Port, Path)>,
}

#[derive(Clone, Copy)]
struct CallSite {
    visit: Option<usize>,
    graph: GraphId,
    index: usize,
    route: Option<Path>,
}

pub(super) struct Search<'s, 'p> {
    code: &'s Code<'p>,
    wire: &'s Wire,
    way: Way,
    paths: Paths<'s>,
    pending: VecDeque<State>,
    seen: FxHashSet<State>,
    spent: usize,
    /// The paths for which the search went on at every access of the outermost slot.
    spread_paths: FxHashSet<Path>,
    visits: Vec<Visit>,
    visit_indices: FxHashMap<(GraphId, Port, Path), usize>,
    /// The fields that went into code which cannot be followed.
    escaped: Vec<&'s Slot>,
    /// Whether a function fills a field of what it gets at a port.
    fillers: FxHashMap<(GraphId, Port, &'s Slot), bool>,
    answer: Answer,
    only_route: Option<&'s Slot>,
    wrong_copy: Option<&'s Location>,
}

impl<'s, 'p> Search<'s, 'p> {
    pub fn run(
        code: &'s Code<'p>,
        wire: &'s Wire,
        Query { way, field, starts, route: only_route, wrong_copy }: Query<'s>,
    ) -> Routed {
        let (paths, pending, seen, spent, spread_paths, visits, visit_indices, escaped, fillers) =
            Default::default();
        let answer = Answer::No;
        let mut search = Self {
            code,
            wire,
            way,
            paths,
            pending,
            seen,
            spent,
            spread_paths,
            visits,
            visit_indices,
            escaped,
            fillers,
            answer,
            only_route,
            wrong_copy,
        };
        let path = search.paths.join(field, None);
        for &Start { graph, node, op } in starts {
            search.reach(State {
                visit: None,
                graph,
                node,
                path,
                used_at: way.pick(None, Some(op)),
                route: None,
            });
        }
        let mut route: Option<Path> = None;
        while !search.answer.is_named_in_code()
            && let Some(state) = search.pending.pop_front()
        {
            if search.spent > BUDGET {
                search.answer.raise(Answer::Unknown(Obstacle::Budget));
                break;
            }
            let strength = search.answer.strength();
            search.step(state);
            if search.answer.strength() > strength {
                route = state.route;
            }
        }
        Routed { route: route.map(|route| search.paths.split(route).0.clone()), answer: search.conclude() }
    }

    fn reach(&mut self, state: State) {
        self.spent += 1;
        if self.seen.insert(state) {
            self.pending.push_back(state);
        }
    }

    fn step(&mut self, state: State) {
        let (graph, way) = (&self.code[state.graph], self.way);
        let refills: Vec<OpId> = self.refills(state);
        let is_in_time = |op: OpId| {
            // The call that refills the field may read it first.
            let is_call: bool = matches!(graph.body[op].kind, OpKind::Call(_));
            !refills.iter().any(|refill| !(is_call && *refill == op) && graph.body.can_precede(*refill, op))
                && state.used_at.is_none_or(|used| graph.body.can_precede(op, used))
        };
        let (outer, _) = self.paths.split(state.path);
        for edge in self.code.edges(state.graph, state.node, way).open_to(outer) {
            match *edge {
                Edge::Move(node, op) if is_in_time(op) => self.reach(State { node, used_at: None, ..state }),
                Edge::Call(index, port) if is_in_time(graph.calls[index].op) => {
                    let site = CallSite { visit: state.visit, graph: state.graph, index, route: state.route };
                    self.enter(site, port, state.path);
                }
                _ => {}
            }
        }
        if let Some(access) =
            graph.access_of_value(state.node).filter(|it| !it.unwraps(way) && is_in_time(it.op))
        {
            self.wrap(state, access);
        }
        for access in graph.accesses_that_may_be(outer) {
            if access.owner == state.node && access.unwraps(way) && is_in_time(access.op) {
                self.unwrap(state, access);
            }
        }
        for (port, _) in graph.ports.iter().filter(|(_, node)| *node == state.node && refills.is_empty()) {
            self.leave(state, *port);
        }
        if graph.exposed.contains(&state.node) {
            self.lose_track(state.path);
        }
    }

    /// From `value` to `owner`: forward at `owner.slot = value`, and backward at `value = owner.slot`.
    fn wrap(&mut self, mut state: State, access: &'s Access) {
        // `Owner: encodeUser(job.Owner)` sends this user by the route `Job.owner`.
        let namesake = access.namesake.map(|other| &self.code[state.graph].accesses[other].slot);
        if let (None, None, Some(route)) = (state.route, state.visit, namesake)
            && route.message().is_some()
        {
            if self.only_route.is_some_and(|only| only != route) {
                return;
            }
            state.route = Some(self.paths.join(route, None));
        }
        let is_too_deep = self.paths.inwards(state.path).nth(LONGEST_PATH - 1).is_some()
            || self.paths.inwards(state.path).any(|(_, slot)| *slot == access.slot);
        let path = self.paths.join(&access.slot, Some(state.path));
        if access.slot.is_one_place() || is_too_deep {
            self.go_to_every_access(path, state.route);
        } else {
            self.reach(State { node: access.owner, path, used_at: None, ..state });
        }
    }

    /// Goes on at every access of the outermost slot of `path`, whatever value it is a slot of.
    fn go_to_every_access(&mut self, path: Path, route: Option<Path>) {
        let (outer, inner) = self.paths.split(path);
        if !self.spread_paths.insert(path) {
            return;
        }
        if matches!(outer, Slot::Field(Field { owner: Owner::Unknown, .. })) {
            return self.lose_track(path);
        }
        let accesses = self.code.accesses_anywhere(outer, self.way);
        let taken: Vec<&(GraphId, usize)> = match inner {
            Some(inner) => accesses.open_to(self.paths.split(inner).0).collect(),
            None => accesses.all().iter().collect(),
        };
        for &(graph, index) in taken {
            let access = &self.code[graph].accesses[index];
            self.unwrap(State { visit: None, graph, node: access.owner, path, used_at: None, route }, access);
        }
    }

    /// The reverse of [`Self::wrap`]. If the slot is the field itself, this reads or sets it.
    fn unwrap(&mut self, state: State, access: &'s Access) {
        let graph = &self.code[state.graph];
        if let (_, Some(path)) = self.paths.split(state.path) {
            return self.reach(State { node: access.value, path, used_at: None, ..state });
        }
        let namesake =
            access.namesake.map(|other| &graph.accesses[other]).or_else(|| graph.cloned_by(access));
        let is_message = |slot: &Slot| slot.message().is_some();
        // `b.Size = a.Size` is no use of the field in a clone or a conversion, nor if no code uses the other `Size`.
        let hands_on = |other: &&Access| {
            let is_own = !other.slot.is_one_place() && self.code.has_all_uses_in_checkout(&other.slot);
            let is_conversion =
                other.slot == access.slot || is_message(&other.slot) || is_message(&access.slot);
            is_own && (is_conversion || !self.code.is_used(&other.slot, self.way))
        };
        match namesake.filter(hands_on) {
            Some(other) => {
                let path = self.paths.join(&other.slot, None);
                self.reach(State { node: other.owner, path, used_at: None, ..state });
            }
            None if access.kind == AccessKind::WriteBack => {}
            None if access.is_compared_alike => self.answer.raise(Answer::Unknown(Obstacle::Untraced)),
            None => self.answer.raise(Answer::Yes(graph.body.at(&access.span), Actor::Code)),
        }
    }

    fn enter(&mut self, site: CallSite, port: Port, path: Path) {
        let graph = &self.code[site.graph];
        let call = &graph.calls[site.index];
        let written =
            if let OpKind::Call(written) = &graph.body[call.op].kind { Some(written) } else { None };
        let span = written.map_or(&graph.body[call.op].span, |written| &written.name);
        let (name, place, index) = (graph.body.text(span), graph.body.at(span), &self.code.index);
        let package: Option<&str> = written.and_then(|written| written.package.as_deref());
        let wire: &Wire = self.wire;
        let may_cross = || written.is_some_and(|written| wire.is_crossed_by(written, name));
        match &call.target {
            Target::Function(callee) | Target::FunctionValue(callee) if index.can_follow(*callee) => {
                self.visit(site, *callee, port, path);
            }
            Target::InterfaceMethod(interface) => {
                let implementations = self.code.implementations(graph.body, call.op);
                let is_implemented: bool = !implementations.all().is_empty();
                let callees: Vec<&Callable<'p>> = if port == Port::Parameter(0) {
                    implementations.open_to(self.paths.split(path).0).collect()
                } else {
                    implementations.all().iter().collect()
                };
                callees.into_iter().for_each(|callee| self.visit(site, *callee, port, path));
                match interface.name().filter(|interface| index.is_api(&interface.package, &interface.name)) {
                    _ if may_cross() && self.cross_wire(&place, path) => {}
                    // The receiver brings its own method, so no other module is behind that.
                    _ if port == Port::Parameter(0) => self.lose_track(path),
                    Some(interface) => self.pass_through_api(&interface.package, place, path, is_implemented),
                    None if !is_implemented => self.pass_to_library(package, name, place, path),
                    None => {}
                }
            }
            Target::Unknown => self.lose_track(path),
            _ if may_cross() && self.cross_wire(&place, path) => {}
            _ => self.pass_to_library(package, name, place, path),
        }
    }

    fn visit(&mut self, site: CallSite, callee: Callable<'p>, port: Port, path: Path) {
        let (graph, port, new) = (self.code.graph_of(callee), port.declared_by(callee), self.visits.len());
        let index = *self.visit_indices.entry((graph, port, path)).or_insert(new);
        if index == new {
            self.visits.push(Visit::default());
            for (_, node) in self.code[graph].ports.iter().filter(|(known, _)| *known == port) {
                self.reach(State {
                    visit: Some(index),
                    graph,
                    node: *node,
                    path,
                    used_at: None,
                    route: site.route,
                });
            }
        }
        self.spent += 1;
        self.visits[index].calls.push(site);
        for (port, path) in self.visits[index].exits.clone() {
            self.resume(site, callee, port, path);
        }
    }

    /// Goes on in the caller, after the search has left `callee` through `port`.
    fn resume(
        &mut self,
        CallSite { visit, graph, index, route }: CallSite,
        callee: Callable<'p>,
        port: Port,
        path: Path,
    ) {
        let call = &self.code[graph].calls[index];
        let used_at = self.way.pick(None, call.arguments_at);
        for (_, node) in
            call.entries(self.way.opposite()).iter().filter(|(known, _)| known.declared_by(callee) == port)
        {
            self.reach(State { visit, graph, node: *node, path, used_at, route });
        }
    }

    fn leave(&mut self, State { visit, graph: id, node, path, route, .. }: State, port: Port) {
        let graph = &self.code[id];
        let is_exit = match port {
            Port::Result(_) => self.way == Way::Forward,
            Port::Parameter(_) => self.way == Way::Backward || graph.references.contains(&node),
        };
        let (Some(function), true) = (graph.function, is_exit) else { return };
        if let Some(visit) = visit.map(|index| &mut self.visits[index]) {
            if !visit.exits.contains(&(port, path)) {
                visit.exits.push((port, path));
                visit.calls.clone().into_iter().for_each(|site| self.resume(site, function, port, path));
            }
            return;
        }

        let callers = self.code.callers(function, port, self.way);
        for &((graph, index), node) in callers.nodes.open_to(self.paths.split(path).0) {
            let used_at = self.way.pick(None, self.code[graph].calls[index].arguments_at);
            self.reach(State { visit: None, graph, node, path, used_at, route });
        }
        if callers.is_used_as_value {
            self.lose_track(path);
        }
        let (name, place) =
            (graph.body.text(&function.function.name), graph.body.at(&function.function.name));
        let is_method = function.function.receiver.is_some();
        if is_method && self.wire.is_crossed_by_method(name) && self.cross_wire(&place, path) {
            return;
        }
        if self.code.index.is_api(&function.file.package, name) {
            // In a program, a function that nothing calls is a leftover. A method may be there for an interface.
            self.pass_through_api(&function.file.package, place, path, callers.is_called || !is_method);
        } else if is_method && !callers.is_called {
            // A library may call it, through an interface of its own or by reflection.
            self.answer.raise(Answer::Unknown(Obstacle::Untraced));
        }
    }
}
