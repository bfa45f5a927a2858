//! One place that changes an old field alone keeps the whole field from being edited.

use std::collections::HashMap;

use super::gap::Gap;
use super::uses::Function;
use crate::base::names::folded;
use crate::base::source::Location;
use crate::edit::go::Body;
use crate::golang::syntax::{Expr, ExprKind};
use crate::golang::typed::Member;
use crate::schema::FullName;

/// Readers would prefer a stale peer, so such a field is not edited anywhere.
pub fn withhold(gaps: &mut [Gap], functions: &[Function<'_>]) {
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
