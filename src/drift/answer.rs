//! What the search for a witness gives.

use crate::base::source::Location;

/// Whether a field is set before a conversion, lost in it, and read after it.
#[derive(Clone)]
pub struct Witness {
    pub set: Answer,
    pub lost: Answer,
    pub read: Answer,
    /// How many fields its conversion leaves out or crosses. For a missing field, how many the message lacks.
    pub losses: usize,
}

#[derive(Clone)]
pub enum Answer {
    No,
    Unknown(Obstacle),
    Yes(Location, Actor),
}

/// Why there is no answer.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// The value goes through code that cannot be followed.
    Untraced,
    /// The field is filled again, perhaps not on every path.
    Refilled,
    /// The conversion gives the field a value of its own.
    Replaced,
    /// The conversion takes a part of the value in passing.
    Excerpt,
    /// The search reached its limit.
    Budget,
}

/// Who sets, loses or reads the field at a place.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Actor {
    /// The code there names the field.
    Code,
    /// A decoder or an encoder.
    Codec,
    /// The other end of an RPC.
    OtherEnd,
    /// The users of an exported API, or the module that declares the struct.
    OtherModule,
}

impl Witness {
    pub fn is_proven(&self) -> bool {
        self.set.is_yes() && self.lost.is_yes() && self.read.is_yes()
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self.set, Answer::No) || matches!(self.read, Answer::No)
    }
}

impl Answer {
    pub fn is_yes(&self) -> bool {
        matches!(self, Self::Yes(..))
    }

    /// Whether it is code that names the field, which no other answer can better.
    pub(super) fn is_named_in_code(&self) -> bool {
        matches!(self, Self::Yes(_, Actor::Code))
    }

    pub(super) fn strength(&self) -> u8 {
        match self {
            Self::No => 0,
            Self::Unknown(_) => 1,
            Self::Yes(..) => 2 + u8::from(self.is_named_in_code()),
        }
    }

    /// Keeps the stronger of the two.
    pub(super) fn raise(&mut self, other: Self) {
        if other.strength() > self.strength() {
            *self = other;
        }
    }
}
