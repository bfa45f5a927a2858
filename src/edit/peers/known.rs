//! What a function shows about a value that it puts in a message.

use super::uses::Use;
use crate::edit::go::{Body, Code, Test};
use crate::golang::ir::library::Fact;
use crate::golang::ir::{OpId, OpKind};
use crate::golang::syntax::Expr;

/// The `t` of `&metav1.Time{Time: t}` or of `metav1.NewTime(t)`, also by way of a variable.
/// `member` is the one that holds it.
pub fn plain_value<'f>(body: &Body<'f>, write: &Use<'f>, value: &'f Expr, member: &str) -> Option<&'f Expr> {
    let (code, given): (Code<'f>, OpId) = (body.code, body.op(value)?);
    // What the variable of `op` is declared with, unless earlier code has used it and so may have changed it.
    let initial = |op: OpId| {
        let variable = code.place(op)?.variable()?;
        code.only_value(variable)
            .filter(|_| code.accesses_before(variable, write.start(code)).all(|it| it == op))
    };
    let behind_variable = |op: OpId| code.loaded_variable(op).and_then(|_| initial(op)).unwrap_or(op);
    let pointer: OpId = behind_variable(given);
    let wrapper: OpId = match code.boxed(pointer) {
        None if matches!(code.kind(pointer), OpKind::Address { .. }) => initial(pointer)?,
        boxed => behind_variable(boxed?),
    };
    let plain: OpId = match code.elements(wrapper).collect::<Vec<_>>()[..] {
        [(place, plain)] if place.fields().all(|(field, _)| *field.name == *member) => plain,
        _ => code.argument_if(wrapper, Fact::Wraps)?,
    };
    let expr: &Expr = body.expr(plain)?;
    let is_usable: bool = value.span.contains(&expr.span.start) || means_the_same_at(body, expr, given);
    (is_usable && !body.text(&expr.span).contains('\n')).then_some(expr)
}

/// Whether the text of `earlier` can be written in the place of `later`, and has the same value there.
pub fn means_the_same_at<'f>(body: &Body<'f>, earlier: &'f Expr, later: OpId) -> bool {
    let (code, span) = (body.code, &earlier.span);
    code.is_repeatable(span)
        && body.names_mean_the_same(earlier, code.span(later).start)
        && code.first_op(span).is_some_and(|start| code.stay(&code.inputs(span), start, later))
}

/// Whether `value` is never nil: it is an address, or the code would not have come here if it were nil.
pub fn is_set(code: Code<'_>, value: OpId) -> bool {
    let (origin, span) = (code.resolved(value), code.span(value));
    if matches!(code.kind(origin), OpKind::Address { .. }) || code.boxed(origin).is_some() {
        return true;
    }
    let if_nil = |test: Test| {
        (code.is_same(test.subject, value) && code.stay(&code.inputs(span), test.subject, value))
            .then_some(false)
    };
    code.is_repeatable(span)
        && !code.ir.paths_where(&|condition| code.outcome(condition, &if_nil)).reach(value)
}
