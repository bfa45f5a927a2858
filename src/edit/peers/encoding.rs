//! The Go that turns one value of a REST type into what its peer holds, and back.

use super::migration::{Container, Encoding};
use super::uses::Function;
use crate::edit::go::layout::block;
use crate::edit::go::{Draft, Failure};
use crate::kubernetes::Replacement;

pub const DURATION_PACKAGE: &str = "google.golang.org/protobuf/types/known/durationpb";
pub const TIMESTAMP_PACKAGE: &str = "google.golang.org/protobuf/types/known/timestamppb";

/// Writes code for one field at one site.
pub struct Coder<'b, 'f> {
    pub draft: Draft<'b, 'f>,
    pub function: &'b Function<'f>,
    pub encoding: &'b Encoding,
    /// The field's name, for messages.
    pub field: &'b str,
}

impl Encoding {
    /// The member of `metav1.Time` or `metav1.Duration` that holds the plain value.
    pub fn plain_member(&self) -> Option<&'static str> {
        match self.form {
            Replacement::Timestamp => Some("Time"),
            Replacement::Duration => Some("Duration"),
            Replacement::String | Replacement::Bytes => None,
        }
    }
}

impl Coder<'_, '_> {
    pub fn rest_type(&mut self) -> String {
        self.draft.qualified(&self.encoding.rest.package, &self.encoding.rest.name)
    }

    /// The type of the old field.
    pub fn old_type(&mut self) -> String {
        let element = format!("*{}", self.rest_type());
        self.contained(&element)
    }

    pub fn peer_type(&mut self) -> String {
        let element: String = match self.encoding.form {
            Replacement::Timestamp => format!("*{}", self.draft.qualified(TIMESTAMP_PACKAGE, "Timestamp")),
            Replacement::Duration => format!("*{}", self.draft.qualified(DURATION_PACKAGE, "Duration")),
            Replacement::String => "string".to_owned(),
            Replacement::Bytes => "[]byte".to_owned(),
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
        let package =
            if self.encoding.form == Replacement::Duration { DURATION_PACKAGE } else { TIMESTAMP_PACKAGE };
        format!("{}({plain})", self.draft.qualified(package, "New"))
    }

    /// `value`, which is not nil, as the peer holds it. `None` for bytes, which can fail.
    pub fn encoded(&mut self, value: &str) -> Option<String> {
        match self.encoding.plain_member() {
            Some(member) => Some(self.well_known(&format!("{value}.{member}"))),
            None => (self.encoding.form == Replacement::String).then(|| format!("{value}.String()")),
        }
    }

    /// Declares `name` and `error`, and leaves if that failed.
    pub fn marshalled(&mut self, value: &str, name: &str, error: &str) -> String {
        let check: String = self.check(&format!("if {error} != nil"), error, "marshal");
        format!("{name}, {error} := {value}.Marshal()\n{check}")
    }

    /// Sets `target` to the value that `encoded` carries.
    pub fn decoded(&mut self, encoded: &str, target: &str) -> String {
        if let Some(member) = self.encoding.plain_member() {
            return format!("{target} = &{}{{{member}: {encoded}.As{member}()}}", self.rest_type());
        }
        if self.encoding.form == Replacement::Bytes {
            let head = format!("if err := {target}.Unmarshal({encoded}); err != nil");
            return format!(
                "{target} = &{}{{}}\n{}",
                self.rest_type(),
                self.check(&head, "err", "unmarshal")
            );
        }
        let (package, parsed) = (&self.encoding.rest.package, self.draft.temporary(&["parsed"]));
        let parsing: String = if *self.encoding.rest.name == *"Quantity" {
            let check: String = self.check("if err != nil", "err", "parse");
            format!("{parsed}, err := {}({encoded})\n{check}", self.draft.qualified(package, "ParseQuantity"))
        } else {
            format!("{parsed} := {}({encoded})", self.draft.qualified(package, "Parse"))
        };
        format!("{parsing}\n{target} = &{parsed}")
    }

    /// `head { … }`, which passes on `error`.
    pub fn check(&mut self, head: &str, error: &str, verb: &str) -> String {
        let failure = Failure {
            variable: error,
            step: format!("{verb} {}", self.field),
            is_bad_input: verb != "marshal",
            underlying: &|ty| self.function.underlying(ty),
        };
        block(head, &self.draft.on_error(&failure))
    }
}
