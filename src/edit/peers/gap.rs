//! A place where a migration is half done, with the edit that finishes it.

use super::migration::Migration;
use super::uses::Use;
use crate::base::allow::Allow;
use crate::base::fix::{FieldName, Patch};
use crate::base::source::Location;
use crate::edit::go::{Body, Edit};
use crate::schema::{Field, FullName};

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Side {
    /// It sets the old field and not the peer.
    Writer,
    /// It reads the old field and never looks at the peer.
    Reader,
}

impl Side {
    /// The id of the rule that reports its gaps.
    pub const fn rule(self) -> &'static str {
        match self {
            Self::Writer => "peer-unset",
            Self::Reader => "peer-unread",
        }
    }
}

pub struct Gap {
    pub side: Side,
    pub field: FullName,
    pub peer: FieldName,
    /// Of the old field's name.
    pub location: Location,
    /// The statement, on which an allow comment counts too.
    pub statement: Option<Location>,
    pub function: Option<String>,
    pub is_in_test: bool,
    /// Otherwise, why a person must make the edit.
    pub patch: Result<Patch, String>,
    pub lines: Vec<String>,
    /// A place that, left as it is, would keep a peer that was set elsewhere from being right.
    pub(super) outdating: Option<Location>,
    /// The old fields whose reads the edit goes by, so that it is right only if all their reads move too.
    pub(super) sources: Vec<FullName>,
}

impl Gap {
    pub(super) fn new(
        side: Side,
        body: &Body<'_>,
        migration: &Migration<'_>,
        found: &Use<'_>,
        edit: Option<Edit>,
    ) -> Self {
        let unknown = || Edit {
            patch: Err("the two types do not tell how to convert the value".to_owned()),
            lines: Vec::new(),
        };
        let Edit { patch, lines } = edit.unwrap_or_else(unknown);
        let first_line = |start: usize| body.file.at(&(start..start));
        Self {
            side,
            field: migration.old.full_name.clone(),
            peer: FieldName {
                file: migration.file.path().to_owned(),
                message: migration.message.name.to_string(),
                name: migration.peer.map_or("", Field::name).to_owned(),
            },
            location: body.file.at(found.name),
            statement: found.anchor.as_ref().map(|anchor| first_line(anchor.statement.span.start)),
            function: body.name().map(str::to_owned),
            is_in_test: body.is_test(),
            patch: migration.doubt.map_or(patch, |doubt| Err(doubt.to_owned())),
            lines,
            outdating: None,
            sources: Vec::new(),
        }
    }

    pub fn is_allowed(&self, rule: &str, allows: &[Allow]) -> bool {
        let is_on = |allow: &Allow, place: &Location| {
            allow.location.path() == place.path() && allow.line == place.line()
        };
        let mut allows = allows.iter().filter(|allow| allow.rule == rule && !allow.reason.is_empty());
        allows.any(|allow| {
            std::iter::once(&self.location).chain(&self.statement).any(|place| is_on(allow, place))
        })
    }
}
