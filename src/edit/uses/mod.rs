//! Finds the Go that uses a declaration of the schema, by what the checker takes each name for.

#[cfg(test)]
mod examples;
mod handlers;
mod mentions;
mod sought;

use std::fmt;

use anyhow::{Error, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use self::sought::Sought;
pub use self::sought::{go_accessors, go_spellings};
use super::reach::Reach;
use crate::base::names;
use crate::base::source::Location;
use crate::golang;
use crate::golang::syntax::Extent;
use crate::golang::typed::Locator;
use crate::schema::{Declaration, Element, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::{GoTree, Tests, Workspace};

/// A declaration of one of [`KINDS`]. Any other has no use.
pub type Target<'a> = Declaration<'a>;

pub const KINDS: [Element; 7] = [
    Element::Field,
    Element::Oneof,
    Element::EnumValue,
    Element::Message,
    Element::Enum,
    Element::Service,
    Element::Rpc,
];

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Of a field. An enum value is read where something is compared with it.
    Read,
    Write,
    Call,
    Implement,
    Type,
}

/// How it is known that a name stands for the declaration.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Certainty {
    Resolved,
    /// A method of an interface, which the message may be meant to satisfy.
    ThroughInterface,
    /// Only the name matches: the type of the value that has it, or the service of a handler, could not be told.
    NameOnly,
}

pub struct Use {
    /// An index into the declarations that were asked for.
    pub target: usize,
    pub kind: Kind,
    /// Of the Go name.
    pub location: Location,
    pub certainty: Certainty,
}

#[derive(Default)]
pub struct Found {
    /// In the order of their paths and places. Tests count, and the plugins' own code does not.
    pub uses: Vec<Use>,
    /// Why files that may hold a use could not be read.
    pub problems: Vec<Error>,
}

/// `targets` are declarations of `schema`, which need not be the workspace's own.
pub fn find(
    workspace: &Workspace,
    toolchain: &Toolchain,
    schema: &Schema,
    targets: &[Target<'_>],
) -> Result<Found> {
    let mut found = Found::default();
    let Some(first) = targets.first() else { return Ok(found) };
    let tree = GoTree::new(workspace, first.file.path(), toolchain, Tests::Included)?;
    let sought = Sought::new(workspace, schema, targets, &tree)?;
    let program = tree.program(schema);
    let mut files = Vec::new();
    for file in Reach::of(&tree, sought.packages(), &|text| sought.is_spelled_in(text)).files {
        match file {
            Ok(file) => files.push(program.adopt(file)),
            Err(problem) => found.problems.push(problem),
        }
    }
    for file in files {
        found.uses.extend(mentions::in_file(&program, file, &sought));
    }
    found.uses.sort_by(|one, other| one.location.path().cmp(other.location.path()));
    Ok(found)
}

/// The uses in one Go file, which may be half typed.
pub fn in_file(
    workspace: &Workspace,
    toolchain: &Toolchain,
    schema: &Schema,
    targets: &[Target<'_>],
    path: &Utf8Path,
) -> Result<Vec<Use>> {
    let Some(first) = targets.first() else { return Ok(Vec::new()) };
    let tree = GoTree::new(workspace, first.file.path(), toolchain, Tests::Included)?;
    let sought = Sought::new(workspace, schema, targets, &tree)?;
    let program = tree.program(schema);
    let file = program.adopt(tree.parse(tree.read(path)?, Extent::Whole));
    Ok(mentions::in_file(&program, file, &sought))
}

impl Found {
    /// Those that Go must build after an edit. In any other, each such name is known to be another's.
    pub fn files(&self) -> Vec<Utf8PathBuf> {
        let mut files: Vec<Utf8PathBuf> = self.uses.iter().map(|it| it.location.path().to_owned()).collect();
        files.dedup();
        files
    }

    /// An edit may not start while a user is unread.
    pub fn complete(mut self) -> Result<Self> {
        if self.problems.is_empty() { Ok(self) } else { Err(self.problems.swap_remove(0)) }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Call => "call",
            Self::Implement => "implement",
            Self::Type => "type",
        })
    }
}

/// Its place, its line of code, and how far it is in doubt.
impl fmt::Display for Use {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let caveat = match self.certainty {
            Certainty::Resolved => "",
            Certainty::ThroughInterface => "  (through an interface)",
            Certainty::NameOnly => "  (or another type's member of that name)",
        };
        write!(formatter, "{}: {}{caveat}", self.location, names::printable(&self.code().replace('\t', " ")))
    }
}

impl Use {
    pub fn is_in_test(&self) -> bool {
        golang::is_test(self.location.path())
    }

    pub fn code(&self) -> &str {
        code_at(&self.location)
    }
}

/// The line of code that `location` is in.
pub fn code_at(location: &Location) -> &str {
    location.source.slice(&location.source.lines_around(&location.span)).trim()
}
