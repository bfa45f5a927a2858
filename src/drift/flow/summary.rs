//! What a function does to its parameters and results, which each caller replays.

use std::borrow::Cow;

use super::heap::{MemberName, PlaceKind, Root, Store};
use super::value::{PlaceId, Value};
use crate::drift::transfer::{Field, Owner};
use crate::golang::ir::{Op, VariableId};

#[derive(Default)]
pub(super) struct Summary<'p> {
    pub places: Vec<PlaceKind<'p>>,
    pub effects: Vec<Effect<'p>>,
    pub results: Vec<Value<'p>>,
    pub captures: Vec<Capture>,
    pub parameter_count: usize,
    pub is_variadic: bool,
    /// The closure that it is the summary of.
    pub closure: Option<&'p Op>,
}

pub(super) enum Effect<'p> {
    Store(PlaceId, Store<'p>),
    Inputs(PlaceId, Value<'p>),
    Call(Call<'p>),
}

pub(super) struct Call<'p> {
    pub callee: Value<'p>,
    pub arguments: Vec<Argument<'p>>,
    /// The places that stand for its results until the callee is known.
    pub results: Vec<PlaceId>,
    pub order: usize,
}

#[derive(Clone)]
pub(super) struct Argument<'p> {
    pub value: Value<'p>,
    pub may_be_filled: bool,
}

pub(super) struct Capture {
    pub variable: VariableId,
    pub is_assigned: bool,
}

/// From a closure to a variable that it captures.
pub(super) fn capture_step(variable: VariableId) -> MemberName<'static> {
    Cow::Owned(Field { owner: Owner::Unknown, name: variable.0.to_string().into(), is_transparent: false })
}

impl<'p> Argument<'p> {
    pub fn read(value: Value<'p>) -> Self {
        Self { value, may_be_filled: false }
    }
}

impl Summary<'_> {
    pub fn is_rooted_in_parameter(&self, mut place: PlaceId) -> bool {
        while let PlaceKind::Member(owner, _) = &self.places[place.0] {
            place = *owner;
        }
        matches!(self.places[place.0], PlaceKind::Root(Root::Parameter(_) | Root::Captured(_)))
    }
}
