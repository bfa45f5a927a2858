//! Shows that an old field's read or write is only a stand-in for its peer's.

use super::uses::{Use, Uses};
use crate::edit::go::{Body, Code, Test};
use crate::golang::ir::{OpId, OpKind, Walk};

/// The test that `read` is the subject of.
pub fn direct_test(code: Code<'_>, read: &Use<'_>) -> Option<Test> {
    code.test_of(read.whole(code)?)
}

/// The first test of a variable that holds what `read` gives, as in `if d := m.GetOld(); d != nil`.
pub fn indirect_test(code: Code<'_>, read: &Use<'_>) -> Option<Test> {
    let variable = code.place(code.users(read.whole(code)?).next()?)?.variable()?;
    let mut loads = code.accesses(variable).filter(|op| code.loaded_variable(*op).is_some());
    code.only_value(variable).and_then(|_| loads.find_map(|load| code.test_of(load)))
}

/// Whether what `read` gives has no effect when the peer is set. Then it does not run, or is in a condition that
/// the peer decides, or goes into a variable that is overwritten before anything looks at it.
pub fn is_fallback(code: Code<'_>, uses: &Uses<'_>, read: &Use<'_>) -> bool {
    let peers = uses.peer.iter().filter(|peer| peer.is_read() && peer.goes_with(read, code));
    let peers: Vec<OpId> = peers.filter_map(|peer| peer.whole(code)).collect();
    let is_set = |test: Test| peers.contains(&code.resolved(test.subject)).then_some(true);
    let outcome = |condition: OpId| code.outcome(condition, &is_set);
    let paths = code.ir.paths_where(&outcome);
    let is_overwritten = |store: OpId| {
        let Some(variable) = code.place(store).and_then(|place| place.variable()) else { return false };
        let is_access = |op: OpId| code.ir.accesses(variable).binary_search(&op).is_ok();
        let Walk { stops, is_open, .. } = paths.after(store, is_access);
        // A pointer or a closure can look at the variable without naming it there.
        let looks_unseen = |op: OpId| {
            matches!(code.kind(op), OpKind::Address { .. })
                || code.ir.routine_of(op) != code.ir.routine_of(store)
        };
        let overwrites = |stop: &OpId| {
            matches!(code.kind(*stop), OpKind::Store(place, _) if place.steps.is_empty())
                && !code.accesses_before(variable, *stop).any(looks_unseen)
        };
        let outlives: bool = is_open && code.ir[variable].routine != code.ir.routine_of(store);
        !outlives && !stops.is_empty() && stops.iter().all(overwrites)
    };
    let mut around = std::iter::successors(Some(read.op), |op| code.users(*op).next());
    let is_passed_over = |op: OpId| match code.kind(op) {
        OpKind::Store(..) => is_overwritten(op),
        _ => outcome(op).is_some(),
    };
    !peers.is_empty() && (!paths.reach(read.op) || around.any(is_passed_over))
}

/// The writes of the peer that go with `write`, and are not those of another write of the old field.
pub fn partners<'u, 'f>(body: &Body<'f>, uses: &'u Uses<'f>, write: &Use<'f>) -> Vec<&'u Use<'f>> {
    let (code, ir) = (body.code, body.code.ir);
    let writes_in = |all: &'u [Use<'f>]| -> Vec<&'u Use<'f>> {
        all.iter().filter(|other| !other.is_read() && other.goes_with(write, code)).collect()
    };
    let (mut olds, peers) = (writes_in(&uses.old), writes_in(&uses.peer));
    olds.retain(|old| !old.is_nil_element(body));
    let count_before =
        |all: &[&Use<'f>]| all.iter().filter(|other| ir.comes_before(other.op, write.op)).count();
    let is_free = |peer: &&Use<'f>| match (write.receiver, peer.receiver) {
        (None, None) => true,
        // A literal makes a new message, so the later of the two is never in one.
        (Some(_), _) if ir.comes_before(peer.op, write.op) => count_before(&peers) > count_before(&olds),
        (_, Some(_)) if ir.comes_before(write.op, peer.op) => {
            !olds.iter().any(|old| ir.comes_before(write.op, old.op) && ir.paths().pass(old.op, peer.op))
        }
        _ => false,
    };
    peers.iter().copied().filter(is_free).collect()
}

/// Whether, on each path on which `write` gives the old field a value, the peer gets one too before the message
/// is handed on. A path that ends in an error does not count.
pub fn is_superseded<'f>(body: &Body<'f>, uses: &Uses<'f>, write: &Use<'f>) -> bool {
    let (code, value) = (body.code, write.value().and_then(|value| body.op(value)));
    // The peer's write may stand in a test or a loop of that value.
    let is_set = |test: Test| value.is_some_and(|value| code.is_same(test.subject, value)).then_some(true);
    let outcome = |condition: OpId| code.outcome(condition, &is_set);
    let paths = code.ir.paths_where(&outcome);
    let partners: Vec<&Use<'f>> = partners(body, uses, write);
    let is_partner = |op: OpId| partners.iter().any(|peer| peer.op == op);
    let hands_on = |op: &OpId| {
        matches!(code.kind(*op), OpKind::Load(place) | OpKind::Address { of: place, .. }
            if code.is_same_place(place, &write.message) && write.receiver.is_some())
    };
    let is_set_after = || {
        let Walk { passed, stops, is_open } =
            paths.after(write.op, |op| is_partner(op) || code.is_failure(op));
        !is_open
            && stops.into_iter().any(is_partner)
            && !passed.contains(&write.op)
            && !passed.iter().any(hands_on)
    };
    !partners.is_empty() && (!paths.before(write.op, is_partner).is_open || is_set_after())
}
