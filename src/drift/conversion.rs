//! One conversion of a pair, and what it does with each struct field.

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
    /// Code that was not followed got both values, and may copy anything.
    pub(super) is_open: bool,
    /// One for each struct field of the comparison.
    pub outcomes: Vec<Outcome>,
    /// One for each outcome. It means nothing where that is no loss.
    pub verdicts: Vec<Verdict>,
    /// The copies that the function of `site` makes itself, in the order of the text.
    pub copies: Vec<Copying>,
    /// The struct fields that a statement sets, be it only to a constant.
    pub assigned: FxHashSet<usize>,
    /// The struct fields that code which was not traced may fill.
    pub doubtful: FxHashSet<usize>,
    /// Where it reads members and sets them, in whichever function.
    pub(super) places: Vec<Location>,
}

pub struct Copying {
    pub go_field: usize,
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
    /// It is not copied, which is no loss unless the base shows otherwise.
    Excused(Excuse),
    Unassigned,
    Crossed(Crossing),
}

pub enum Excuse {
    /// The function has another use for it, copies it in another branch, or hands both values on.
    Handled,
    /// The conversion is not meant for all fields, or only another conversion ties these two.
    Partial,
    /// It is filled from another's counterpart, and no conversion says that this is wrong.
    Uncontradicted(Crossing),
}

/// What a change has to do with a gap, from the least to the most.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Verdict {
    /// The base has it too.
    Old,
    /// Any other that the change made. With no base, every gap.
    New,
    /// Both sides now have the field, and the conversion copied all that they had.
    FieldAdded(AddedTo),
    Crossed,
    CopyRemoved,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum AddedTo {
    Struct,
    Message,
    Both,
}

/// A struct field that is filled from something other than its counterpart.
pub struct Crossing {
    /// The struct field that the value belongs to. A field may have none.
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
    /// A cast gives it another value of the enum than its namesake.
    Miscast {
        namesake: String,
        becomes: String,
    },
}

impl Conversion {
    pub(super) fn copies_go_field(&self, go_field: usize) -> bool {
        matches!(self.outcomes[go_field], Outcome::Copied { .. })
    }

    pub(super) fn is_in_function_of(&self, other: &Self) -> bool {
        self.direction == other.direction
            && self.site.function == other.site.function
            && self.site.location.path() == other.site.location.path()
    }

    /// Takes in another conversion of the same site, and keeps the worse outcome for each struct field.
    pub(super) fn absorb(&mut self, other: &mut Self) {
        self.assigned.extend(&other.assigned);
        self.doubtful.extend(&other.doubtful);
        for go_field in 0..self.outcomes.len() {
            if other.gravity(go_field) > self.gravity(go_field) {
                std::mem::swap(&mut self.outcomes[go_field], &mut other.outcomes[go_field]);
                self.verdicts[go_field] = other.verdicts[go_field];
            }
        }
    }

    fn gravity(&self, go_field: usize) -> (Option<Verdict>, u8) {
        let verdict: Verdict = self.verdicts[go_field];
        match self.outcomes[go_field] {
            Outcome::Copied { .. } => (None, 0),
            Outcome::Untraced => (None, 1),
            Outcome::Excused(_) => (None, 2),
            Outcome::Unassigned => (Some(verdict), 3),
            Outcome::Crossed(_) => (Some(verdict), 4),
        }
    }
}

impl Verdict {
    pub fn is_error(self) -> bool {
        self > Self::New
    }
}

impl Outcome {
    /// Whether the field is seen not to be carried, with or without an excuse.
    pub fn is_gap(&self) -> bool {
        !matches!(self, Self::Copied { .. } | Self::Untraced)
    }

    pub(super) fn crossing(&self) -> Option<&Crossing> {
        match self {
            Self::Crossed(crossing) | Self::Excused(Excuse::Uncontradicted(crossing)) => Some(crossing),
            _ => None,
        }
    }

    pub(super) fn is_loss(&self) -> bool {
        matches!(self, Self::Unassigned | Self::Crossed(_))
    }
}
