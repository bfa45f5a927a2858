//! The Go that turns one value of an old field into what its peer holds, and back.

use super::migration::{Container, Encoding, Form};
use crate::edit::go::layout::block;
use crate::edit::go::{Draft, Failure};
use crate::kubernetes::Replacement;

pub const DURATION_PACKAGE: &str = "google.golang.org/protobuf/types/known/durationpb";
pub const TIMESTAMP_PACKAGE: &str = "google.golang.org/protobuf/types/known/timestamppb";

/// Writes code for one field at one site.
pub struct Coder<'b, 'f> {
    pub draft: Draft<'b, 'f>,
    pub encoding: &'b Encoding,
    /// The field's name, for messages.
    pub field: &'b str,
}

impl Form {
    /// The member of `metav1.Time` or `metav1.Duration` that holds the plain value.
    pub fn plain_member(&self) -> Option<&'static str> {
        match self {
            Self::Rest(Replacement::Timestamp, _) => Some("Time"),
            Self::Rest(Replacement::Duration, _) => Some("Duration"),
            _ => None,
        }
    }

    /// The plain value in the peer's `encoded`. A `metav1.Time` arrives in the local zone.
    pub fn plain_value(&self, encoded: &str) -> String {
        let method = if self.plain_member() == Some("Time") { "AsTime().Local()" } else { "AsDuration()" };
        format!("{encoded}.{method}")
    }

    /// The Go type of one of the peer's values, if that needs no import.
    fn basic_peer_type(&self) -> Option<&'static str> {
        match self {
            Self::Rest(Replacement::Timestamp | Replacement::Duration, _) => None,
            Self::Rest(Replacement::String, _) => Some("string"),
            Self::Rest(Replacement::Bytes, _) => Some("[]byte"),
            Self::Cast(_, to) => Some(to),
        }
    }

    pub fn peer_zero(&self) -> &'static str {
        zero_of(self.basic_peer_type().unwrap_or_default())
    }

    /// The condition under which the peer's value `encoded` is set.
    pub fn is_set(&self, encoded: &str) -> String {
        match self.basic_peer_type() {
            Some("[]byte") => format!("len({encoded}) > 0"),
            Some("bool") => encoded.to_owned(),
            _ => format!("{encoded} != {}", self.peer_zero()),
        }
    }

    /// A short name for one of the peer's values.
    pub fn peer_words(&self) -> [&'static str; 2] {
        match (self.plain_member(), self.basic_peer_type()) {
            (Some("Time"), _) => ["t", "value"],
            (Some(_), _) => ["d", "value"],
            (_, Some("string")) => ["text", "value"],
            (_, Some("[]byte")) => ["data", "raw"],
            _ => ["v", "value"],
        }
    }
}

pub fn zero_of(ty: &str) -> &'static str {
    match ty {
        "string" => "\"\"",
        "bool" => "false",
        "time.Duration" => "0",
        _ if ty.starts_with("int") || ty.starts_with("uint") || ty.starts_with("float") => "0",
        _ => "nil",
    }
}

/// `value`, of the type `from`, as a `to`.
pub fn cast(value: &str, from: &str, to: &str) -> String {
    if from == to { value.to_owned() } else { format!("{to}({value})") }
}

impl Coder<'_, '_> {
    /// The type that the old field's getter gives.
    pub fn old_type(&mut self) -> String {
        let element: String = match &self.encoding.form {
            Form::Rest(_, ty) => format!("*{}", self.draft.qualified(&ty.package, &ty.name)),
            Form::Cast(from, _) => (*from).to_owned(),
        };
        self.contained(&element)
    }

    pub fn peer_type(&mut self) -> String {
        let element: String = match (self.encoding.form.basic_peer_type(), self.encoding.form.plain_member())
        {
            (Some(basic), _) => basic.to_owned(),
            (_, Some("Time")) => format!("*{}", self.draft.qualified(TIMESTAMP_PACKAGE, "Timestamp")),
            _ => format!("*{}", self.draft.qualified(DURATION_PACKAGE, "Duration")),
        };
        self.contained(&element)
    }

    fn contained(&self, element: &str) -> String {
        match self.encoding.container {
            Container::None => element.to_owned(),
            Container::List => format!("[]{element}"),
            Container::Map(key) => format!("map[{key}]{element}"),
        }
    }

    /// A `time.Time` or a `time.Duration` as its well-known message.
    pub fn well_known(&mut self, plain: &str) -> String {
        let package = if self.encoding.form.plain_member() == Some("Time") {
            TIMESTAMP_PACKAGE
        } else {
            DURATION_PACKAGE
        };
        format!("{}({plain})", self.draft.qualified(package, "New"))
    }

    /// `value`, which is not nil, as the peer holds it. `None` for a marshalled object, as that can fail.
    pub fn encoded(&mut self, value: &str) -> Option<String> {
        match (&self.encoding.form, self.encoding.form.plain_member()) {
            (_, Some(member)) => Some(self.well_known(&format!("{value}.{member}"))),
            (Form::Cast(from, to), _) => Some(cast(value, from, to)),
            (Form::Rest(Replacement::String, _), _) => Some(format!("{value}.String()")),
            (Form::Rest(..), _) => None,
        }
    }

    /// Declares `name` and `error`, and leaves if that failed.
    pub fn marshalled(&mut self, value: &str, name: &str, error: &str) -> String {
        let check: String = self.check(&format!("if {error} != nil"), error, "marshal");
        format!("{name}, {error} := {value}.Marshal()\n{check}")
    }

    /// Sets `target` to the value that `encoded` carries.
    pub fn decoded(&mut self, encoded: &str, target: &str) -> String {
        let form: &Form = &self.encoding.form;
        let (replacement, ty) = match form {
            Form::Cast(from, to) => return format!("{target} = {}", cast(encoded, to, from)),
            Form::Rest(replacement, ty) => (*replacement, ty),
        };
        if replacement == Replacement::String {
            let parsed: String = self.draft.temporary(&["parsed"]);
            let parsing: String = if *ty.name == *"Quantity" {
                let check: String = self.check("if err != nil", "err", "parse");
                format!(
                    "{parsed}, err := {}({encoded})\n{check}",
                    self.draft.qualified(&ty.package, "ParseQuantity")
                )
            } else {
                format!("{parsed} := {}({encoded})", self.draft.qualified(&ty.package, "Parse"))
            };
            return format!("{parsing}\n{target} = &{parsed}");
        }
        let ty: String = self.draft.qualified(&ty.package, &ty.name);
        if let Some(member) = form.plain_member() {
            return format!("{target} = &{ty}{{{member}: {}}}", form.plain_value(encoded));
        }
        let head = format!("if err := {target}.Unmarshal({encoded}); err != nil");
        format!("{target} = &{ty}{{}}\n{}", self.check(&head, "err", "unmarshal"))
    }

    /// `head { … }`, which passes on `error`.
    pub fn check(&mut self, head: &str, error: &str, verb: &str) -> String {
        let failure = Failure {
            variable: error,
            step: format!("{verb} {}", self.field),
            is_bad_input: verb != "marshal",
        };
        block(head, &self.draft.on_error(&failure))
    }
}
