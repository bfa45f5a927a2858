//! Finds the writers and the readers that know only an old field.

use std::collections::HashSet;
use std::ptr;

use super::gap::{Gap, Side};
use super::ownership::{self, Ownership};
use super::uses::{Action, Function, Use, Uses};
use super::{outdated, presence, readers, writers};
use crate::edit::go::{Body, Called, Edit, tree};
use crate::golang::syntax::{self, Expr, ExprKind, Stmt, StmtKind};
use crate::schema::Field;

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
    outdated::withhold(&mut gaps, functions);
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
    presence::partners(body, uses, write).iter().any(|other| is_in_time(other))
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

fn writer_gaps<'f>(function: &Function<'f>, uses: &Uses<'f>, ownership: &Ownership<'f>) -> Vec<Gap> {
    let (body, migration) = (&function.body, uses.migration);
    let is_bridge = bridged_side(body, uses) == Some(Side::Reader);
    let writes = uses.old.iter().filter(|write| !write.is_read() && !migration.is_choice() && !is_bridge);
    let lone = writes.filter(|write| !write.is_nil_element(body) && !sets_peer(body, uses, write));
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
