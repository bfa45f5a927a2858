//! Whether an expression can be repeated or left out, and whether it has the same value at another point.

use super::code::Code;
use super::route::{overlap, parts};
use crate::base::source::Span;
use crate::golang::ir::library::{self, Effect};
use crate::golang::ir::{Container, Make, OpId, OpKind, Place, Root, Step, Target};
use crate::golang::typed::GoType;

/// What the value of an expression depends on.
#[derive(Default)]
pub struct Inputs<'p> {
    pub places: Vec<&'p Place>,
    /// It has a call that may read other memory too.
    reads_more: bool,
}

impl<'p> Inputs<'p> {
    pub(super) fn of(place: &'p Place) -> Self {
        Self { places: vec![place], reads_more: false }
    }
}

impl<'p> Code<'p> {
    /// Whether the expression at `span` can be evaluated twice.
    pub fn is_repeatable(self, span: &Span) -> bool {
        self.ir.ops_within(span).into_iter().all(|op| self.effect(op) == Effect::None)
    }

    /// Whether nothing is lost if the expression at `span` is never evaluated.
    pub fn is_idle(self, span: &Span) -> bool {
        self.ir.ops_within(span).into_iter().all(|op| self.effect(op) <= Effect::Varies)
    }

    /// Of `op` alone, once its operands are at hand.
    pub fn effect(self, op: OpId) -> Effect {
        match self.kind(op) {
            _ if self.uses_channel(op) => Effect::Any,
            OpKind::Store(place, _) if self.literal_of(op).is_none() && !self.is_own_memory(place) => {
                Effect::Any
            }
            OpKind::Closure(_) | OpKind::Make(Make::Allocation) => Effect::Varies,
            OpKind::Call(_) if let Some(callee) = self.callee(op) => callee.effect_of_calling(),
            OpKind::Call(_) if self.is_reading_method(op) => Effect::None,
            OpKind::Call(_) => self.listed_effect(op).unwrap_or(Effect::Any),
            _ => Effect::None,
        }
    }

    /// Its result may hang on anything that it can reach, so it is never repeatable.
    fn effect_of_calling(self) -> Effect {
        if let Some(known) = self.model.effects.borrow().get(&self.ir.id) {
            return *known;
        }
        let mut most: Effect = Effect::Varies;
        self.reaches(|code, op| {
            most = most.max(code.effect(op));
            most == Effect::Any
        });
        self.model.effects.borrow_mut().insert(self.ir.id, most);
        most
    }

    pub(super) fn is_reading_method(self, op: OpId) -> bool {
        self.call(op)
            .is_some_and(|call| library::is_reading_method(self.ir.text(&call.name), call.result_count > 0))
            && self.receiver(op).is_some_and(|receiver| self.is_library_value(receiver))
    }

    pub fn uses_channel(self, op: OpId) -> bool {
        let last: Option<&Step> = self.place(op).and_then(|place| place.steps.last());
        matches!(last, Some(Step::Element { container: Container::Channel, .. }))
    }

    /// Whether no caller can see a store to `place`: it is in a variable, or a member of a value that was made here.
    fn is_own_memory(self, place: &Place) -> bool {
        matches!(place.root, Root::Variable(variable)
            if self.is_held_directly(place) || (place.steps.len() == 1 && self.is_made_here(variable)))
    }

    /// Whether no pointer, list or map lies between the root of `place` and its end.
    pub(super) fn is_held_directly(self, place: &Place) -> bool {
        let root: GoType = match place.root {
            Root::Variable(variable) => self.ir[variable].ty.clone(),
            Root::Value(value) => self.ir[value].ty.clone(),
            Root::Global(_) => GoType::Unknown,
        };
        let field_type = |whole: GoType, step: &Step| match (self.model.program.underlying(&whole), step) {
            (GoType::Struct(fields), Step::Field(field, _)) => Some(fields.field(&field.name)?.ty.clone()),
            _ => None,
        };
        place.steps.iter().try_fold(root, field_type).is_some()
    }

    /// Whether only a store that names its variable can change `place`.
    fn is_private(self, place: &Place) -> bool {
        self.is_held_directly(place)
            && match &place.root {
                Root::Variable(variable) => !self.is_exposed(*variable),
                Root::Global(name) => self.is_constant(name),
                Root::Value(_) => true,
            }
    }

    /// Of the expression at `span`. `&x` counts as reading `x`.
    pub fn inputs(self, span: &Span) -> Inputs<'p> {
        let mut inputs = Inputs::default();
        for op in self.ir.ops_within(span) {
            match self.kind(op) {
                OpKind::Load(place) | OpKind::Address { of: place, .. } => inputs.places.push(place),
                OpKind::Call(call) => {
                    inputs.reads_more |=
                        self.effect(op) != Effect::None || !call.arguments.iter().all(|it| self.is_flat(*it));
                }
                _ => {}
            }
        }
        inputs
    }

    /// Whether `inputs` are, each time that `to` runs, what they were when `from` was last about to.
    pub fn stay(self, inputs: &Inputs<'_>, from: OpId, to: OpId) -> bool {
        if self.ir.routine_of(from) != self.ir.routine_of(to) {
            // A closure may run at any time.
            return !inputs.reads_more
                && inputs.places.iter().all(|place| self.is_private(place))
                && self.leave_alone(self.ops().filter(|op| self.ir.can_precede(from, *op)), inputs);
        }
        let walk = self.ir.paths().before(to, |op| op == from);
        from == to || (!walk.is_open && self.leave_alone(walk.passed.into_iter().chain([from]), inputs))
    }

    /// Whether none of `ops` can change any of `inputs`.
    pub fn leave_alone(self, ops: impl IntoIterator<Item = OpId>, inputs: &Inputs<'_>) -> bool {
        let shared: Vec<&Place> =
            inputs.places.iter().copied().filter(|place| !self.is_private(place)).collect();
        let may_change = |op: OpId| match self.kind(op) {
            _ if self.literal_of(op).is_some() => false,
            OpKind::Store(target, _) if !self.uses_channel(op) => {
                let is_named = |read: &&Place| {
                    read.root == target.root && overlap(parts(&read.steps), parts(&target.steps))
                };
                let is_aliased =
                    || inputs.reads_more || shared.iter().any(|read| self.may_alias(target, read));
                inputs.places.iter().any(is_named) || (is_aliased() && !self.is_private(target))
            }
            _ => (inputs.reads_more || !shared.is_empty()) && self.may_change_anything(op),
        };
        !ops.into_iter().any(may_change)
    }

    /// Two pointers may lead to one struct, so a store to a field is taken to be one to that field of any value.
    fn may_alias(self, target: &Place, read: &Place) -> bool {
        match (parts(&target.steps[target.steps.len().saturating_sub(1)..]).next(), target.variable()) {
            (Some(last), _) => parts(&read.steps).any(|part| part == last),
            (None, Some(variable)) if self.is_flat_type(&self.ir[variable].ty) => {
                matches!(read.steps.last(), Some(Step::Pointee))
            }
            // All of a value is overwritten, with whatever fields it has.
            (None, _) => true,
        }
    }

    /// A library's function that is given only numbers and strings can reach none of the program's memory.
    fn may_change_anything(self, op: OpId) -> bool {
        let is_given_nothing = self.call(op).is_some_and(|call| {
            matches!(call.target, Target::External)
                && !call.has_receiver
                && call.arguments.iter().all(|argument| self.is_flat(*argument))
        });
        self.effect(op) == Effect::Any && !is_given_nothing
    }
}
