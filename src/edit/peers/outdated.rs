//! What must stay as it is keeps the edits that depend on it from being made.

use std::collections::HashMap;

use super::gap::{Gap, Side};
use super::uses::Function;
use crate::base::allow::Allow;
use crate::base::names::folded;
use crate::base::source::Location;
use crate::edit::go::{Body, FieldAccess};
use crate::golang::ir::{OpId, OpKind, Target};
use crate::schema::FullName;

/// Why nothing that depends on a field is edited.
type Reasons = HashMap<FullName, String>;

/// Where the old field may change alone, readers would prefer a stale peer, so it is edited nowhere.
/// Where a read stays, as in a check of the value, other code must not come to act on a peer that it never saw.
/// `merges` are the calls that may merge into each message.
pub fn withhold(
    gaps: &mut [Gap],
    functions: &[Function<'_>],
    merges: &HashMap<FullName, Location>,
    allows: &[Allow],
) {
    let in_code = functions.iter().filter(|function| !function.body.is_test());
    let unresolved: HashMap<String, Location> =
        in_code.flat_map(|function| unresolved_writes(&function.body)).collect();
    let outdates =
        |change: &Location| format!("{change} may change the old field alone, which would outdate the peer");
    let (mut changed, mut read): (Reasons, Reasons) = Default::default();
    for gap in gaps.iter() {
        let merge = merges.iter().find(|(message, _)| message.as_str() == gap.field.parent());
        let change = unresolved.get(&folded(gap.field.last())).or(merge.map(|(_, call)| call));
        changed.extend(change.map(|change| (gap.field.clone(), outdates(change))));
    }
    loop {
        for gap in gaps.iter().filter(|gap| !gap.is_in_test) {
            let is_allowed: bool = gap.is_allowed(gap.side.rule(), allows);
            if let Some(change) = &gap.outdating
                && (gap.patch.is_err() || is_allowed)
            {
                changed.entry(gap.field.clone()).or_insert_with(|| outdates(change));
            }
            // An allow comment says that this read is meant to see the old field alone.
            if gap.side == Side::Reader && gap.patch.is_err() && !is_allowed {
                let reason =
                    || format!("{} still reads the old field, and the two could then disagree", gap.location);
                read.entry(gap.field.clone()).or_insert_with(reason);
            }
        }
        let mut is_settled: bool = true;
        for gap in gaps.iter_mut().filter(|gap| gap.patch.is_ok()) {
            let of_source = |source: &FullName| changed.get(source).or(read.get(source));
            if let Some(reason) = changed.get(&gap.field).or_else(|| gap.sources.iter().find_map(of_source)) {
                gap.patch = Err(reason.clone());
                is_settled = false;
            }
        }
        if is_settled {
            return;
        }
    }
}

/// The fields, by their folded names, that `body` sets in a value of unknown type or through an interface.
fn unresolved_writes(body: &Body<'_>) -> Vec<(String, Location)> {
    let code = body.code;
    let assigned = |mention: FieldAccess<'_>| {
        let (place, written) = (mention.place(), mention.selector);
        let is_unresolved = matches!(code.kind(mention.op), OpKind::Store(..))
            && code.literal_of(mention.op).is_none()
            && body.typing.type_at(&written.operand).is_unknown()
            && !code.is_in_library_value(&place.root, &place.steps);
        is_unresolved.then(|| (folded(&mention.field.name), body.file.at(&written.name)))
    };
    let set = |op: OpId| {
        let (call, receiver) = (code.call(op)?, code.receiver(op)?);
        let member: &str = body.text(&call.name).strip_prefix("Set")?;
        let is_unresolved = matches!(call.target, Target::Interface { .. })
            || (code.ir[receiver].ty.is_unknown() && !code.is_library_value(receiver));
        is_unresolved.then(|| (folded(member), body.file.at(&call.name)))
    };
    code.field_accesses().filter_map(assigned).chain(code.ops().filter_map(set)).collect()
}
