//! The places where a migration is half done, each with the edit that finishes it.

use std::collections::{HashMap, HashSet};
use std::ptr;

use super::migration::Migration;
use super::ownership::{self, Ownership};
use super::uses::{Action, Function, Use, Uses};
use super::{presence, readers, writers};
use crate::base::allow::Allow;
use crate::base::fix::{FieldName, Patch};
use crate::base::names::folded;
use crate::base::source::Location;
use crate::edit::go::{Body, Called, Edit, tree};
use crate::golang::syntax::{self, Expr, ExprKind, Stmt, StmtKind};
use crate::golang::typed::Member;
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
    /// A place that, left as it is, would keep a peer that was set elsewhere from being right.
    outdating: Option<Location>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Stage {
    /// Both fields stay. Code that minds the peer in any way is taken to be right.
    Both,
    /// The old field is about to go, so each read of it must be shown to be a fallback.
    Retiring,
}

pub fn find<'f>(functions: &[Function<'f>], ownership: &Ownership<'f>, stage: Stage) -> Vec<Gap> {
    let mut bridges: HashSet<(Side, *const Field, *const syntax::Function)> = HashSet::new();
    for Function { body, uses } in functions.iter().filter(|_| stage == Stage::Both) {
        let bridge = |uses: &Uses<'f>| {
            Some((
                bridged_side(body, uses)?,
                ptr::from_ref(uses.migration.old),
                ptr::from_ref(body.function?),
            ))
        };
        bridges.extend(uses.iter().filter_map(bridge));
    }
    let mut gaps: Vec<Gap> = Vec::new();
    for function in functions {
        let callees = if bridges.is_empty() { Vec::new() } else { callees(&function.body) };
        let copies: HashSet<usize> = copied_reads(function);
        for uses in &function.uses {
            let is_bridged = |side: Side| {
                callees.iter().any(|callee| bridges.contains(&(side, uses.migration.old, *callee)))
            };
            if !is_bridged(Side::Writer) {
                gaps.extend(together(writer_gaps(function, uses, ownership)));
            }
            if !is_bridged(Side::Reader) {
                let lone = uses.old.iter().filter(|read| {
                    !copies.contains(&read.name.start) && is_lone(&function.body, uses, read, stage)
                });
                gaps.extend(together(reader_gaps(&function.body, uses, lone.collect(), ownership)));
            }
        }
    }
    withhold_outdated(&mut gaps, functions);
    gaps
}

/// A bridge fills one of the two fields from the other. This is the side that need not know of the peer
/// if it calls the function.
fn bridged_side<'f>(body: &Body<'f>, uses: &Uses<'f>) -> Option<Side> {
    let reads =
        |all: &[Use<'f>]| all.iter().any(|one| one.is_read() && presence::direct_test(body, one).is_none());
    let writes = |all: &[Use<'f>]| all.iter().any(|one| !one.is_read() && one.receiver.is_some());
    match (reads(&uses.old), writes(&uses.old), reads(&uses.peer), writes(&uses.peer)) {
        (true, false, false, true) => Some(Side::Writer),
        (false, true, true, false) => Some(Side::Reader),
        _ => None,
    }
}

fn callees(body: &Body<'_>) -> Vec<*const syntax::Function> {
    let mut callees: Vec<*const syntax::Function> = Vec::new();
    body.walk(&mut |at| {
        if let Some(Called::Function(callee)) = at.expr(0).and_then(|call| body.called(call)) {
            callees.push(callee.function);
        }
    });
    callees
}

/// Where the reads are that only hand a value on to another old field.
pub fn copied_reads<'f>(function: &Function<'f>) -> HashSet<usize> {
    let writes =
        function.uses.iter().flat_map(|uses| uses.old.iter().map(move |write| (uses.migration, write)));
    let copies = writes.filter_map(|(migration, write)| writers::copied(function, migration, write));
    copies.map(|(_, read)| read.name.start).collect()
}

/// Whether the peer is set where `write` sets the old field.
fn sets_peer<'f>(body: &Body<'f>, uses: &Uses<'f>, write: &Use<'f>) -> bool {
    let is_in_time =
        |other: &Use<'f>| !matches!(write.action, Action::Change) || other.name.start > write.name.start;
    uses.peer.iter().any(|other| !other.is_read() && is_in_time(other) && other.goes_with(write, body))
}

/// Whether code that has `read` in it can do without the old field.
pub fn can_go<'f>(body: &Body<'f>, uses: &Uses<'f>, read: &Use<'f>) -> bool {
    let is_assertion =
        || body.is_test() && read.anchor.as_ref().is_some_and(|anchor| is_assertion(body, anchor.statement));
    presence::is_fallback(body, uses, read)
        || ((uses.migration.is_choice() || is_assertion()) && minds_peer(body, uses, read))
}

fn minds_peer<'f>(body: &Body<'f>, uses: &Uses<'f>, read: &Use<'f>) -> bool {
    // The cases of a oneof stand side by side.
    uses.peer
        .iter()
        .any(|other| other.is_read() && (uses.migration.is_choice() || other.goes_with(read, body)))
}

fn is_lone<'f>(body: &Body<'f>, uses: &Uses<'f>, read: &Use<'f>, stage: Stage) -> bool {
    // A read that fills the peer is the writer's own.
    let fills_peer = uses
        .peer
        .iter()
        .any(|other| !other.is_read() && other.receiver.is_some() && other.goes_with(read, body));
    let is_served =
        || if stage == Stage::Both { minds_peer(body, uses, read) } else { can_go(body, uses, read) };
    read.is_read() && !fills_peer && !is_served()
}

/// `assert.Equal(…)`, or an `if` that only fails the test.
pub fn is_assertion<'f>(body: &Body<'f>, statement: &'f Stmt) -> bool {
    let is_call_of = |statement: &'f Stmt, packages: &str| {
        let StmtKind::Expr(call @ Expr { kind: ExprKind::Call { .. }, .. }) = &statement.kind else {
            return false;
        };
        matches!(body.called(call), Some(Called::External(package, _)) if package.starts_with(packages))
    };
    match &statement.kind {
        StmtKind::If { otherwise: None, .. } => tree::arms(statement)
            .iter()
            .flat_map(|arm| &arm.body.statements)
            .all(|inner| is_call_of(inner, "testing")),
        _ => is_call_of(statement, "github.com/stretchr/testify/"),
    }
}

pub fn is_nil_element(body: &Body<'_>, write: &Use<'_>) -> bool {
    matches!(write.action, Action::Element(element) if body.text(&element.value.span) == "nil")
}

fn writer_gaps<'f>(function: &Function<'f>, uses: &Uses<'f>, ownership: &Ownership<'f>) -> Vec<Gap> {
    let (body, migration) = (&function.body, uses.migration);
    let is_bridge = bridged_side(body, uses) == Some(Side::Reader);
    let writes = uses.old.iter().filter(|write| !write.is_read() && !migration.is_choice() && !is_bridge);
    let lone = writes.filter(|write| !is_nil_element(body, write) && !sets_peer(body, uses, write));
    let gap = |write: &Use<'f>| {
        let edit: Option<Edit> = writers::edit(function, uses, write, ownership);
        let gap = Gap::new(Side::Writer, body, migration, write, edit);
        let is_seen = matches!(write.action, Action::Change) || !ownership::is_on_new_message(body, write);
        Gap { outdating: is_seen.then(|| gap.location.clone()), ..gap }
    };
    lone.map(gap).collect()
}

fn reader_gaps<'f>(
    body: &Body<'f>,
    uses: &Uses<'f>,
    reads: Vec<&Use<'f>>,
    ownership: &Ownership<'f>,
) -> Vec<Gap> {
    let gap = |run: &Vec<&Use<'f>>| {
        let mut gap = Gap::new(
            Side::Reader,
            body,
            uses.migration,
            run.first()?,
            readers::edit(body, uses.migration, run),
        );
        gap.outdating = ownership.change_through(body, uses.migration.old, run);
        if let Some(change) = &gap.outdating {
            gap.patch =
                Err(format!("{change} may change the value, and the change would go to a decoded copy"));
        }
        Some(gap)
    };
    readers::runs(body, reads).iter().filter_map(gap).collect()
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
fn withhold_outdated(gaps: &mut [Gap], functions: &[Function<'_>]) {
    let left = gaps.iter().rev().filter(|gap| gap.patch.is_err() && !gap.is_in_test);
    let mut changes: HashMap<FullName, Location> =
        left.filter_map(|gap| Some((gap.field.clone(), gap.outdating.clone()?))).collect();
    let in_code = functions.iter().filter(|function| !function.body.is_test());
    let unresolved: HashMap<String, Location> =
        in_code.flat_map(|function| unresolved_writes(&function.body)).collect();
    let namesakes = gaps
        .iter()
        .filter_map(|gap| Some((gap.field.clone(), unresolved.get(&folded(gap.field.last()))?.clone())));
    changes.extend(namesakes);
    for gap in gaps.iter_mut().filter(|gap| gap.patch.is_ok()) {
        if let Some(change) = changes.get(&gap.field) {
            gap.patch = Err(format!("{change} may change the old field alone, which would outdate the peer"));
        }
    }
}

/// The fields, by their folded names, that `body` sets in a value of unknown type or through an interface.
fn unresolved_writes(body: &Body<'_>) -> Vec<(String, Location)> {
    let mut writes: Vec<(String, Location)> = Vec::new();
    body.walk(&mut |at| {
        let Some(selector @ Expr { kind: ExprKind::Selector { operand, name }, .. }) = at.expr(0) else {
            return;
        };
        let is_unresolved = match body.typing.selection(selector) {
            Some(selection) => matches!(selection.member, Member::InterfaceMethod),
            None => {
                body.typing.callee(selector).is_none()
                    && body.typing.type_of(operand).is_unknown()
                    && !body.is_library_value(operand)
            }
        };
        let text: &str = body.text(name);
        let member: Option<&str> =
            if at.is_callee(0) { text.strip_prefix("Set") } else { at.is_assigned_within().then_some(text) };
        writes.extend(member.filter(|_| is_unresolved).map(|member| (folded(member), body.file.at(name))));
    });
    writes
}

impl Gap {
    fn new(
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
