//! The state of one function or closure while it is run. Each block is run once, in the order of the text.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::heap::{Heap, Root, Scope};
use super::summary::{Call, Capture, Summary};
use super::tracer::Tracer;
use super::value::{Part, PlaceId, Value};
use crate::golang::ir::{BlockId, Body, GuardId, Op, OpId, Routine, RoutineId, VariableId};
use crate::golang::typed::{Unit, UnitId};

pub(super) struct Frame<'t, 'p> {
    pub tracer: &'t mut Tracer<'p>,
    pub body: &'p Body,
    pub scope: Rc<Scope<'p>>,
    pub block: BlockId,
    pub heap: Heap<'p>,
    pub variables: Variables<'p>,
    /// What each operation gave, unless that is a constant. Only a call gives several values.
    pub values: FxHashMap<(OpId, usize), Value<'p>>,
    pub results: Vec<Value<'p>>,
    /// Calls of functions that only the caller knows.
    pub deferred: Vec<Call<'p>>,
    pub guards: Guards<'p>,
    pub known_guards: FxHashMap<GuardId, Guards<'p>>,
    /// Stores before this one may have been seen by other code, or may not have run.
    pub straight_since: usize,
    /// Values that were returned early, each with the place whose absence led to that.
    pub returned_early: FxHashMap<PlaceId, PlaceId>,
    /// How many summaries are being replayed within each other.
    pub replays: usize,
}

#[derive(Default)]
pub(super) struct Variables<'p> {
    /// At the end of each block that set the variable or asked for it, and so far in the one that is being run.
    pub values: FxHashMap<(VariableId, BlockId), Value<'p>>,
    /// The one block that sets a variable, or `None` if several do.
    pub only_set_in: FxHashMap<VariableId, Option<BlockId>>,
    pub captures: Vec<Capture>,
    pub captured: FxHashMap<VariableId, Value<'p>>,
}

/// The conditions around a block.
#[derive(Clone, Default)]
pub(super) struct Guards<'p> {
    /// What each looks at, the innermost first.
    pub tested: Vec<Value<'p>>,
    pub is_in_else: bool,
}

impl<'t, 'p> Frame<'t, 'p> {
    pub fn run_unit(tracer: &'t mut Tracer<'p>, unit: Unit<'p>, body: &'p Body) -> Summary<'p> {
        let scope = Rc::new(Scope { body, name: unit.name() });
        Self::new(tracer, scope).run(body.function(), Some(body.id))
    }

    pub fn run_closure(&mut self, op: &'p Op, routine: RoutineId) -> Summary<'p> {
        let frame = Frame::new(self.tracer, Rc::clone(&self.scope));
        Summary { closure: Some(op), ..frame.run(&self.body[routine], None) }
    }

    fn new(tracer: &'t mut Tracer<'p>, scope: Rc<Scope<'p>>) -> Self {
        Self {
            tracer,
            body: scope.body,
            scope,
            block: BlockId(0),
            heap: Heap::default(),
            variables: Variables::default(),
            values: FxHashMap::default(),
            results: Vec::new(),
            deferred: Vec::new(),
            guards: Guards::default(),
            known_guards: FxHashMap::default(),
            straight_since: 0,
            returned_early: FxHashMap::default(),
            replays: 0,
        }
    }

    fn run(mut self, routine: &'p Routine, id: Option<UnitId>) -> Summary<'p> {
        let body: &'p Body = self.body;
        self.block = routine.blocks.first().copied().unwrap_or(self.block);
        self.results = vec![Value::default(); routine.result_count];
        for (index, parameter) in routine.parameters.iter().enumerate() {
            let place: PlaceId = self.heap.add_root(Root::Parameter(index));
            self.set_variable(*parameter, Value::of(place));
        }
        self.tracer.depth += 1;
        for &block in &routine.blocks {
            (self.block, self.straight_since) = (block, self.heap.effect_count);
            self.guards = self.guards_from(body[block].guard);
            body[block].ops.iter().for_each(|op| self.run_op(*op));
        }
        self.tracer.depth -= 1;
        Summary {
            parameter_count: routine.parameters.len(),
            is_variadic: routine.is_variadic,
            ..self.finish(id)
        }
    }

    pub fn value(&self, op: OpId) -> Value<'p> {
        self.values.get(&(op, 0)).cloned().unwrap_or_default()
    }

    /// In `if m.Fast { o.Mode = Fast }`, the constant comes from `m.Fast`. So does an empty value.
    pub fn guarded(&mut self, mut value: Value<'p>) -> Value<'p> {
        let is_empty = |part: &Part<'p>| match self.heap.root(part.place) {
            Root::Made | Root::Cell | Root::Wrapper => {
                self.heap.owner(part.place).is_none() && !self.heap[part.place].is_written
            }
            root => matches!(root, Root::Global),
        };
        if value.parts().iter().all(is_empty) {
            value.merge(&self.tested_by_guards());
        }
        if self.guards.is_in_else {
            value = value.map(|part| Part { is_fallback: true, ..part });
        }
        self.heap.bounded(value)
    }

    pub fn tested_by_guards(&self) -> Value<'p> {
        self.guards.tested.iter().flat_map(Value::parts).copied().collect()
    }
}
