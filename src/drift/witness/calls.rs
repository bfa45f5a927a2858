//! Adds calls to a graph: built-in functions, getters, closures and the rest.

use super::builder::Builder;
use super::graph::{AccessKind, Call, Node, Port, Slot, Target};
use crate::golang::ir::{self, OpId, OpKind, RoutineId};
use crate::golang::typed::UnitId;

impl<'p> Builder<'_, 'p> {
    /// Returns the node of its first result.
    pub fn call(&mut self, call: &'p ir::Call) -> Option<Node> {
        let results: Vec<Node> = match &call.target {
            ir::Target::Builtin(_) => self.union(&call.arguments),
            ir::Target::Function(id) => {
                let function = self.index.program.function(*id)?;
                match (self.index.field_of_getter(function), &call.arguments[..]) {
                    // The declarations of `slices.Collect` and its like have no body.
                    _ if function.function.body.is_none() => self.union(&call.arguments),
                    // `x.GetSize()` is taken for `x.Size`, so that a getter is no reader by itself.
                    (Some(field), [receiver]) => {
                        vec![self.access(
                            AccessKind::Load,
                            self.value(*receiver),
                            Slot::Field(field.clone()),
                            &call.name,
                        )]
                    }
                    _ => self.add_call(Target::Function(function), call),
                }
            }
            ir::Target::Interface { interface, .. } => {
                self.add_call(Target::InterfaceMethod(interface), call)
            }
            ir::Target::External => self.add_call(Target::Outside, call),
            ir::Target::Value(value) => match self.body[self.origin(*value)].kind {
                OpKind::Closure(routine) => self.enter_closure(routine, call),
                _ => self.add_call(Target::Unknown, call),
            },
        };
        let first: Option<Node> = results.first().copied();
        self.results_of_calls.insert(self.op, results);
        first
    }

    /// A call that has no arguments yet.
    pub fn add_function_value(&mut self, function: UnitId) {
        if let Some(target) = self.index.program.function(function).map(Target::FunctionValue) {
            let (given, taken) = Default::default();
            self.graph.calls.push(Call { target, op: self.op, arguments_at: None, given, taken });
        }
    }

    fn union(&mut self, values: &[OpId]) -> Vec<Node> {
        let all: Node = self.node();
        values.iter().for_each(|value| self.pass(*value, Some(all)));
        vec![all]
    }

    fn enter_closure(&mut self, routine: RoutineId, call: &ir::Call) -> Vec<Node> {
        for (index, argument) in call.arguments.iter().enumerate() {
            self.pass(*argument, self.port(routine, Port::Parameter(index)));
        }
        (0..call.result_count).map_while(|index| self.port(routine, Port::Result(index))).collect()
    }

    fn add_call(&mut self, target: Target<'p>, written: &ir::Call) -> Vec<Node> {
        let results: Vec<Node> = (0..written.result_count).map(|_| self.node()).collect();
        let taken: Vec<(Port, Node)> = (0..).map(Port::Result).zip(results.iter().copied()).collect();
        let mut call = Call { target, op: self.op, arguments_at: Some(self.op), given: Vec::new(), taken };
        for (port, argument) in (0..).map(Port::Parameter).zip(&written.arguments) {
            call.given.extend(self.value(*argument).map(|node| (port, node)));
            call.taken.extend(self.filled_by_callee(*argument).map(|node| (port, node)));
        }
        for argument in &written.arguments {
            self.connect_callback(*argument, &call.given, &results);
        }
        self.graph.calls.push(call);
        results
    }

    fn filled_by_callee(&mut self, argument: OpId) -> Option<Node> {
        let op = &self.body[argument];
        match op.kind {
            // `flag.IntVar(&options.Size, …)` sets the field where it names it, so that is no read of the old value.
            OpKind::Address { is_implied: false, .. } => {
                let call: OpId = std::mem::replace(&mut self.op, argument);
                let filled: Option<Node> = self.fill_value(argument, AccessKind::Store);
                self.op = call;
                filled
            }
            _ if self.value(argument).is_none() => None,
            OpKind::Address { .. } => self.fill_value(argument, AccessKind::WriteBack),
            _ if self.is_reference(&op.ty) => self.fill_value(argument, AccessKind::WriteBack),
            _ => None,
        }
    }

    /// In `Map(list, convert)`, `convert` is taken to get the other arguments, and to give the results.
    fn connect_callback(&mut self, argument: OpId, given: &[(Port, Node)], results: &[Node]) {
        let function: OpId = self.origin(argument);
        match self.body[function].kind {
            OpKind::Closure(routine) => {
                for (port, node) in self.ports[routine.0].clone() {
                    match port {
                        Port::Result(index) => self.connect(Some(node), results.get(index).copied()),
                        Port::Parameter(_) => {
                            given.iter().for_each(|(_, it)| self.connect(Some(*it), Some(node)))
                        }
                    }
                }
            }
            OpKind::Function { receiver, .. } => {
                let Ok(index) = self.graph.calls.binary_search_by_key(&function, |call| call.op) else {
                    return;
                };
                let first: usize = usize::from(receiver.is_some());
                let ports: [Port; 2] = [first, first + 1].map(Port::Parameter);
                let call: &mut Call<'p> = &mut self.graph.calls[index];
                call.given.extend(given.iter().flat_map(|(_, node)| ports.map(|port| (port, *node))));
                call.taken.extend((0..).map(Port::Result).zip(results.iter().copied()));
            }
            _ => {}
        }
    }
}
