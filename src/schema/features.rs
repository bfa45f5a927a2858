//! The features of editions, as each declaration sets or inherits them, and what proto2 and proto3 imply.

use super::model::{Enum, ProtoFile, Syntax};
use super::name::FullName;
use super::options::Options;

impl ProtoFile {
    /// The value of a feature that a declaration sets in `own`, or else its file does.
    pub fn feature<'a>(&'a self, own: &'a Options, name: &str) -> Option<&'a str> {
        own.word(name).or_else(|| self.options.word(name))
    }

    /// Whether a field of this type keeps a number that the enum does not list.
    pub fn is_open(&self, declared: &Enum) -> bool {
        self.syntax != Syntax::Proto2
            && self.feature(&declared.options, "features.enum_type") != Some("CLOSED")
    }

    /// `features.json_format`, which the element called `name` sets in `own` or inherits.
    pub fn allows_json(&self, name: &FullName, own: Option<&Options>) -> bool {
        if !matches!(self.syntax, Syntax::Editions(_)) {
            return self.syntax == Syntax::Proto3;
        }
        let around = name.scopes().skip(1).filter_map(|scope| self.message(scope));
        own.into_iter()
            .chain(around.map(|message| &message.options))
            .chain([&self.options])
            .find_map(|options| options.word("features.json_format"))
            .is_none_or(|format| format == "ALLOW")
    }
}
