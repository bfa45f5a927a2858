//! One conversion of a pair, and what it does with each option.

use rustc_hash::FxHashSet;

use super::transfer::{Direction, Site};
use crate::base::finding::Subject;
use crate::base::source::{Location, Span};

pub struct Conversion {
    pub direction: Direction,
    pub site: Site,
    /// It is meant to convert all of the value, and not to set a few fields.
    pub is_whole: bool,
    /// What it leaves out stays zero, and does not keep an earlier value.
    pub is_fresh: bool,
    /// Its function takes the one type and returns the other.
    pub(super) is_declared: bool,
    /// It is written out in passing, though a function that converts more is at hand.
    pub(super) is_excerpt: bool,
    /// One for each option of the comparison.
    pub outcomes: Vec<Outcome>,
    /// The copies that the function of `site` makes itself, in the order of the text.
    pub copies: Vec<Copying>,
    /// The options that a statement sets, be it only to a constant.
    pub assigned: FxHashSet<usize>,
    /// The options that code which was not traced may fill.
    pub doubtful: FxHashSet<usize>,
    /// Where it reads members and sets them, in whichever function.
    pub(super) places: Vec<Location>,
}

pub struct Copying {
    pub option: usize,
    /// The element of the literal, the assignment, or the call of a setter.
    pub statement: Span,
    pub value: Span,
}

pub enum Outcome {
    /// The value comes from the counterpart, times `scale` if that is known.
    Copied {
        scale: Option<f64>,
    },
    /// It is not seen to be copied here, but may be.
    Untraced,
    Unassigned,
    Crossed(Crossing),
}

/// An option that is filled from something other than its counterpart.
pub struct Crossing {
    /// The option that the value belongs to. A field may have none.
    pub from: Option<usize>,
    /// The member that is read, as the code writes it.
    pub member: String,
    pub statement: Location,
    /// The name of that member, if the function of `statement` reads it.
    pub read: Option<Location>,
}

/// A value of an enum that is not converted rightly.
pub struct EnumFault {
    pub value: Subject,
    pub declaration: Option<Location>,
    pub location: Location,
    pub function: String,
    pub loss: EnumLoss,
}

pub enum EnumLoss {
    NoCase {
        becomes: Option<String>,
    },
    /// It is sent and received, and is then another.
    Changed {
        becomes: String,
        sent_at: Location,
    },
}

impl Outcome {
    pub(super) fn is_loss(&self) -> bool {
        matches!(self, Self::Unassigned | Self::Crossed(_))
    }
}
