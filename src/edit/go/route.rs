//! The way from a value to an object that it holds: `[pods, element]` leads from a `box` to `box.pods[0]`.

use super::code::Code;
use crate::golang::ir::{Owner, Step};

/// In a recursive type a route would grow forever. Cut short, it leads to something that holds the object.
const LONGEST: usize = 6;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Part<'p> {
    Field(&'p str),
    /// Any element of a list or a map.
    Element,
}

#[derive(Clone, Default, Eq, Hash, PartialEq)]
pub(super) struct Route<'p> {
    parts: Vec<Part<'p>>,
    /// The object is the memory at the route's end, as after `&box.pod`, and not what a pointer there leads to.
    pub is_addressed: bool,
    /// The route ends at a part of the object.
    pub is_inside: bool,
}

/// Pointers and embedded structs are no parts, as code can go through them without a word.
pub fn parts(steps: &[Step]) -> impl Iterator<Item = Part<'_>> {
    steps.iter().filter_map(|step| match step {
        Step::Field(field, _) if !field.is_transparent => Some(Part::Field(&field.name)),
        Step::Element { .. } => Some(Part::Element),
        _ => None,
    })
}

/// Whether one of two ways into a value is the other, or goes on from it.
pub fn overlap<'p>(one: impl Iterator<Item = Part<'p>>, other: impl Iterator<Item = Part<'p>>) -> bool {
    one.zip(other).all(|(first, second)| first == second)
}

impl<'p> Route<'p> {
    /// Whether the value is the object, or a part of it.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// From a value that has the present one at `outer`.
    pub fn behind(&self, outer: impl IntoIterator<Item = Part<'p>>) -> Self {
        Self { parts: outer.into_iter().chain(self.parts.iter().copied()).take(LONGEST).collect(), ..*self }
    }

    /// From an element of the list that the value is.
    pub fn in_element(&self) -> Self {
        Self { parts: self.parts.iter().copied().skip(1).collect(), ..*self }
    }

    /// What is left after `steps`, and whether they lead into the object. `None` if they lead elsewhere.
    pub fn after(&self, steps: &'p [Step], code: Code<'p>) -> Option<(Self, bool)> {
        let (mut left, mut enters): (&[Part<'p>], bool) = (&self.parts, false);
        let mut is_inside: bool = self.is_inside;
        for step in steps {
            match (parts(std::slice::from_ref(step)).next(), left) {
                (part, []) => (enters, is_inside) = (true, is_inside || part.is_some()),
                (None, _) => {}
                (Some(part), [next, rest @ ..]) if part == *next => left = rest,
                // `pod.Name` is in `pod.ObjectMeta`, which only the declaration of `Pod` would show.
                _ if code.is_of_unread_struct(step) => (left, enters, is_inside) = (&[], true, true),
                _ => return None,
            }
        }
        Some((Self { parts: left.to_vec(), is_inside, ..*self }, enters))
    }
}

impl Code<'_> {
    fn is_of_unread_struct(self, step: &Step) -> bool {
        matches!(step, Step::Field(field, _)
            if matches!(&field.owner, Owner::Struct(name) if self.model.program.definition(name, &[]).is_none()))
    }
}
