//! Where values of many types part ways, as after a `chan any`, a search takes only the steps that its type can.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::Slot;
use crate::base::limits;
use crate::golang::ir::{Field, MessageId, Owner};
use crate::golang::typed::{GoType, Program};

/// The structs and messages that a value can be, or be a list or a map of.
#[derive(Clone)]
pub(super) enum PossibleTypes {
    Any,
    Only(Rc<[Owner]>),
}

/// The next steps from one point, by the types of value that can take each.
pub(super) struct ByType<T> {
    for_any: Vec<T>,
    by_owner: FxHashMap<Owner, Vec<T>>,
    all: Vec<T>,
}

impl PossibleTypes {
    /// A struct also stands for those that it embeds.
    pub fn of(program: &Program<'_>, ty: &GoType) -> Self {
        let (mut pending, mut owners): (Vec<GoType>, Vec<Owner>) = (vec![ty.clone()], Vec::new());
        for _ in 0..limits::GO_TYPE_DEPTH {
            let Some(ty) = pending.pop() else { return Self::Only(owners.into()) };
            match (program.unaliased(&ty), program.underlying(&ty)) {
                (_, GoType::Pointer(inner) | GoType::List(inner) | GoType::Channel(inner))
                | (_, GoType::Map(_, inner)) => pending.push(GoType::clone(&inner)),
                (GoType::Named(name, _), GoType::Struct(members)) => {
                    owners.push(Owner::Struct(name));
                    let embedded = members.fields.iter().filter(|field| field.is_embedded);
                    pending.extend(embedded.map(|field| field.ty.clone()));
                }
                (GoType::Named(own, _), GoType::Named(name, _))
                    if let Some((_, message)) = program.generated.message(&name) =>
                {
                    owners.extend([Owner::Struct(own), Owner::Message(MessageId::of(message))]);
                }
                _ => break,
            }
        }
        Self::Any
    }

    pub fn of_slot(slot: &Slot) -> Self {
        known_owner(slot).map_or(Self::Any, |owner| Self::Only([owner.clone()].into()))
    }

    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Any) { other() } else { self }
    }

    /// Whether a cast from the one to the other gives the fields another owner.
    pub fn differs_from(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Only(one), Self::Only(other)) if one != other)
    }
}

impl<T> ByType<T> {
    /// The steps that a value with the field `slot` can take.
    pub fn open_to(&self, slot: &Slot) -> impl Iterator<Item = &T> {
        let (own, shared): (&[T], &[T]) = match known_owner(slot) {
            Some(owner) => (self.by_owner.get(owner).map_or(&[], Vec::as_slice), &self.for_any),
            None => (&self.all, &[]),
        };
        own.iter().chain(shared)
    }

    pub fn all(&self) -> &[T] {
        &self.all
    }
}

impl<T: Copy> FromIterator<(T, PossibleTypes)> for ByType<T> {
    fn from_iter<I: IntoIterator<Item = (T, PossibleTypes)>>(steps: I) -> Self {
        let mut sorted = Self { for_any: Vec::new(), by_owner: FxHashMap::default(), all: Vec::new() };
        for (step, types) in steps {
            sorted.all.push(step);
            match types {
                PossibleTypes::Any => sorted.for_any.push(step),
                PossibleTypes::Only(owners) => {
                    owners
                        .iter()
                        .for_each(|owner| sorted.by_owner.entry(owner.clone()).or_default().push(step));
                }
            }
        }
        sorted
    }
}

fn known_owner(slot: &Slot) -> Option<&Owner> {
    match slot {
        Slot::Field(Field { owner: Owner::Unknown, .. }) | Slot::Variable(_) => None,
        Slot::Field(Field { owner, .. }) => Some(owner),
    }
}
