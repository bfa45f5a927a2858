//! What a rule reports. Findings are plain values: `report/` prints them and `edit/` applies their fixes.

use std::fmt;

use camino::Utf8PathBuf;
use serde::Serialize;

use super::fix::{Applicability, Fix};
use super::paths;
use super::source::Location;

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

/// What a finding is about. It stays the same when lines move, so reports and revisions match by it.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Subject {
    /// A declaration inside another: a field of a message or of a struct, a message of a package.
    Member {
        owner: String,
        name: String,
    },
    File(Utf8PathBuf),
    /// Something that has no owner, such as a Go module.
    Named(String),
}

impl Subject {
    pub fn member(owner: impl Into<String>, name: impl Into<String>) -> Self {
        Self::Member { owner: owner.into(), name: name.into() }
    }

    /// The name without its owner.
    pub fn name(&self) -> &str {
        match self {
            Self::Member { name, .. } | Self::Named(name) => name,
            Self::File(path) => path.file_name().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Member { owner, name } => write!(formatter, "{owner}.{name}"),
            Self::File(path) => formatter.write_str(&paths::shown(path)),
            Self::Named(name) => formatter.write_str(name),
        }
    }
}

#[derive(Debug)]
pub struct Finding {
    pub subject: Subject,
    /// The Go function that it is in, which tells two findings about one subject apart.
    pub function: Option<String>,
    /// The fact.
    pub message: String,
    /// The consequence, shown under the source line.
    pub label: String,
    /// The next step.
    pub help: String,
    pub location: Location,
    /// Declarations, other than the one at `location`, on which an allow comment counts.
    pub anchors: Vec<Location>,
    /// Other places that bear the finding out, each with what happens there.
    pub related: Vec<(Location, String)>,
    pub diff: Option<String>,
    pub fixes: Vec<Fix>,
    pub applicability: Applicability,
    pub evidence: Evidence,
    /// Older gaps share its place, so an allow comment there must name its subject.
    pub shares_place: bool,
}

/// What shows that a finding is a fault, from the most to the least. A struct and a message that nobody has
/// called a pair may differ on purpose, so there the rule alone does not.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Evidence {
    Rule,
    /// The base was right, and the change made it wrong.
    Change,
    /// The value is set, lost and read. The fewer `losses` its conversion has, the less that looks meant.
    Witness {
        losses: usize,
    },
    None,
}

impl Finding {
    pub fn new(subject: impl Into<Subject>, location: Location, message: String) -> Self {
        Self {
            subject: subject.into(),
            function: None,
            message,
            label: String::new(),
            help: String::new(),
            location,
            anchors: Vec::new(),
            related: Vec::new(),
            diff: None,
            fixes: Vec::new(),
            applicability: Applicability::Always,
            evidence: Evidence::Rule,
            shares_place: false,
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

    pub fn related(mut self, location: Location, message: impl Into<String>) -> Self {
        self.related.push((location, message.into()));
        self
    }

    pub fn in_function(self, function: impl Into<String>) -> Self {
        Self { function: Some(function.into()), ..self }
    }

    pub fn with_fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }
}
