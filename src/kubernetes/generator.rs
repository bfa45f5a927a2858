//! Which plugin writes a file's Go messages. That decides what a REST type breaks, and what can replace it.

use super::rest::Replacement;
use crate::golang::Header;
use crate::schema::{ProtoFile, TypeRef};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Generator {
    /// protoc-gen-go, which is also taken for granted where nothing shows another.
    Standard,
    /// gogo, leaving the encoding to reflection.
    Gogo,
    /// gogo, writing a `Marshal` method for each message, as gogofast does.
    GogoWithMarshallers,
}

impl Generator {
    pub fn of(file: &ProtoFile) -> Self {
        let Some(output) = file.go_code() else { return Self::from_options(file) };
        let is_gogo = Header::parse(&output.text).is_some_and(|header| header.generator.contains("gogo"));
        if !is_gogo {
            Self::Standard
        } else if output.text.contains(") MarshalTo(") {
            Self::GogoWithMarshallers
        } else {
            Self::Gogo
        }
    }

    fn from_options(file: &ProtoFile) -> Self {
        if file.options.word("(gogoproto.marshaler_all)") == Some("true") {
            Self::GogoWithMarshallers
        } else {
            Self::Standard
        }
    }

    /// gogo has Go types of its own for `Timestamp` and `Duration`, which it uses only if told to.
    /// Bytes need no such option. They also keep an `IntOrString` of "80" apart from one of 80.
    pub fn replacement(self, ty: &TypeRef) -> Option<Replacement> {
        Replacement::of(ty).map(|replacement| match replacement {
            Replacement::Timestamp | Replacement::Duration if self != Self::Standard => Replacement::Bytes,
            Replacement::String if ty.name.last() == "IntOrString" => Replacement::Bytes,
            other => other,
        })
    }
}
