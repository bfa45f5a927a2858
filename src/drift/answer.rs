//! What the search for a witness gives.

use crate::base::source::Location;

/// Whether a field that a conversion loses is set before it, and read after it.
#[derive(Clone)]
pub struct Witness {
    pub set: Answer,
    /// The conversion.
    pub lost: Location,
    pub read: Answer,
    /// The conversion only updates a value, takes an excerpt of it in passing, or gives the field one of its own, or
    /// the field is unexported.
    pub may_be_meant: bool,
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
    /// The message is sent, and was not seen to get to a receiving conversion.
    Unconnected,
    /// The search reached its limit.
    Budget,
}

/// Who sets or reads the field at a place.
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
        // A program that only decodes a field and encodes it again mostly gets back what it stored.
        let is_only_stored =
            matches!((&self.set, &self.read), (Answer::Yes(_, Actor::Codec), Answer::Yes(_, Actor::Codec)));
        self.set.is_yes() && self.read.is_yes() && !self.may_be_meant && !is_only_stored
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
    pub(super) fn is_seen(&self) -> bool {
        matches!(self, Self::Yes(_, Actor::Code))
    }

    pub(super) fn strength(&self) -> u8 {
        match self {
            Self::No => 0,
            Self::Unknown(_) => 1,
            Self::Yes(..) => 2 + u8::from(self.is_seen()),
        }
    }

    /// Keeps the stronger of the two.
    pub(super) fn raise(&mut self, other: Self) {
        if other.strength() > self.strength() {
            *self = other;
        }
    }
}
