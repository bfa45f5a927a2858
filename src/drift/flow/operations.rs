//! Gives each operation its value.

use std::rc::Rc;

use super::frame::Frame;
use super::heap::{Purpose, Root};
use super::summary::capture_step;
use super::value::{PlaceId, Value};
use crate::drift::transfer::Role;
use crate::golang::ir::{Make, Op, OpId, OpKind, RoutineId};
use crate::golang::typed::{Basic, GoType};

impl<'p> Frame<'_, 'p> {
    pub fn run_op(&mut self, id: OpId) {
        let op: &'p Op = &self.body[id];
        let value: Value<'p> = match &op.kind {
            OpKind::Constant(_) => return,
            OpKind::Store(place, value) => return self.store(op, place, *value),
            OpKind::Return(values) => return self.return_values(values),
            OpKind::Make(make) => self.make(make, &op.ty),
            OpKind::Address { of, .. }
                if let Some(variable) = of.variable()
                    && !self.is_struct(&self.body[variable].ty) =>
            {
                self.shared_variable(variable)
            }
            OpKind::Load(place) | OpKind::Address { of: place, .. } => {
                self.evaluate(&place.root, &place.steps, &op.ty, Purpose::Read)
            }
            OpKind::Convert(value) => self.value(*value),
            OpKind::Compute { operands, operators } => self.compute(operands, operators),
            OpKind::Presence(value) => self.value(*value).weakened(Role::Tested),
            OpKind::Key(from) | OpKind::Function { receiver: Some(from), .. } => {
                self.value(*from).weakened(Role::Derived)
            }
            OpKind::Function { declared, .. } => {
                match declared.and_then(|id| self.tracer.program.function(id)) {
                    Some(function) => Value::of(self.heap.add_root(Root::Function(function))),
                    None => return,
                }
            }
            OpKind::Closure(routine) => self.closure(op, *routine),
            OpKind::Call(call) => {
                let mut results = self.call(op, call).into_iter();
                let first: Value<'p> = results.next().unwrap_or_default();
                self.values.extend((1..).map(|index| (id, index)).zip(results));
                self.straight_since = self.heap.effect_count;
                first
            }
            OpKind::Result(call, index) => self.values.get(&(*call, *index)).cloned().unwrap_or_default(),
        };
        if !value.is_constant() && carries_data(&op.ty) {
            self.values.insert((id, 0), value);
        }
    }

    /// Whether a value of this type has members of its own, and is not just a name for others.
    fn is_struct(&self, ty: &GoType) -> bool {
        matches!(
            self.tracer.program.underlying(ty),
            GoType::Struct(_) | GoType::Named(..) | GoType::Parameter(_)
        )
    }

    fn make(&mut self, make: &Make, ty: &GoType) -> Value<'p> {
        let program = self.tracer.program;
        let root: Root<'p> = match make {
            Make::Zero if !self.is_struct(ty) => return Value::default(),
            Make::Zero | Make::Allocation => return Value::of(self.heap.add_root(Root::Made)),
            Make::Literal(_) if ty.name().is_some_and(|name| program.generated.is_wrapper(name)) => {
                Root::Wrapper
            }
            Make::Literal(_) if matches!(program.underlying(ty), GoType::List(_) | GoType::Map(..)) => {
                Root::Cell
            }
            Make::Literal(_) => Root::Made,
        };
        let made: PlaceId = self.heap.add_root(root);
        self.heap[made].guards = self.tested_by_guards();
        Value::of(made)
    }

    fn closure(&mut self, op: &'p Op, routine: RoutineId) -> Value<'p> {
        let summary = Rc::new(self.run_closure(op, routine));
        let place: PlaceId = self.heap.add_root(Root::Closure(self.tracer.closures.len()));
        self.tracer.closures.push(Rc::clone(&summary));
        for capture in &summary.captures {
            let value: Value<'p> = if capture.is_assigned {
                self.shared_variable(capture.variable)
            } else {
                self.variable(capture.variable)
            };
            let member: PlaceId = self.heap.member(place, &capture_step(capture.variable));
            self.heap.add_inputs(member, &value);
        }
        Value::of(place)
    }

    fn return_values(&mut self, values: &[OpId]) {
        for (index, value) in values.iter().take(self.results.len()).enumerate() {
            let mut either: Value<'p> = self.guarded(self.value(*value));
            either.merge(&self.results[index]);
            self.results[index] = self.heap.bounded(either);
        }
        self.note_early_return(values);
    }
}

/// Errors and contexts go everywhere, and carry none of the data that is converted.
fn carries_data(ty: &GoType) -> bool {
    match ty {
        GoType::Named(name, _) => !name.is("context", "Context"),
        _ => !matches!(ty, GoType::Basic(Basic::Error)),
    }
}
