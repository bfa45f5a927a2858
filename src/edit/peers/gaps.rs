//! The places where a migration is half done, each with the edit that finishes it.

use std::collections::{HashMap, HashSet};
use std::ptr;

use super::migration::Migration;
use super::uses::{Action, Function, Use, Uses};
use super::{known, readers, writers};
use crate::base::allow::Allow;
use crate::base::fix::{FieldName, Patch};
use crate::base::source::Location;
use crate::edit::go::{Body, Edit, tree};
use crate::golang::syntax::Node;
use crate::schema::{Field, FullName};

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Side {
    /// It sets the old field and not the peer.
    Writer,
    /// It reads the old field and never looks at the peer.
    Reader,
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
    /// Whether, left as it is, it would keep a peer that was set elsewhere from being right.
    outdates_peer: bool,
}

/// Whether a call of a function that fills one field from the other counts as using that field.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Bridges {
    Count,
    /// The old field is about to go, and the bridge with it.
    Ignore,
}

pub fn find(functions: &[Function<'_>], bridges: Bridges) -> Vec<Gap> {
    let mut bridge_names: HashSet<(Side, *const Field, &str)> = HashSet::new();
    for function in functions.iter().filter(|_| bridges == Bridges::Count) {
        for uses in &function.uses {
            bridge_names.extend(
                bridged_side(uses)
                    .zip(function.body.name())
                    .map(|(side, name)| (side, ptr::from_ref(uses.migration.old), name)),
            );
        }
    }
    let mut gaps: Vec<Gap> = Vec::new();
    for function in functions {
        let calls: HashSet<&str> =
            if bridge_names.is_empty() { HashSet::new() } else { calls(&function.body) };
        let copies: HashSet<usize> = copied_reads(function);
        for uses in &function.uses {
            let is_bridged = |side: Side| {
                calls
                    .iter()
                    .any(|name| bridge_names.contains(&(side, ptr::from_ref(uses.migration.old), *name)))
            };
            if !is_bridged(Side::Writer) {
                gaps.extend(together(writer_gaps(function, uses)));
            }
            if !is_bridged(Side::Reader) {
                gaps.extend(together(reader_gaps(function, uses, &copies)));
            }
        }
    }
    withhold_outdated(&mut gaps);
    gaps
}

/// The side that need not know of the peer if it calls this function.
fn bridged_side(uses: &Uses<'_>) -> Option<Side> {
    let reads = |all: &[Use<'_>]| all.iter().any(Use::is_read);
    let writes = |all: &[Use<'_>]| all.iter().any(|one| !one.is_read() && one.receiver.is_some());
    match (writes(&uses.old), writes(&uses.peer)) {
        (false, true) if reads(&uses.old) => Some(Side::Writer),
        (true, false) if reads(&uses.peer) => Some(Side::Reader),
        _ => None,
    }
}

fn calls<'f>(body: &Body<'f>) -> HashSet<&'f str> {
    let mut names: HashSet<&str> = HashSet::new();
    body.walk(&mut |path| {
        if let Some(Node::Expr(expr)) = path.last() {
            names.extend(tree::call(body.file, expr).map(|call| call.name));
        }
    });
    names
}

/// Where the reads are that only hand a value on to another old field.
pub fn copied_reads(function: &Function<'_>) -> HashSet<usize> {
    let writes =
        function.uses.iter().flat_map(|uses| uses.old.iter().map(move |write| (uses.migration, write)));
    let copies = writes.filter_map(|(migration, write)| writers::copied(function, migration, write));
    copies.map(|(_, read)| read.name.start).collect()
}

/// Whether the peer is set where `write` sets the old field.
pub fn sets_peer(body: &Body<'_>, uses: &Uses<'_>, write: &Use<'_>) -> bool {
    let is_in_time =
        |other: &Use<'_>| !matches!(write.action, Action::Change) || other.name.start > write.name.start;
    uses.peer.iter().any(|other| !other.is_read() && is_in_time(other) && other.goes_with(write, body))
}

/// Whether `read` is the fallback of a read of the peer.
pub fn is_fallback(body: &Body<'_>, uses: &Uses<'_>, read: &Use<'_>) -> bool {
    // The cases of a oneof stand side by side.
    uses.peer
        .iter()
        .any(|other| other.is_read() && (uses.migration.is_choice() || other.goes_with(read, body)))
}

pub fn is_nil_element(body: &Body<'_>, write: &Use<'_>) -> bool {
    matches!(write.action, Action::Element(element) if body.text(&element.value.span) == "nil")
}

fn writer_gaps<'f>(function: &Function<'f>, uses: &Uses<'f>) -> Vec<Gap> {
    let (body, migration) = (&function.body, uses.migration);
    let is_bridge = bridged_side(uses) == Some(Side::Reader);
    let writes = uses.old.iter().filter(|write| !write.is_read() && !migration.is_choice() && !is_bridge);
    let lone = writes.filter(|write| !is_nil_element(body, write) && !sets_peer(body, uses, write));
    let gap = |write: &Use<'f>| {
        let edit: Option<Edit> =
            migration.encoding.as_ref().map(|encoding| writers::edit(function, migration, encoding, write));
        let outdates_peer = matches!(write.action, Action::Change) || !known::is_on_new_message(body, write);
        Gap { outdates_peer, ..Gap::new(Side::Writer, body, migration, write, edit) }
    };
    lone.map(gap).collect()
}

fn reader_gaps<'f>(function: &Function<'f>, uses: &Uses<'f>, copies: &HashSet<usize>) -> Vec<Gap> {
    let (body, migration) = (&function.body, uses.migration);
    // A read that fills the peer is the writer's own.
    let is_lone = |read: &&Use<'f>| {
        let fills_peer =
            || uses.peer.iter().any(|other| other.receiver.is_some() && other.goes_with(read, body));
        read.is_read()
            && !copies.contains(&read.name.start)
            && !is_fallback(body, uses, read)
            && !fills_peer()
    };
    let runs = readers::runs(body, uses, uses.old.iter().filter(is_lone).collect());
    let gap = |run: &Vec<&Use<'f>>| {
        let edit: Option<Edit> =
            migration.encoding.as_ref().and_then(|encoding| readers::edit(function, uses, encoding, run));
        Some(Gap::new(Side::Reader, body, migration, run.first()?, edit))
    };
    runs.iter().filter_map(gap).collect()
}

/// An edit could make a gap next to it look closed, so a function gets all of its edits or none.
fn together(mut gaps: Vec<Gap>) -> Vec<Gap> {
    if let Some(line) = gaps.iter().find(|gap| gap.patch.is_err()).map(|gap| gap.location.line()) {
        for gap in gaps.iter_mut().filter(|gap| gap.patch.is_ok()) {
            gap.patch = Err(format!("it goes with the edit at line {line}"));
        }
    }
    gaps
}

/// Readers would prefer a stale peer, so such a field is not edited anywhere.
fn withhold_outdated(gaps: &mut [Gap]) {
    let changes = gaps.iter().rev().filter(|gap| gap.outdates_peer && gap.patch.is_err() && !gap.is_in_test);
    let changes: HashMap<FullName, Location> =
        changes.map(|gap| (gap.field.clone(), gap.location.clone())).collect();
    for gap in gaps.iter_mut().filter(|gap| gap.patch.is_ok()) {
        if let Some(change) = changes.get(&gap.field) {
            gap.patch = Err(format!("{change} changes the old field alone, which would outdate the peer"));
        }
    }
}

impl Gap {
    fn new(
        side: Side,
        body: &Body<'_>,
        migration: &Migration<'_>,
        found: &Use<'_>,
        edit: Option<Edit>,
    ) -> Self {
        let unknown =
            || Edit { patch: Err("the two types do not tell how to convert the value"), lines: Vec::new() };
        let Edit { patch, lines } = edit.unwrap_or_else(unknown);
        let first_line = |start: usize| body.file.at(&(start..start));
        Self {
            side,
            field: migration.old.full_name.clone(),
            peer: FieldName {
                file: migration.file.path().to_owned(),
                name: migration.peer.map_or("", Field::name).to_owned(),
            },
            location: body.file.at(found.name),
            statement: found.anchor.as_ref().map(|anchor| first_line(anchor.statement.span.start)),
            function: body.name().map(str::to_owned),
            is_in_test: body.is_test(),
            patch: migration.doubt.map_or(patch, Err).map_err(str::to_owned),
            lines,
            outdates_peer: false,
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
