//! A value, as the places that it may come from.

use smallvec::{SmallVec, smallvec};

use crate::base::source::Span;
use crate::drift::transfer::Role;
use crate::golang::ir::Body;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) struct PlaceId(pub usize);

/// A constant comes from no place, and most other values from one.
#[derive(Clone, Default)]
pub(super) struct Value<'p>(SmallVec<[Part<'p>; 1]>);

#[derive(Clone, Copy)]
pub(super) struct Part<'p> {
    pub place: PlaceId,
    pub role: Role,
    /// The factor that was applied to it, if that is known.
    pub scale: Option<f64>,
    /// It is taken only in an `else`.
    pub is_fallback: bool,
    /// It went through an encoder or a decoder, which takes every field.
    pub is_serialised: bool,
    pub read: Option<Read<'p>>,
}

/// The `operand.name` that read a value.
#[derive(Clone, Copy)]
pub(super) struct Read<'p> {
    pub body: &'p Body,
    pub operand: &'p Span,
    pub name: &'p Span,
}

impl<'p> Part<'p> {
    pub fn of(place: PlaceId) -> Self {
        Self {
            place,
            role: Role::Same,
            scale: Some(1.0),
            is_fallback: false,
            is_serialised: false,
            read: None,
        }
    }

    pub fn is_same(&self) -> bool {
        self.role == Role::Same
    }

    /// This part, after what happened to `later`, whose place held it.
    pub fn through(self, later: &Self) -> Self {
        Self {
            role: self.role.max(later.role),
            scale: self.scale.zip(later.scale).map(|(first, second)| first * second),
            is_fallback: self.is_fallback || later.is_fallback,
            is_serialised: self.is_serialised || later.is_serialised,
            ..self
        }
    }

    pub fn weakened(self, role: Role) -> Self {
        Self { role: self.role.max(role), scale: None, ..self }
    }
}

impl<'p> Value<'p> {
    pub fn of(place: PlaceId) -> Self {
        Self(smallvec![Part::of(place)])
    }

    pub fn parts(&self) -> &[Part<'p>] {
        &self.0
    }

    pub fn is_constant(&self) -> bool {
        self.0.is_empty()
    }

    /// The places that the value is, and is not merely made from.
    pub fn places(&self) -> impl Iterator<Item = PlaceId> {
        self.0.iter().filter(|part| part.is_same()).map(|part| part.place)
    }

    pub fn add(&mut self, part: Part<'p>) {
        match self.0.iter_mut().find(|known| known.place == part.place && known.role == part.role) {
            Some(known) => {
                known.is_fallback &= part.is_fallback;
                known.is_serialised |= part.is_serialised;
                known.scale = known.scale.filter(|_| known.scale == part.scale);
            }
            None => self.0.push(part),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for part in &other.0 {
            self.add(*part);
        }
    }

    pub fn map(&self, change: impl FnMut(Part<'p>) -> Part<'p>) -> Self {
        self.0.iter().copied().map(change).collect()
    }

    pub fn weakened(&self, role: Role) -> Self {
        self.map(|part| part.weakened(role))
    }

    /// The result of multiplying by a constant.
    pub fn scaled(&self, factor: Option<f64>) -> Self {
        self.map(|part| part.through(&Part { role: Role::Derived, scale: factor, ..Part::of(part.place) }))
    }
}

impl<'p> FromIterator<Part<'p>> for Value<'p> {
    fn from_iter<I: IntoIterator<Item = Part<'p>>>(parts: I) -> Self {
        let mut value = Self::default();
        for part in parts {
            value.add(part);
        }
        value
    }
}
