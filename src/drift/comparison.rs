//! One struct beside one message: which message field carries each struct field, and what each conversion does
//! with it. In names, `go_field` is a field of the struct or of one that it embeds, and `field` is the message's.

use std::collections::HashMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::Witness;
use super::conversion::{Conversion, EnumFault, Outcome, Verdict};
use super::shape::{Fit, Shape};
use super::transfer::{Direction, MessageId, Owner};
use crate::base::allow::Allow;
use crate::base::finding::Subject;
use crate::base::source::Location;
use crate::golang::typed::{StructField, TypeName};
use crate::schema::{Field, Message, ProtoFile};

pub struct Comparison<'a> {
    /// For an unnamed struct, the name of the struct field that has it.
    pub go: TypeName,
    pub file: &'a ProtoFile,
    pub message: &'a Message,
    pub basis: Basis,
    pub go_fields: Vec<ComparedField<'a>>,
    pub conversions: Vec<Conversion>,
    /// The struct fields and fields that `ignore` names, each with its key there.
    pub ignored: HashMap<String, String>,
    /// False for a message that is known only by another module's generated code.
    pub is_schema_ours: bool,
    pub enum_faults: Vec<EnumFault>,
    /// Only a discovered pair has any.
    pub(super) witnesses: FxHashMap<Gap, Witness>,
    /// The numbers of the fields that carry a struct field or some other part of the struct.
    pub(super) used_fields: FxHashSet<i32>,
    /// The numbers of those that one conversion fills and another reads, as is done with a format's version.
    pub(super) round_trip_fields: FxHashSet<i32>,
    /// The numbers of those that carried nothing at the base either.
    pub(super) old_orphans: FxHashSet<i32>,
}

/// Where a struct field is lost, by indices.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Gap {
    pub go_field: usize,
    /// `None` if no one conversion is at fault: the struct field has no field, or its units differ.
    pub conversion: Option<usize>,
}

/// Why a struct and a message are compared.
#[derive(Clone)]
pub enum Basis {
    /// With the place of its `struct` key. The preset has none.
    Configured(Option<Location>),
    /// A struct field of a configured pair holds the struct.
    Nested,
    /// The code copies between them. They may differ on purpose, so less is reported.
    Discovered,
    /// As `Discovered`, but the code fills the message from this other one, which stands in for the struct.
    Rebuilt(MessageId),
}

pub struct ComparedField<'a> {
    pub go: StructField,
    /// The type that declares it.
    pub(super) owner: Owner,
    pub doc: Vec<String>,
    /// The embedded structs that it is promoted from, the outermost first.
    pub promoted_from: Vec<String>,
    pub shape: Shape,
    pub carrier: Carrier,
    pub field: Option<&'a Field>,
    /// The older fields that `field` is the peer of.
    pub superseded: Vec<&'a Field>,
    pub fit: Fit<'a>,
    /// At the base too it had no field, or its units differed.
    pub(super) has_old_gap: bool,
}

/// What shows how a struct field crosses the wire.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Carrier {
    /// `rename` names its field.
    Renamed,
    Namesake,
    /// The code copies it to or from its field.
    Copied,
    /// It has no field of its own, and goes into another struct field's or into another message.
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

impl Basis {
    pub(super) fn is_discovered(&self) -> bool {
        matches!(self, Self::Discovered | Self::Rebuilt(_))
    }
}

impl ComparedField<'_> {
    /// Whether it has a field, and neither of the two is deprecated.
    pub(super) fn is_live_on_both_sides(&self) -> bool {
        self.field.is_some_and(|field| !field.is_deprecated())
            && !self.doc.iter().any(|line| line.starts_with("Deprecated:"))
    }
}

impl<'a> Comparison<'a> {
    /// Callers that each add to one function's value share its site, where the worst outcome is shown.
    pub(super) fn merged(mut self) -> Self {
        self.conversions.dedup_by(|later, kept| {
            let is_same: bool = later.is_in_function_of(kept)
                && later.site.location.span.start == kept.site.location.span.start;
            if is_same {
                kept.absorb(later);
            }
            is_same
        });
        self
    }

    pub fn is_discovered(&self) -> bool {
        self.basis.is_discovered()
    }

    pub fn is_rebuilt(&self) -> bool {
        matches!(self.basis, Basis::Rebuilt(_))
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

    pub fn subject(&self, go_field: &ComparedField<'_>) -> Subject {
        Subject::member(&*self.go.name, &*go_field.go.name)
    }

    pub(super) fn is_two_way(&self) -> bool {
        let converts = |direction: Direction| {
            self.conversions.iter().any(|conversion| conversion.direction == direction && conversion.is_whole)
        };
        converts(Direction::ToGo) && converts(Direction::ToProto)
    }

    /// Whether the two are meant to hold the same: it is configured so, or the code converts both ways.
    fn is_mirror(&self) -> bool {
        !self.is_discovered() || self.is_two_way()
    }

    /// Whether they look like two things: the struct has a field that the message lacks, and the message has one
    /// that the conversions do not take there and back.
    pub(super) fn only_overlaps(&self) -> bool {
        let carriers: FxHashSet<i32> =
            self.go_fields.iter().filter_map(|go_field| Some(go_field.field?.number)).collect();
        let serves_pair = |number: &i32| carriers.contains(number) || self.round_trip_fields.contains(number);
        self.message.live_fields().any(|field| !serves_pair(&field.number))
            && self.go_fields.iter().any(|go_field| go_field.carrier == Carrier::None)
    }

    /// The struct fields that cannot cross the wire, though the others do.
    pub fn fieldless(&self) -> impl Iterator<Item = &ComparedField<'a>> {
        let (is_mirror, is_configured) = (self.is_mirror(), !self.is_discovered());
        self.go_fields.iter().filter(move |go_field| match go_field.carrier {
            Carrier::Local => is_configured,
            Carrier::None => {
                is_configured
                    || (is_mirror && !matches!(go_field.shape, Shape::Unsendable | Shape::Interface))
            }
            _ => false,
        })
    }

    /// Those of [`Self::fieldless`] that may be set and read.
    pub fn missing(&self) -> impl Iterator<Item = &ComparedField<'a>> {
        self.fieldless().filter(|go_field| !self.witness(go_field, None).is_some_and(Witness::is_refuted))
    }

    /// How many fields `conversion` leaves out or crosses. With none, how many the message lacks.
    pub(super) fn losses(&self, conversion: Option<&Conversion>) -> usize {
        let Some(conversion) = conversion else { return self.fieldless().count() };
        let outcomes = conversion.outcomes.iter().zip(&self.go_fields);
        outcomes.filter(|(outcome, go_field)| outcome.is_loss() && go_field.field.is_some()).count()
    }

    pub(super) fn gaps(&self) -> impl Iterator<Item = Gap> {
        let of_pair = self.fieldless().chain(self.unit_conflicts().map(|(go_field, _)| go_field));
        let lost = self.outcomes().filter(|(_, go_field, outcome)| match outcome {
            Outcome::Unassigned => go_field.field.is_some_and(|field| !field.is_deprecated()),
            _ => outcome.is_loss(),
        });
        let of_conversions = lost.map(|(conversion, go_field, _)| (go_field, Some(conversion)));
        let all = of_pair.map(|go_field| (go_field, None)).chain(of_conversions);
        all.filter_map(|(go_field, conversion)| self.gap(go_field, conversion))
    }

    fn gap(&self, go_field: &ComparedField<'a>, conversion: Option<&Conversion>) -> Option<Gap> {
        let conversion = conversion.and_then(|conversion| self.conversions.element_offset(conversion));
        Some(Gap { go_field: self.go_fields.element_offset(go_field)?, conversion })
    }

    /// With no `conversion`, that of a missing field or of units that differ.
    pub fn verdict(&self, go_field: &ComparedField<'a>, conversion: Option<&Conversion>) -> Verdict {
        match conversion.zip(self.go_fields.element_offset(go_field)) {
            Some((conversion, index)) => conversion.verdicts[index],
            None if go_field.has_old_gap => Verdict::Old,
            None => Verdict::New,
        }
    }

    /// Whether `allow` stands at a struct field that some conversion does not carry, or at that conversion. Such a
    /// gap may have been a finding only in the change that made it.
    pub fn has_gap_at(&self, allow: &Allow) -> bool {
        let names_one: bool = self.go_fields.iter().any(|go_field| allow.reason_names(&go_field.go.name));
        let mut gaps =
            self.outcomes().filter(|(_, go_field, outcome)| go_field.field.is_none() || outcome.is_gap());
        gaps.any(|(conversion, go_field, outcome)| {
            let is_meant: bool =
                if names_one { allow.reason_names(&go_field.go.name) } else { outcome.is_gap() };
            let place: &Location = outcome.crossing().map_or(&conversion.site.location, |it| &it.statement);
            allow.stands_at(&go_field.go.location) || (is_meant && allow.stands_at(place))
        })
    }

    pub fn witness(&self, go_field: &ComparedField<'a>, conversion: Option<&Conversion>) -> Option<&Witness> {
        self.witnesses.get(&self.gap(go_field, conversion)?)
    }

    /// Whether the struct field of that name is somewhere set, lost and read.
    pub fn has_proven_loss(&self, go_field: &str) -> bool {
        self.witnesses
            .iter()
            .any(|(gap, witness)| *self.go_fields[gap.go_field].go.name == *go_field && witness.is_proven())
    }

    /// The live fields that carry nothing of the struct.
    pub fn unused_fields(&self) -> impl Iterator<Item = &'a Field> {
        self.message.live_fields().filter(|field| !self.used_fields.contains(&field.number))
    }

    /// The unused fields that should have a struct field.
    pub fn orphans(&self) -> impl Iterator<Item = &'a Field> {
        let is_due = self.is_schema_ours && self.is_mirror();
        self.unused_fields().filter(move |field| is_due && !self.old_orphans.contains(&field.number))
    }

    /// The struct fields whose field cannot hold them. In a discovered pair, the cast is taken to be meant.
    pub fn misfits(&self) -> impl Iterator<Item = &ComparedField<'a>> {
        self.go_fields.iter().filter(|go_field| matches!(go_field.fit, Fit::No(_)) && !self.is_discovered())
    }

    /// The durations that are read in another unit than they are written in.
    pub fn unit_conflicts(&self) -> impl Iterator<Item = (&ComparedField<'a>, Units<'_>)> {
        let durations = self
            .go_fields
            .iter()
            .enumerate()
            .filter(|(_, go_field)| matches!(go_field.shape, Shape::Duration));
        durations.filter_map(|(index, go_field)| {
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
            Some((go_field, readers.chain(writers).find(differ)?))
        })
    }

    /// Each struct field of each conversion, with what the conversion does with it.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Conversion, &ComparedField<'a>, &Outcome)> {
        self.conversions.iter().flat_map(|conversion| {
            self.go_fields
                .iter()
                .zip(&conversion.outcomes)
                .map(move |(go_field, outcome)| (conversion, go_field, outcome))
        })
    }
}
