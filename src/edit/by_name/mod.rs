//! Finds the places that go by a declaration's name, and that no compiler checks: strings, options,
//! reflection, and encodings that spell names out. Only those count that the declaration can get to.

mod go;
mod holders;
mod schema;
mod spelling;

use std::fmt;

pub use self::go::in_go;
pub use self::schema::in_schema;
use super::uses;
use crate::base::names;
use crate::base::source::Location;

/// A place that goes by a name.
#[derive(Clone)]
pub struct NameUse {
    /// Of the name itself, where it [is followed](Reason::is_followed).
    pub location: Location,
    pub reason: Reason,
}

/// How a place goes by the name. Its text says what each means.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Reason {
    /// A name that is resolved to the declaration: in a rule, a route, a field mask or the path of an RPC.
    Reference,
    Option,
    Text,
    Encoding,
    Namesake,
    ProtoNames,
    Lookup,
    Template,
    EnumNames,
    Interface,
    Any,
    SharedHandler,
}

impl Reason {
    /// Whether `rename` can write the new name there.
    pub fn is_followed(self) -> bool {
        self == Self::Reference
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Reference => "this names it",
            Self::Option => "an option may name it",
            Self::Text => "a string spells the name",
            Self::Encoding => "this encoding spells the name out",
            Self::Namesake => "this library may copy it to or from the struct's field of that name",
            Self::ProtoNames => "JSON then has the schema's names",
            Self::Lookup => "the name is only known when this runs",
            Self::Template => "the template is elsewhere, and may name it",
            Self::EnumNames => "this goes by the names of the enum's values",
            Self::Interface => "the message has this interface only while it has this method",
            Self::Any => "an `Any` holds the message's name",
            Self::SharedHandler => "this may handle another service's RPC of that name",
        })
    }
}

impl fmt::Display for NameUse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code: String = names::printable(&uses::code_at(&self.location).replace('\t', " "));
        write!(formatter, "{}: {code}  ({})", self.location, self.reason)
    }
}

/// In the order of their places, and once each. A reference wins over a doubt about the same name.
fn sorted(mut found: Vec<NameUse>) -> Vec<NameUse> {
    found.sort_by_cached_key(|it| (it.location.path().to_owned(), it.location.span.start, it.reason));
    found.dedup_by_key(|it| (it.location.path().to_owned(), it.location.span.start));
    found
}
