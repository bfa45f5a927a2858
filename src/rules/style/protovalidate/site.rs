//! A place among the options of a declaration.

use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::schema::{Field, FullName, Message, Options, ProtoFile, Value};

pub const NO_EFFECT: &str = "it has no effect";
pub const REFUSES_ALL: &str = "every value is refused";
pub const FAILS: &str = "validation fails with an error";

#[derive(Clone)]
pub struct Site<'a> {
    file: &'a ProtoFile,
    noun: &'static str,
    name: &'a FullName,
    /// From the declaration's first word to its name.
    head: Span,
    options: &'a Options,
    path: Vec<&'a str>,
}

impl<'a> Site<'a> {
    pub fn of_message(file: &'a ProtoFile, message: &'a Message) -> Self {
        let Message { name, options, statement, name_span, .. } = message;
        Self { file, noun: "message", name, head: statement.start..name_span.end, options, path: Vec::new() }
    }

    pub fn of_field(file: &'a ProtoFile, field: &'a Field) -> Self {
        let Field { full_name: name, options, statement, name_span, .. } = field;
        Self { file, noun: "field", name, head: statement.start..name_span.end, options, path: Vec::new() }
    }

    pub fn inside(&self, key: &'a str) -> Self {
        Self { path: [&self.path[..], &[key]].concat(), ..self.clone() }
    }

    /// `fact` continues a sentence that starts with the declaration.
    pub fn fault(&self, key: &str, fact: &str) -> Finding {
        self.fault_in(key, None, fact)
    }

    /// For a key that may be set several times.
    pub fn fault_in(&self, key: &str, value: Option<&Value>, fact: &str) -> Finding {
        let span = self.file.span_of(self.options, &[&self.path[..], &[key]].concat(), value);
        let message = format!("{} `{}` {fact}", self.noun, self.name.last());
        Finding::new(self.name, self.file.at(span.as_ref().unwrap_or(&self.head)), message)
            .anchor(self.file.at(&self.head))
    }
}
