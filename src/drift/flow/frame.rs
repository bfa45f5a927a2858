//! The state of one function while it is run: its variables, its guards and its results.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::heap::{Heap, Root, Scope, Statement, Store, Subject};
use super::summary::{Call, Capture, Summary};
use super::tracer::{FunctionId, Tracer};
use super::value::{Part, PlaceId, Value};
use crate::base::source::Span;
use crate::golang::syntax::{Block, Closure, Expr, Parameter, Signature, ValueSpec};
use crate::golang::typed::{Callable, GoType, PackageFile, Typing};

/// A constant is taken to be chosen by this many of the conditions around it.
const MOST_GUARDS: usize = 4;

pub(super) struct Frame<'t, 'p> {
    pub tracer: &'t mut Tracer<'p>,
    pub typing: &'t Typing<'p>,
    pub scope: Rc<Scope<'p>>,
    pub heap: Heap<'p>,
    pub results: Vec<Value<'p>>,
    pub named_results: Vec<&'p Span>,
    pub captures: Vec<Capture>,
    /// Calls of functions that only the caller knows.
    pub deferred: Vec<Call<'p>>,
    /// What the conditions around this point look at, the innermost last.
    pub guards: Vec<Value<'p>>,
    pub is_in_else: bool,
    /// Stores before this one may have been seen by other code, or may not have run.
    pub straight_since: usize,
    /// Values that were returned early, each with the place whose absence led to that.
    pub returned_early: FxHashMap<PlaceId, PlaceId>,
    /// How many summaries are being replayed within each other.
    pub replays: usize,
    /// By where each is declared.
    variables: FxHashMap<usize, Value<'p>>,
    /// The earlier values of the variables that the open branches changed.
    journal: Vec<(usize, Value<'p>)>,
    /// Variables declared outside of this are captured.
    span: Span,
}

impl<'t, 'p> Frame<'t, 'p> {
    pub fn run_function(
        tracer: &'t mut Tracer<'p>,
        typing: &'t Typing<'p>,
        callable: Callable<'p>,
    ) -> Option<Summary<'p>> {
        let Callable { file, function } = callable;
        let body = file.syntax.body(function)?;
        let scope = Rc::new(Scope { file, name: callable.name(), span: function.span.clone() });
        let mut frame = Self::new(tracer, typing, scope, function.span.clone());
        frame.run(function.receiver.as_ref(), &function.signature, body);
        Some(
            frame
                .finish(Some(FunctionId::of(function)))
                .taking(function.receiver.as_ref(), &function.signature),
        )
    }

    pub fn run_variables(
        tracer: &'t mut Tracer<'p>,
        typing: &'t Typing<'p>,
        file: &'p PackageFile,
        spec: &'p ValueSpec,
    ) {
        let name = spec.names.first().map_or("", |name| file.syntax.text(name)).to_owned();
        let scope = Rc::new(Scope { file, name, span: spec.span.clone() });
        let mut frame = Self::new(tracer, typing, scope, spec.span.clone());
        frame.declare(spec);
        frame.finish(None);
    }

    pub fn run_closure(&mut self, expr: &'p Expr, closure: &'p Closure) -> Summary<'p> {
        let mut frame = Frame::new(self.tracer, self.typing, Rc::clone(&self.scope), expr.span.clone());
        frame.run(None, &closure.signature, &closure.body);
        Summary { closure: Some(expr), ..frame.finish(None).taking(None, &closure.signature) }
    }

    fn new(tracer: &'t mut Tracer<'p>, typing: &'t Typing<'p>, scope: Rc<Scope<'p>>, span: Span) -> Self {
        Self {
            tracer,
            typing,
            scope,
            heap: Heap::default(),
            results: Vec::new(),
            named_results: Vec::new(),
            captures: Vec::new(),
            deferred: Vec::new(),
            guards: Vec::new(),
            is_in_else: false,
            straight_since: 0,
            returned_early: FxHashMap::default(),
            replays: 0,
            variables: FxHashMap::default(),
            journal: Vec::new(),
            span,
        }
    }

    fn run(&mut self, receiver: Option<&'p Parameter>, signature: &'p Signature, body: &'p Block) {
        let parameters = receiver.into_iter().chain(&signature.parameters).flat_map(Parameter::each);
        for (index, name) in parameters.enumerate() {
            if let Some(name) = name {
                let place = self.heap.add_root(Root::Parameter(index));
                self.variables.insert(name.start, Value::of(place));
            }
        }
        self.results = signature.results.iter().flat_map(Parameter::each).map(|_| Value::default()).collect();
        self.named_results = signature.results.iter().flat_map(|group| &group.names).collect();
        for name in self.named_results.clone() {
            let zero = self.zero(name);
            self.variables.insert(name.start, zero);
        }
        self.statements(&body.statements);
    }

    /// Counts a level of syntax, so that calls from deep within do not exhaust the stack.
    pub fn deeper<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.tracer.depth += 1;
        let result = run(self);
        self.tracer.depth -= 1;
        result
    }

    pub fn text(&self, span: &Span) -> &'p str {
        self.scope.file.syntax.text(span)
    }

    /// Whether a value of this type has members of its own, and is not just a name for others.
    pub fn is_struct(&self, ty: &GoType) -> bool {
        let underlying = self.tracer.program.underlying(ty);
        matches!(underlying, GoType::Struct(_) | GoType::Named(..) | GoType::Parameter(_))
    }

    /// The value of the variable `name` before anything is assigned.
    pub fn zero(&mut self, name: &Span) -> Value<'p> {
        if !self.is_struct(self.typing.type_at(name)) {
            return Value::default();
        }

        Value::of(self.heap.add_root(Root::Made))
    }

    /// The value of the variable that is declared at `declaration`.
    pub fn variable(&mut self, declaration: usize) -> Value<'p> {
        if !self.span.contains(&declaration) && !self.variables.contains_key(&declaration) {
            let place = self.heap.add_root(Root::Captured(declaration));
            self.captures.push(Capture { declaration, is_assigned: false });
            self.variables.insert(declaration, Value::of(place));
        }
        self.variables.get(&declaration).cloned().unwrap_or_default()
    }

    pub fn set_variable(&mut self, declaration: usize, value: Value<'p>) {
        let value = self.guarded(value);
        if !self.span.contains(&declaration) {
            for place in self.shared_variable(declaration).places() {
                self.heap.add_inputs(place, &value);
            }
        } else if let Some(earlier) = self.variables.insert(declaration, value) {
            self.journal.push((declaration, earlier));
        }
    }

    /// The variable as a place that other code can store into.
    pub fn shared_variable(&mut self, declaration: usize) -> Value<'p> {
        let value = self.variable(declaration);
        if let Some(capture) = self.captures.iter_mut().find(|capture| capture.declaration == declaration) {
            capture.is_assigned = true;
            return value;
        }
        if let [only] = value.parts()
            && matches!(self.heap.root(only.place), Root::Cell)
        {
            return value;
        }
        let cell = Value::of(self.heap.cell(value));
        self.variables.insert(declaration, cell.clone());
        cell
    }

    /// Runs code that may not run, after which a variable has its new value or its old one.
    pub fn branch(&mut self, run: impl FnOnce(&mut Self)) {
        let (changes, guards, was_in_else) = (self.journal.len(), self.guards.len(), self.is_in_else);
        self.straight_since = self.heap.effect_count;
        run(self);
        self.straight_since = self.heap.effect_count;
        self.guards.truncate(guards);
        self.is_in_else = was_in_else;

        let mut changed = self.journal.split_off(changes);
        changed.sort_by_key(|(declaration, _)| *declaration);
        changed.dedup_by_key(|(declaration, _)| *declaration);
        for (declaration, earlier) in changed {
            let mut either = self.variable(declaration);
            either.merge(&earlier);
            self.variables.insert(declaration, self.heap.bounded(either));
            self.journal.push((declaration, earlier));
        }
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
            value.merge(&self.innermost_guards());
        }
        if self.is_in_else {
            value = value.map(|part| Part { is_fallback: true, ..part });
        }
        self.heap.bounded(value)
    }

    pub fn innermost_guards(&self) -> Value<'p> {
        self.guards.iter().rev().take(MOST_GUARDS).flat_map(Value::parts).copied().collect()
    }

    pub fn statement(&self, span: &Span, value: &Span, subject: Subject<'p>) -> Rc<Statement<'p>> {
        Rc::new(Statement {
            scope: Rc::clone(&self.scope),
            span: span.clone(),
            value: value.clone(),
            subject,
        })
    }

    pub fn store(&mut self, targets: &Value<'p>, value: Value<'p>, statement: &Rc<Statement<'p>>) {
        let value = self.guarded(value);
        for place in targets.places() {
            let needs =
                self.heap.owner(place).and_then(|(owner, _)| self.returned_early.get(&owner)).copied();
            let statement = Rc::clone(statement);
            let store = Store {
                value: value.clone(),
                statement,
                call: None,
                candidates: Vec::new(),
                order: 0,
                needs,
            };
            self.heap.store(place, store);
        }
    }

    /// Forgets what was stored at `place` since the last branch or call, as nothing can have seen it.
    pub fn overwrite(&mut self, place: PlaceId) {
        let since = self.straight_since;
        let stores = &mut self.heap[place].stores;
        while stores.pop_if(|store| store.order > since && store.call.is_none()).is_some() {}
    }
}
