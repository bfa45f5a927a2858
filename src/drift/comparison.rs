//! One struct beside one message: which field carries each option, and what each conversion does with it.
//! An *option* is a field of the struct, or of a struct that it embeds. A *field* is the message's.

use std::collections::HashMap;

use rustc_hash::FxHashSet;

use super::conversion::{Conversion, Outcome};
use super::shape::{Fit, Loss, Shape};
use super::transfer::Direction;
use crate::base::finding::Subject;
use crate::base::source::Location;
use crate::golang::typed::{StructField, TypeName};
use crate::schema::{Field, Message, ProtoFile};

pub struct Comparison<'a> {
    /// For an unnamed struct, the name of the option that has it.
    pub go: TypeName,
    pub file: &'a ProtoFile,
    pub message: &'a Message,
    pub basis: Basis,
    pub options: Vec<GoOption<'a>>,
    pub conversions: Vec<Conversion>,
    /// The options and fields that `ignore` names, each with its key there.
    pub ignored: HashMap<String, String>,
    /// The options whose findings may well be meant.
    pub debatable: FxHashSet<String>,
    /// The numbers of the fields that carry an option or some other part of the struct.
    pub(super) used_fields: FxHashSet<i32>,
}

/// Why a struct and a message are compared.
#[derive(Clone)]
pub enum Basis {
    /// With the place of its `struct` key. The preset has none.
    Configured(Option<Location>),
    /// An option of a configured pair holds the struct.
    Nested,
    /// The code copies between them. They may differ on purpose, so less is reported.
    Discovered,
}

pub struct GoOption<'a> {
    pub go: StructField,
    pub doc: Vec<String>,
    /// The embedded structs that it is promoted from, the outermost first.
    pub promoted_from: Vec<String>,
    pub shape: Shape,
    pub carrier: Carrier,
    pub field: Option<&'a Field>,
    /// The older fields that `field` is the peer of.
    pub superseded: Vec<&'a Field>,
    pub fit: Fit<'a>,
}

/// What shows how an option crosses the wire.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Carrier {
    /// `rename` names its field.
    Renamed,
    Namesake,
    /// The code copies it to or from its field.
    Copied,
    /// It has no field of its own, and goes into another option's or into another message.
    Shared,
    /// It has no field, and the conversions have another use or source for it.
    Local,
    None,
}

/// A `time.Duration` that is written in one unit and read in another. Each is in nanoseconds.
pub struct Units<'c> {
    pub written: (f64, &'c Conversion),
    pub read: (f64, &'c Conversion),
}

impl<'a> Comparison<'a> {
    pub fn is_discovered(&self) -> bool {
        matches!(self.basis, Basis::Discovered)
    }

    /// Whether `name` is that of the struct or of the message, in full or from some dot or slash on.
    pub fn is_called(&self, name: &str) -> bool {
        let ends_in_name = |full: &str| {
            full.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '/']))
        };
        ends_in_name(&self.go.to_string()) || ends_in_name(self.message.name.as_str())
    }

    pub fn is_ignored(&self, name: &str) -> bool {
        self.ignored.contains_key(name)
    }

    pub fn subject(&self, option: &GoOption<'_>) -> Subject {
        Subject::member(&*self.go.name, &*option.go.name)
    }

    pub(super) fn converts(&self, direction: Direction) -> bool {
        self.conversions.iter().any(|conversion| conversion.direction == direction && conversion.is_whole)
    }

    /// Whether the two are meant to hold the same: it is configured so, or they mostly match and the code
    /// converts both ways.
    fn is_mirror(&self) -> bool {
        let matched = self.options.iter().filter(|option| option.field.is_some()).count();
        let mostly_match = 2 * matched >= self.options.len().max(self.message.live_fields().count());
        !self.is_discovered()
            || (mostly_match && self.converts(Direction::ToGo) && self.converts(Direction::ToProto))
    }

    /// The options that should cross the wire and cannot.
    pub fn missing(&self) -> impl Iterator<Item = &GoOption<'a>> {
        let (is_mirror, is_configured) = (self.is_mirror(), !self.is_discovered());
        self.options.iter().filter(move |option| match option.carrier {
            Carrier::Local => is_configured,
            Carrier::None => {
                is_configured || (is_mirror && !matches!(option.shape, Shape::Unsendable | Shape::Interface))
            }
            _ => false,
        })
    }

    /// The live fields that carry nothing of the struct.
    pub fn unused_fields(&self) -> impl Iterator<Item = &'a Field> {
        self.message.live_fields().filter(|field| !self.used_fields.contains(&field.number))
    }

    /// The unused fields that should have an option.
    pub fn orphans(&self) -> impl Iterator<Item = &'a Field> {
        let is_mirror = self.is_mirror();
        self.unused_fields().filter(move |_| is_mirror)
    }

    /// The options whose field cannot hold them. In a discovered pair, only those that are sent and cut.
    pub fn misfits(&self) -> impl Iterator<Item = &GoOption<'a>> {
        let is_sent = |index: usize| {
            let mut sending =
                self.conversions.iter().filter(|conversion| conversion.direction == Direction::ToProto);
            sending.any(|conversion| matches!(conversion.outcomes[index], Outcome::Copied { .. }))
        };
        let misfits = self.options.iter().enumerate().filter(move |(index, option)| match option.fit {
            Fit::No(loss) => !self.is_discovered() || (loss == Loss::Digits && is_sent(*index)),
            _ => false,
        });
        misfits.map(|(_, option)| option)
    }

    /// The durations that are read in another unit than they are written in.
    pub fn unit_conflicts(&self) -> impl Iterator<Item = (&GoOption<'a>, Units<'_>)> {
        let durations =
            self.options.iter().enumerate().filter(|(_, option)| matches!(option.shape, Shape::Duration));
        durations.filter_map(|(index, option)| {
            let units = |direction: Direction| {
                let conversions =
                    self.conversions.iter().filter(move |conversion| conversion.direction == direction);
                conversions.filter_map(move |conversion| match conversion.outcomes[index] {
                    Outcome::Copied { scale } if direction == Direction::ToGo => Some((scale?, conversion)),
                    Outcome::Copied { scale } => Some((scale?.recip(), conversion)),
                    _ => None,
                })
            };
            let differ = |units: &Units<'_>| (units.written.0 / units.read.0 - 1.0).abs() > 1e-6;
            let (written, read) = (units(Direction::ToProto).next()?, units(Direction::ToGo).next()?);
            let readers = units(Direction::ToGo).map(|read| Units { written, read });
            let writers = units(Direction::ToProto).map(|written| Units { written, read });
            Some((option, readers.chain(writers).find(differ)?))
        })
    }

    /// Each option of each conversion, with what the conversion does with it.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Conversion, &GoOption<'a>, &Outcome)> {
        self.conversions.iter().flat_map(|conversion| {
            self.options
                .iter()
                .zip(&conversion.outcomes)
                .map(move |(option, outcome)| (conversion, option, outcome))
        })
    }
}
