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
    /// The edit to the schema is right, but a person must write some of the Go. So `--fix` applies it, and
    /// `fix`, which leaves nothing half done, does not.
    Partial,
    /// They send a value that may be meant to stay local, so the user must name its field or its pair.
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
    /// An edit to Go. Only the `fix` command applies it, as that regenerates.
    Code {
        patch: Patch,
        /// The field that it uses. `None` if the message is known by its generated code, which has it.
        needs: Option<FieldName>,
        /// The function that it adds. Of several fixes that add the same one, only the first is applied.
        declares: Option<String>,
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
    /// The messages to declare with it: its type, and the types within that.
    pub messages: Vec<NewMessage>,
}

/// A message at the top level of a file. Its fields have their numbers.
#[derive(Clone, Debug)]
pub struct NewMessage {
    pub name: String,
    pub fields: Vec<NewField>,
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
