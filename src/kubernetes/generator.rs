//! Which plugin writes a file's Go messages. That decides what a REST type breaks, and what can replace it.

use std::sync::Arc;

use camino::Utf8PathBuf;

use super::rest::Replacement;
use crate::base::source::Source;
use crate::golang::{GoMod, Header, go_package};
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
        let Some(output) = generated_code(file) else { return Self::from_options(file) };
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
    /// Bytes need no such option.
    pub fn replacement(self, ty: &TypeRef) -> Option<Replacement> {
        Replacement::of(ty).map(|replacement| match replacement {
            Replacement::Timestamp | Replacement::Duration if self != Self::Standard => Replacement::Bytes,
            other => other,
        })
    }
}

/// The Go file with the messages of `file`, if it is beside that or in the folder of its `go_package`.
pub fn generated_code(file: &ProtoFile) -> Option<Arc<Source>> {
    let beside: Utf8PathBuf = file.path().with_extension("pb.go");
    let in_package = || {
        let go_mod = GoMod::read(&GoMod::nearest(file.path())?).ok()?;
        let folder: &str = go_package(file)?.0.strip_prefix(&go_mod.module)?.trim_start_matches('/');
        Some(go_mod.folder().join(folder).join(beside.file_name()?))
    };
    // An output that cannot be read is for `generate` to report.
    Source::read(&beside).ok().or_else(|| Source::read(&in_package()?).ok())
}
