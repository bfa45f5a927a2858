//! What a call does with names.

use crate::golang::ir::library::Role;
use crate::golang::ir::{Body, Call, OpId, OpKind};

pub fn role_of(body: &Body, call: &Call) -> Option<Role> {
    Role::of(call.package.as_deref()?, body.text(&call.name))
}

/// Whether `op` is a call that writes for people, or stands in the arguments of one.
pub fn is_for_people(body: &Body, op: OpId) -> bool {
    let start: usize = body[op].span.start;
    body.all_ops().skip(op.0).any(|(id, outer)| {
        outer.span.contains(&start)
            && body.routine_of(id) == body.routine_of(op)
            && matches!(&outer.kind, OpKind::Call(call) if role_of(body, call) == Some(Role::Logging))
    })
}
