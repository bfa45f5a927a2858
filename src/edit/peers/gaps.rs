//! Finds the writers and the readers that know only an old field.

use std::collections::{HashMap, HashSet};
use std::ptr;

use super::gap::{Gap, Side};
use super::migration::Form;
use super::ownership::{self, Ownership};
use super::uses::{Action, Function, Use, Uses};
use super::{merges, outdated, presence, readers, writers};
use crate::base::allow::Allow;
use crate::base::source::Location;
use crate::edit::go::{Body, Edit, tree};
use crate::golang::ir::library::Fact;
use crate::golang::ir::{OpId, Target};
use crate::golang::syntax::{Stmt, StmtKind};
use crate::golang::typed::UnitId;
use crate::kubernetes::Replacement;
use crate::schema::FullName;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Stage {
    /// Both fields stay. Code that minds the peer in any way is taken to be right.
    Both,
    /// The old field is about to go, so each read of it must be shown to be a fallback.
    Retiring,
}

pub fn find<'f>(
    functions: &[Function<'f>],
    ownership: &Ownership<'f>,
    stage: Stage,
    allows: &[Allow],
) -> Vec<Gap> {
    let mut bridges: HashSet<(Side, &FullName, UnitId)> = HashSet::new();
    for Function { body, uses } in functions.iter().filter(|_| stage == Stage::Both) {
        let bridge = |uses: &Uses<'f>| {
            Some((bridged_side(body, uses)?, &uses.migration.old.full_name, body.code.ir.id))
        };
        bridges.extend(uses.iter().filter_map(bridge));
    }
    let mut gaps: Vec<Gap> = Vec::new();
    for function in functions {
        let callees = if bridges.is_empty() { Vec::new() } else { callees(&function.body) };
        let copies: HashSet<usize> = copied_reads(function);
        for uses in &function.uses {
            let is_bridged = |side: Side| {
                callees.iter().any(|callee| bridges.contains(&(side, &uses.migration.old.full_name, *callee)))
            };
            let mut lone: Vec<&Use<'f>> = Vec::new();
            if !is_bridged(Side::Reader) {
                lone.extend(uses.old.iter().filter(|read| {
                    !copies.contains(&read.name.start) && is_lone(&function.body, uses, read, stage)
                }));
            }
            let mut found: Vec<Gap> = Vec::new();
            if !is_bridged(Side::Writer) {
                found.extend(together(writer_gaps(function, uses, ownership)));
            }
            let sources: Vec<FullName> = sources(function, uses, !lone.is_empty(), stage);
            found.extend(together(reader_gaps(&function.body, uses, lone, ownership)));
            gaps.extend(found.into_iter().map(|gap| Gap { sources: sources.clone(), ..gap }));
        }
    }
    for (field, call) in functions.iter().flat_map(other_encodings) {
        for gap in gaps.iter_mut().filter(|gap| gap.field == *field) {
            gap.patch = Err(format!("{call} may give the peer another encoding"));
        }
    }
    // This reads every function, so it is done only where it can matter.
    let has_edits: bool = gaps.iter().any(|gap| gap.patch.is_ok());
    let merges = if has_edits { merges::find(ownership) } else { HashMap::new() };
    outdated::withhold(&mut gaps, functions, &merges, allows);
    gaps
}

/// The old fields that `function` reads on behalf of the field of `uses`: that one, and those in the values
/// that it is given. No read can stay where the old field is about to go, and a test follows the code.
fn sources<'f>(function: &Function<'f>, uses: &Uses<'f>, has_reads: bool, stage: Stage) -> Vec<FullName> {
    if stage == Stage::Retiring || function.body.is_test() {
        return Vec::new();
    }
    let is_source = |other: &&Uses<'f>| {
        (has_reads && ptr::eq(*other, uses))
            || uses.old.iter().filter_map(Use::value).any(|value| other.reads_within(value))
    };
    function.uses.iter().filter(is_source).map(|other| other.migration.old.full_name.clone()).collect()
}

/// The fields whose peers `function` uses while it turns a Kubernetes value into JSON or YAML, or back.
fn other_encodings<'f>(function: &Function<'f>) -> Vec<(&'f FullName, Location)> {
    let code = function.body.code;
    let codes_library_value = |op: &OpId| {
        let value: Option<&OpId> = code.call(*op).and_then(|call| call.arguments.last());
        code.has_fact(*op, Fact::CodesText) && value.is_some_and(|value| code.is_library_value(*value))
    };
    let codec: Option<Location> = code.ops().find(codes_library_value).map(|op| code.at(op));
    let is_encoded = |uses: &&Uses<'f>| {
        let form: Option<&Form> = uses.migration.encoding.as_ref().map(|encoding| &encoding.form);
        !uses.peer.is_empty() && matches!(form, Some(Form::Rest(Replacement::Bytes | Replacement::String, _)))
    };
    let fields = function.uses.iter().filter(is_encoded).map(|uses| &uses.migration.old.full_name);
    fields.filter_map(|field| Some((field, codec.clone()?))).collect()
}

/// A bridge fills one of the two fields from the other. This is the side that need not know of the peer
/// if it calls the function.
fn bridged_side<'f>(body: &Body<'f>, uses: &Uses<'f>) -> Option<Side> {
    let reads = |all: &[Use<'f>]| {
        all.iter().any(|one| one.is_read() && presence::direct_test(body.code, one).is_none())
    };
    let writes = |all: &[Use<'f>]| all.iter().any(|one| !one.is_read() && one.receiver.is_some());
    match (reads(&uses.old), writes(&uses.old), reads(&uses.peer), writes(&uses.peer)) {
        (true, false, false, true) => Some(Side::Writer),
        (false, true, true, false) => Some(Side::Reader),
        _ => None,
    }
}

fn callees(body: &Body<'_>) -> Vec<UnitId> {
    let calls = body.code.ops().filter_map(|op| body.code.call(op));
    calls
        .filter_map(|call| if let Target::Function(callee) = call.target { Some(callee) } else { None })
        .collect()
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
    let is_in_time = |other: &Use<'f>| {
        !matches!(write.action, Action::Change) || body.code.ir.comes_before(write.op, other.op)
    };
    presence::partners(body, uses, write).iter().any(|other| is_in_time(other))
}

/// Whether code that has `read` in it can do without the old field.
pub fn can_go<'f>(body: &Body<'f>, uses: &Uses<'f>, read: &Use<'f>) -> bool {
    let is_assertion =
        || body.is_test() && read.anchor.as_ref().is_some_and(|anchor| is_assertion(body, anchor.statement));
    presence::is_fallback(body.code, uses, read)
        || ((uses.migration.is_choice() || is_assertion()) && minds_peer(body, uses, read))
}

fn minds_peer<'f>(body: &Body<'f>, uses: &Uses<'f>, read: &Use<'f>) -> bool {
    // The cases of a oneof stand side by side.
    uses.peer
        .iter()
        .any(|other| other.is_read() && (uses.migration.is_choice() || other.goes_with(read, body.code)))
}

fn is_lone<'f>(body: &Body<'f>, uses: &Uses<'f>, read: &Use<'f>, stage: Stage) -> bool {
    // A read that fills the peer is the writer's own.
    let fills_peer = uses
        .peer
        .iter()
        .any(|other| !other.is_read() && other.receiver.is_some() && other.goes_with(read, body.code));
    let is_served =
        || if stage == Stage::Both { minds_peer(body, uses, read) } else { can_go(body, uses, read) };
    read.is_read() && !fills_peer && !is_served()
}

/// `assert.Equal(…)`, or an `if` that only fails the test.
pub fn is_assertion<'f>(body: &Body<'f>, statement: &'f Stmt) -> bool {
    let is_call = |statement: &Stmt, fact: Fact| matches!(&statement.kind, StmtKind::Expr(call) if body.op(call).is_some_and(|op| body.code.has_fact(op, fact)));
    match &statement.kind {
        StmtKind::If { otherwise: None, .. } => tree::arms(statement)
            .iter()
            .flat_map(|arm| &arm.body.statements)
            .all(|it| is_call(it, Fact::Fails)),
        _ => is_call(statement, Fact::Asserts),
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
        let is_seen =
            matches!(write.action, Action::Change) || !ownership::is_on_new_message(body.code, write);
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
        gap.outdating = ownership.change_through(body.code, run);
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
