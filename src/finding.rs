//! What a rule reports. Findings are plain values: `report/` prints them and `evolve/` applies their fixes.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::source::Location;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Debug, Eq, PartialEq)]
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown: why the rule exists, an example and the cure.
    pub text: &'static str,
}

#[derive(Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub subject: String,
    /// The fact.
    pub message: String,
    /// The consequence, shown under the source line.
    pub label: String,
    /// The next step.
    pub help: String,
    pub location: Location,
    /// Declarations, other than the one at `location`, on which an allow comment counts.
    pub anchors: Vec<Location>,
    pub diff: Option<String>,
    pub fix: Option<Fix>,
}

impl Finding {
    pub fn new(rule: &'static Rule, subject: impl ToString, location: Location, message: String) -> Self {
        Self {
            rule,
            severity: rule.severity,
            subject: subject.to_string(),
            message,
            label: String::new(),
            help: String::new(),
            location,
            anchors: Vec::new(),
            diff: None,
            fix: None,
        }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn anchor(mut self, declaration: Location) -> Self {
        self.anchors.push(declaration);
        self
    }

    pub fn with_fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }
}

/// An addition to one message that cures a finding.
#[derive(Debug)]
pub struct Fix {
    pub file: Utf8PathBuf,
    /// The message's full name.
    pub message: String,
    pub add: Option<NewField>,
    pub supersede: Option<Supersession>,
}

/// A field without its number, which depends on the other fixes to its message.
#[derive(Clone, Debug)]
pub struct NewField {
    /// The label and the type, as written: `repeated bytes`, `map<string, bytes>`.
    pub shape: String,
    pub name: String,
    pub comment: Vec<String>,
    pub import: Option<&'static str>,
}

impl NewField {
    pub fn declaration(&self, number: i32) -> String {
        format!("{} {} = {number};", self.shape, self.name)
    }
}

/// A field to deprecate, and the peer that takes its place.
#[derive(Debug)]
pub struct Supersession {
    pub field: String,
    pub peer: String,
}
