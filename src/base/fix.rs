//! The cures that findings carry. They are data: `edit/` turns them into a `Change`.

use std::sync::Arc;

use camino::Utf8PathBuf;

use super::source::{Location, Source, Span};

/// How sure the fixes of a finding are, and so who may apply them.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Applicability {
    /// They are right for any user who asks for fixes.
    #[default]
    Always,
    /// They send a value that may be meant to stay local, so the user must name its field.
    IfNamed,
}

#[derive(Debug)]
pub enum Fix {
    Field(FieldFix),
    /// Puts `text` in the place of what stands at `location` in a `.proto` file.
    Replace {
        location: Location,
        text: String,
    },
    /// An edit to code that uses the field `needs`. Only the `fix` command applies it, as that regenerates.
    Code {
        patch: Patch,
        needs: FieldName,
    },
}

#[derive(Clone, Debug)]
pub struct FieldName {
    pub file: Utf8PathBuf,
    /// The message's full name.
    pub message: String,
    pub name: String,
}

/// An addition to one message.
#[derive(Debug)]
pub struct FieldFix {
    pub file: Utf8PathBuf,
    /// The message's full name.
    pub message: String,
    pub add: Option<NewField>,
    pub supersede: Option<Supersession>,
}

#[derive(Clone, Debug, Default)]
pub struct NewField {
    /// The label and the type, as written: `repeated bytes`, `map<string, bytes>`.
    pub shape: String,
    pub name: String,
    /// It depends on the other fixes to the message, so a rule leaves it to `edit::numbering`.
    pub number: Option<i32>,
    pub comment: Vec<String>,
    pub import: Option<&'static str>,
    /// How the finding's help goes on after "add `declaration`".
    pub advice: String,
    /// Some conversion needs a person to carry it, so `fix` does not add it.
    pub needs_hand: bool,
}

impl NewField {
    pub fn declaration(&self) -> Option<String> {
        Some(format!("{} {} = {};", self.shape, self.name, self.number?))
    }
}

/// A field to deprecate, and the peer that takes its place.
#[derive(Debug)]
pub struct Supersession {
    pub field: String,
    pub peer: String,
}

/// Edits to one file that belong together.
#[derive(Debug)]
pub struct Patch {
    /// The text that the edits' spans refer to.
    pub source: Arc<Source>,
    pub edits: Vec<TextEdit>,
    /// The paths that the new text needs imported.
    pub imports: Vec<String>,
}

impl Patch {
    pub fn new(source: &Arc<Source>, edits: Vec<TextEdit>) -> Self {
        Self { source: Arc::clone(source), edits, imports: Vec::new() }
    }

    pub fn location(&self) -> Location {
        self.source.at(self.edits.first().map(|edit| edit.span.clone()).unwrap_or_default())
    }
}

#[derive(Debug)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl TextEdit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}
