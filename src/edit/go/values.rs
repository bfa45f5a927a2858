//! What kind of value an operation gives, and whether two give the same.

use std::mem::discriminant;

use super::code::Code;
use crate::golang::ir::library::{self, Fact};
use crate::golang::ir::{Make, OpId, OpKind, Owner, Place, Root, Step};
use crate::golang::typed::{Basic, GoType, TypeName};

impl<'p> Code<'p> {
    /// Whether the value shares no memory that may change: a number, a string or a time.
    pub fn is_flat(self, op: OpId) -> bool {
        match self.kind(op) {
            OpKind::Constant(_) | OpKind::Compute { .. } | OpKind::Presence(_) => true,
            OpKind::Address { .. } => false,
            OpKind::Load(place) if self.is_flat_library_field(place) => true,
            _ => self.is_flat_type(&self.ir[op].ty),
        }
    }

    pub fn is_flat_type(self, ty: &GoType) -> bool {
        matches!(ty, GoType::Named(name, _) if name.is("time", "Time"))
            || matches!(self.model.program.underlying(ty), GoType::Basic(basic) if basic != Basic::Error)
    }

    /// `pod.Name`, whose type the checker does not know.
    pub(super) fn is_flat_library_field(self, place: &Place) -> bool {
        matches!(place.steps.last(), Some(Step::Field(field, _))
            if !field.is_in_message() && library::is_flat_field(&field.name))
            && self.is_in_library_value(&place.root, &place.steps)
    }

    /// Whether it is a time, a Kubernetes object or of a well-known type. The checker reads none of those
    /// packages, so a value of unknown type is one if it is taken from one.
    pub fn is_library_value(self, op: OpId) -> bool {
        self.is_library_type(&self.ir[op].ty).unwrap_or_else(|| match self.kind(op) {
            OpKind::Call(call) => {
                call.package.as_deref().is_some_and(library::has_values)
                    || self.receiver(op).is_some_and(|receiver| self.is_library_value(receiver))
            }
            OpKind::Result(call, _) => self.is_library_value(*call),
            kind => kind.place().is_some_and(|place| self.is_in_library_value(&place.root, &place.steps)),
        })
    }

    /// Whether the last of `steps` is taken in a library value, or in a message that may hold one.
    pub fn is_in_library_value(self, root: &Root, steps: &[Step]) -> bool {
        let by_owner = steps.iter().rev().find_map(|step| match step {
            Step::Field(field, _) if let Owner::Struct(name) = &field.owner => {
                self.is_library_type(&GoType::named(name.clone()))
            }
            Step::Field(field, _) if field.is_in_message() => Some(true),
            _ => None,
        });
        by_owner.unwrap_or_else(|| match root {
            Root::Variable(variable) => self
                .is_library_type(&self.ir[*variable].ty)
                .unwrap_or_else(|| self.initial(*variable).is_some_and(|value| self.is_library_value(value))),
            Root::Global(name) => library::has_values(&name.package),
            Root::Value(value) => self.is_library_value(*value),
        })
    }

    /// `None` if the type is not known.
    fn is_library_type(self, ty: &GoType) -> Option<bool> {
        match self.model.program.unaliased(ty) {
            GoType::Unknown => None,
            GoType::Pointer(inner) | GoType::List(inner) | GoType::Map(_, inner) => {
                self.is_library_type(&inner)
            }
            GoType::Named(name, _) => Some(library::has_values(&name.package)),
            _ => Some(false),
        }
    }

    pub(super) fn is_constant(self, global: &TypeName) -> bool {
        self.model.program.value(global).is_some_and(|(_, spec)| spec.is_constant)
    }

    /// `nil`, `0`, `""`, `false` or `T{}`.
    pub fn is_zero(self, op: OpId) -> bool {
        match self.kind(op) {
            OpKind::Make(Make::Literal(_)) => self.elements(op).next().is_none(),
            kind => kind.is_zero() || matches!(kind, OpKind::Make(Make::Zero)),
        }
    }

    /// The operation that makes the value, if it is new: `T{}`, `&T{}`, `T_builder{}.Build()`, `new` or `make`.
    pub fn made(self, op: OpId) -> Option<OpId> {
        match self.place(op) {
            Some(Place { root: Root::Value(inner), steps }) if steps.is_empty() => self.made(*inner),
            _ => matches!(self.kind(op), OpKind::Make(_)).then_some(op),
        }
    }

    /// The literal that `op` stores an element of.
    pub fn literal_of(self, op: OpId) -> Option<OpId> {
        let OpKind::Store(Place { root: Root::Value(literal), .. }, _) = self.kind(op) else { return None };
        matches!(self.kind(*literal), OpKind::Make(Make::Literal(_))).then_some(*literal)
    }

    /// Where each element of `literal` goes, and its value.
    pub fn elements(self, literal: OpId) -> impl Iterator<Item = (&'p Place, OpId)> {
        self.users(literal).filter_map(move |op| match self.kind(op) {
            OpKind::Store(place, value) if self.literal_of(op) == Some(literal) => Some((place, *value)),
            _ => None,
        })
    }

    /// The `x` of `new(x)`, `ptr.To(x)` or `proto.Int64(x)`, and the literal of `&T{}`.
    pub fn boxed(self, op: OpId) -> Option<OpId> {
        match self.kind(op) {
            OpKind::Address { of: Place { root: Root::Value(inner), steps }, .. } if steps.is_empty() => {
                Some(*inner)
            }
            _ => self.argument_if(op, Fact::Boxes),
        }
    }

    /// The argument of a library function for which `fact` holds.
    pub fn argument_if(self, op: OpId, fact: Fact) -> Option<OpId> {
        self.call(op).filter(|call| !call.has_receiver && self.has_fact(op, fact))?.arguments.first().copied()
    }

    /// Whether the two give one value, as long as nothing changes between them.
    pub fn is_same(self, one: OpId, other: OpId) -> bool {
        match (self.kind(one), self.kind(other)) {
            _ if one == other => true,
            (OpKind::Load(first), OpKind::Load(second)) => self.is_same_place(first, second),
            (OpKind::Make(_), _) => false,
            (first, second) => {
                let mut operands = first.operands().into_iter().zip(second.operands());
                discriminant(first) == discriminant(second)
                    && self.ir.text(self.span(one)) == self.ir.text(self.span(other))
                    && first.place().zip(second.place()).is_none_or(|(a, b)| self.is_same_place(a, b))
                    && operands.all(|(a, b)| self.is_same(a, b))
            }
        }
    }

    /// `m.GetA().B` and `(*m).A.B` are one place. `list[i]` and `list[j]` are not.
    pub fn is_same_place(self, one: &Place, other: &Place) -> bool {
        fn steps(place: &Place) -> Vec<&Step> {
            place.steps.iter().filter(|step| !matches!(step, Step::Pointee)).collect()
        }
        let is_same_step = |(first, second): (&Step, &Step)| match (first, second) {
            (Step::Field(a, _), Step::Field(b, _)) => a == b,
            _ => first.index().zip(second.index()).is_some_and(|(a, b)| self.is_same(a, b)),
        };
        let is_same_root: bool = match (&one.root, &other.root) {
            (Root::Value(a), Root::Value(b)) => self.is_same(*a, *b),
            (a, b) => a == b,
        };
        is_same_root
            && steps(one).len() == steps(other).len()
            && steps(one).into_iter().zip(steps(other)).all(is_same_step)
    }
}
