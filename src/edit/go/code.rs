//! A lowered function, with the means to look into those that it calls.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::{Location, Span};
use crate::golang::ir::library::{Effect, Fact};
use crate::golang::ir::{self, Bodies, Call, Field, OpId, OpKind, Place, Selector, Step, Target};
use crate::golang::typed::{GoType, Program, Unit, UnitId};

/// The functions of a program, each lowered when it is first asked for.
pub struct Model<'p> {
    pub program: &'p Program<'p>,
    pub bodies: Bodies,
    /// Of calling each function.
    pub(super) effects: RefCell<FxHashMap<UnitId, Effect>>,
}

/// All that decides whether an edit is safe is asked of this, and "not shown" is always the safe answer.
#[derive(Clone, Copy)]
pub struct Code<'p> {
    pub model: &'p Model<'p>,
    pub ir: &'p ir::Body,
}

/// A field, where the place of an operation names it.
#[derive(Clone, Copy)]
pub struct FieldAccess<'p> {
    pub op: OpId,
    pub field: &'p Field,
    pub selector: &'p Selector,
    place: &'p Place,
    position: usize,
}

impl<'p> Model<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { program, bodies: Bodies::default(), effects: RefCell::default() }
    }

    pub fn code(&'p self, unit: Unit<'p>) -> Code<'p> {
        Code { model: self, ir: self.bodies.of(self.program, unit) }
    }
}

impl<'p> Code<'p> {
    pub fn ops(self) -> impl DoubleEndedIterator<Item = OpId> {
        (0..self.ir.ops.len()).map(OpId)
    }

    pub fn kind(self, op: OpId) -> &'p OpKind {
        &self.ir[op].kind
    }

    pub fn span(self, op: OpId) -> &'p Span {
        &self.ir[op].span
    }

    pub fn at(self, op: OpId) -> Location {
        self.ir.at(self.span(op))
    }

    pub fn underlying(self, op: OpId) -> GoType {
        self.model.program.underlying(&self.ir[op].ty)
    }

    pub fn users(self, op: OpId) -> impl Iterator<Item = OpId> {
        self.ir.users(op).iter().copied()
    }

    pub fn place(self, op: OpId) -> Option<&'p Place> {
        self.kind(op).place()
    }

    /// The operation that the statement or the expression at `span` starts with.
    pub fn first_op(self, span: &Span) -> Option<OpId> {
        self.ir.ops_within(span).first().copied()
    }

    /// Each field in each place, but for the embedded ones and oneofs on the way.
    pub fn field_accesses(self) -> impl Iterator<Item = FieldAccess<'p>> {
        let places = self.ops().filter_map(move |op| Some((op, self.place(op)?)));
        places.flat_map(|(op, place)| {
            place.steps.iter().enumerate().filter_map(move |(position, step)| match step {
                Step::Field(field, selector) if !field.is_transparent => {
                    Some(FieldAccess { op, field, selector, place, position })
                }
                _ => None,
            })
        })
    }

    pub fn call(self, op: OpId) -> Option<&'p Call> {
        if let OpKind::Call(call) = self.kind(op) { Some(call) } else { None }
    }

    /// The value that `op` calls a method on.
    pub fn receiver(self, op: OpId) -> Option<OpId> {
        self.call(op)?.receiver()
    }

    pub fn called_name(self, op: OpId) -> Option<&'p str> {
        self.call(op).map(|call| self.ir.text(&call.name))
    }

    /// The package and the name of what `op` calls, as the table of library functions has them.
    pub fn called(self, op: OpId) -> Option<(&'p str, &'p str)> {
        let call: &'p Call = self.call(op)?;
        let package: &str =
            if let Target::Builtin(_) = call.target { "builtin" } else { call.package.as_deref()? };
        Some((package, self.ir.text(&call.name)))
    }

    pub fn calls_builtin(self, op: OpId, name: &str) -> bool {
        self.called(op) == Some(("builtin", name))
    }

    /// Whether `op` calls a library function for which `fact` holds.
    pub fn has_fact(self, op: OpId, fact: Fact) -> bool {
        self.called(op).is_some_and(|(package, name)| fact.holds_for(package, name))
    }

    pub fn listed_effect(self, op: OpId) -> Option<Effect> {
        self.called(op).and_then(|(package, name)| Effect::of(package, name))
    }

    /// The function that `op` calls, if its code is at hand and the table does not speak for it.
    pub fn callee(self, op: OpId) -> Option<Self> {
        let Target::Function(id) = self.call(op)?.target else { return None };
        let callee = self.model.program.function(id)?;
        let is_read: bool = callee.function.body.is_some() && self.listed_effect(op).is_none();
        is_read.then(|| self.model.code(Unit::Function(callee)))
    }

    /// Whether `is_sought` accepts an operation of this function, or of one that it calls at any depth.
    /// It is not asked about those calls themselves.
    pub fn reaches(self, mut is_sought: impl FnMut(Self, OpId) -> bool) -> bool {
        let (mut pending, mut seen): (Vec<Self>, FxHashSet<UnitId>) = (vec![self], FxHashSet::default());
        while let Some(code) = pending.pop() {
            for op in code.ops() {
                match code.callee(op) {
                    Some(callee) => pending.extend(seen.insert(callee.ir.id).then_some(callee)),
                    None if is_sought(code, op) => return true,
                    None => {}
                }
            }
        }
        false
    }

    /// Whether `op` is the call of a `go` or a `defer`.
    pub fn is_put_off(self, op: OpId) -> bool {
        self.call(op).is_some_and(|call| call.timing == ir::Timing::Later)
    }
}

impl<'p> FieldAccess<'p> {
    /// The place of the struct or the message that has the field.
    pub fn owner(&self) -> Place {
        Place { root: self.place.root.clone(), steps: self.place.steps[..self.position].to_vec() }
    }

    /// The place of the field.
    pub fn place(&self) -> Place {
        self.owner().then(self.place.steps[self.position].clone())
    }

    /// The steps that go on into the field's value: `.Name` in `m.Pod.Name`.
    pub fn rest(&self) -> &'p [Step] {
        &self.place.steps[self.position + 1..]
    }
}
