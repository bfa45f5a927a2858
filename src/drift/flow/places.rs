//! Loads from the places that the code names, and stores into them.

use std::borrow::Cow;
use std::rc::Rc;

use super::frame::Frame;
use super::heap::{Purpose, Root, Statement, Store, Subject};
use super::value::{Part, PlaceId, Read, Value};
use crate::base::source::Span;
use crate::drift::transfer::Role;
use crate::golang::ir::{self, Container, Make, Op, OpId, OpKind, Owner, Place, Selector, Step};
use crate::golang::typed::GoType;

impl<'p> Frame<'_, 'p> {
    /// What `steps` lead to from `root`. `ty` is the type of that.
    pub fn evaluate(
        &mut self,
        root: &ir::Root,
        steps: &'p [Step],
        ty: &GoType,
        purpose: Purpose,
    ) -> Value<'p> {
        let mut value: Value<'p> = match root {
            ir::Root::Variable(variable) => self.variable(*variable),
            ir::Root::Value(op) => self.value(*op),
            ir::Root::Global(_) => self.global(steps, ty),
        };
        for step in steps {
            value = match step {
                // The cases of a oneof are read as members of its message.
                Step::Field(field, _)
                    if field.is_in_message() && field.is_transparent && purpose == Purpose::Read =>
                {
                    value
                }
                Step::Field(field, Selector { operand, name }) => {
                    let read = Some(Read { body: self.body, operand, name });
                    let selected: Value<'p> = self.heap.select(&value, &Cow::Borrowed(field), purpose);
                    selected.map(|part| if part.is_same() { Part { read, ..part } } else { part })
                }
                Step::Element { index: Some(index), container } if purpose == Purpose::Read => {
                    self.element(value, *index, *container == Container::Map)
                }
                Step::Element { .. } | Step::Pointee | Step::Slice => value,
            };
        }
        value
    }

    /// A package's struct is a place, and any other of its variables a constant.
    fn global(&mut self, steps: &[Step], ty: &GoType) -> Value<'p> {
        let is_struct: bool = match steps.first() {
            Some(Step::Field(field, _)) => field.owner != Owner::Unknown,
            Some(Step::Element { .. }) => false,
            _ => matches!(self.tracer.program.underlying(ty.pointee()), GoType::Struct(_)),
        };
        if is_struct { Value::of(self.heap.add_root(Root::Global)) } else { Value::default() }
    }

    /// An element of a table of constants is chosen by its key.
    fn element(&self, mut container: Value<'p>, index: OpId, may_be_map: bool) -> Value<'p> {
        let is_table: bool = container.places().all(|place| !self.heap.is_rooted_in_parameter(place));
        if container.is_constant() || may_be_map {
            container.merge(&self.value(index).weakened(if is_table {
                Role::Chooses
            } else {
                Role::Possible
            }));
        }
        container
    }

    pub fn store(&mut self, op: &'p Op, place: &'p Place, stored: OpId) {
        let (mut value, literal): (Value<'p>, _) = (self.value(stored), self.literal_around(op, place));
        if let Some(variable) = place.variable() {
            return self.set_variable(variable, value);
        }
        let mut targets: Value<'p> =
            self.evaluate(&place.root, &place.steps, &GoType::Unknown, Purpose::Write);
        let mut subject = Subject::None;
        match &place.steps[..] {
            [.., Step::Field(_, selector)] => {
                subject = literal.unwrap_or_else(|| self.subject(place, selector));
                if let ([only], true) = (targets.parts(), value.is_constant()) {
                    self.overwrite(only.place);
                }
            }
            [within @ .., Step::Element { index, container }] => {
                if let (Some(key), Container::Map) = (index, container) {
                    value.merge(&self.value(*key).weakened(Role::Derived));
                }
                if literal.is_some() {
                    return targets.places().for_each(|container| self.heap.add_inputs(container, &value));
                }
                // An array is there without being made.
                if let (ir::Root::Variable(array), [], 0) = (&place.root, within, targets.places().count()) {
                    targets = self.shared_variable(*array);
                }
            }
            [.., Step::Field(..), Step::Pointee] => targets = self.pointees(targets),
            _ => {}
        }
        let (scope, span) = (Rc::clone(&self.scope), op.span.clone());
        self.put(&targets, value, Statement { scope, span, value: self.body[stored].span.clone(), subject });
    }

    fn put(&mut self, targets: &Value<'p>, value: Value<'p>, statement: Statement<'p>) {
        let (value, statement): (Value<'p>, Rc<Statement<'p>>) = (self.guarded(value), Rc::new(statement));
        for place in targets.places() {
            let needs =
                self.heap.owner(place).and_then(|(owner, _)| self.returned_early.get(&owner)).copied();
            let (value, statement) = (value.clone(), Rc::clone(&statement));
            self.heap.store(
                place,
                Store { value, statement, call: None, candidates: Vec::new(), order: 0, needs },
            );
        }
    }

    /// The literal that the store `op` is an element of.
    fn literal_around(&self, op: &Op, place: &Place) -> Option<Subject<'p>> {
        let ir::Root::Value(root) = place.root else { return None };
        let Op { kind: OpKind::Make(Make::Literal(ty)), span: whole, .. } = &self.body[root] else {
            return None;
        };
        (whole.start < op.span.start).then_some(Subject::Literal { whole, ty })
    }

    fn subject(&self, place: &Place, Selector { operand, .. }: &'p Selector) -> Subject<'p> {
        let declaration: &'p Span = match place.root {
            ir::Root::Variable(variable) => &self.body[variable].declaration,
            _ => operand,
        };
        let is_variable: bool = self.body.text(declaration) == self.body.text(operand);
        Subject::Variable { operand, place: if is_variable { declaration } else { operand } }
    }

    /// A pointer that is kept in a field points to what was stored there, if that is known.
    fn pointees(&self, fields: Value<'p>) -> Value<'p> {
        let held =
            fields.places().flat_map(|field| self.heap.held(field).take(1)).filter(|held| held.is_same());
        let held: Value<'p> = held.copied().collect();
        if held.is_constant() { fields } else { held }
    }

    /// Forgets what was stored at `place` since the last branch or call, as nothing can have seen it.
    fn overwrite(&mut self, place: PlaceId) {
        let (since, stores) = (self.straight_since, &mut self.heap[place].stores);
        while stores.pop_if(|store| store.order > since && store.call.is_none()).is_some() {}
    }
}
