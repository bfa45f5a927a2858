//! What the code shows before any name is compared: one value filled from the members of another.

use std::rc::Rc;

use crate::base::source::{Location, Span};
pub use crate::golang::ir::{Field, MessageId, Owner};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Direction {
    ToProto,
    ToGo,
}

/// Many flows share one.
pub type Path = Rc<[Field]>;

/// How much of a value reaches another, from the most to the least.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Role {
    /// The value itself, perhaps cast, behind a pointer or as an element.
    Same,
    /// An operator or a function makes the other from it.
    Derived,
    /// It picks among constants, as in a `switch` or a table.
    Chooses,
    /// Code that was not followed had both.
    Possible,
    /// It is only compared with zero or a bound.
    Tested,
}

/// A struct filled from a message, or a message from a struct or from another message.
pub struct Transfer {
    pub direction: Direction,
    /// The struct. Where a message is filled from another, that other one takes its place.
    pub go: Owner,
    pub message: MessageId,
    pub site: Site,
    pub flows: Vec<Flow>,
    /// It starts out as zero, so a member that is not set stays zero.
    pub is_fresh: bool,
    /// The function takes the source, and makes and returns the target.
    pub is_declared: bool,
    /// Code that was not followed got both values, or an encoder all of the struct, and may copy anything.
    pub is_open: bool,
    /// Members of the target that get something other than a constant or a member of the source.
    pub set_otherwise: Vec<Path>,
    /// Members of the target that a statement sets, be it only to a constant.
    pub assigned: Vec<Path>,
    /// Members of the source that went, with the target, into code that was not followed.
    pub handed_on: Vec<Path>,
    /// Members of the source that decide whether this literal is the one that is built.
    pub tested: Vec<Path>,
    /// Members of the source that the function reads, to whatever end.
    pub read: Vec<Path>,
}

/// Where a value is built.
#[derive(Clone, Debug)]
pub struct Site {
    /// Of the literal's type, else of the variable, else of the call that builds it.
    pub location: Location,
    /// `Function`, or `Type.Method`.
    pub function: String,
    /// The whole literal, if the copies are its elements.
    pub literal: Option<Span>,
    /// How the code writes the value that it fills, if it does so member by member.
    pub variable: Option<String>,
    /// How it writes the value that it converts from.
    pub source: Option<String>,
}

/// A member of the source that reaches a member of the target.
pub struct Flow {
    pub target: Path,
    pub source: Path,
    pub role: Role,
    /// The factor from source to target, if it is known.
    pub scale: Option<f64>,
    /// It is taken only in an `else`.
    pub is_fallback: bool,
    /// It went through a field of a third struct or message.
    pub is_indirect: bool,
    /// The function returns before it when some other member of the source is absent.
    pub is_skipped: bool,
    /// The keyed element, the assignment or the call that sets the target.
    pub statement: Location,
    /// The value within `statement`.
    pub value: Span,
    /// The name of the source's member, if the function of `statement` reads it.
    pub read: Option<Location>,
    /// `statement` is in the function of the site.
    pub is_at_site: bool,
}

/// The member that `path` goes into, past embedded structs and oneofs, and the steps within it.
pub fn split(path: &[Field]) -> Option<(&Field, &[Field])> {
    let start = path.iter().position(|step| !step.is_transparent).unwrap_or(path.len().saturating_sub(1));
    path.get(start..)?.split_first()
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::ToGo { Self::ToProto } else { Self::ToGo }
    }

    /// Of a target's part and a source's: the struct's, then the message's.
    pub fn sides<T>(self, target: T, source: T) -> (T, T) {
        match self {
            Self::ToGo => (target, source),
            Self::ToProto => (source, target),
        }
    }
}
