//! What a function's own text shows about a value that it puts in a message.

use super::uses::Use;
use crate::edit::go::{Body, Role, tree};
use crate::golang::syntax::{Expr, ExprKind, IfArm, Node, Operator, Stmt, StmtKind};

/// Whether `write` is to a message that this function made, and which so has no earlier value.
pub fn is_on_new_message(body: &Body<'_>, write: &Use<'_>) -> bool {
    let Some(receiver) = write.receiver else { return true };
    body.locals.named_by(receiver).is_some_and(|local| match local.value {
        Some(value) => is_made(body, value) || matches!(value.kind, ExprKind::Composite { .. }),
        None => local.statement.is_some() && local.ty.is_some_and(|ty| !body.text(&ty.span).starts_with('*')),
    })
}

/// `&x`, `new(T)` or `ptr.To(x)`, which are never nil.
fn is_made(body: &Body<'_>, value: &Expr) -> bool {
    tree::addressed(value).is_some()
        || tree::call(body.file, value).is_some_and(|call| ["new", "To"].contains(&call.name))
}

/// The `t` of `&metav1.Time{Time: t}` or of `metav1.NewTime(t)`, also by way of a variable.
/// `member` is the one that holds it.
pub fn plain_value<'f>(body: &Body<'f>, value: &'f Expr, member: &str) -> Option<&'f Expr> {
    let (file, locals) = (body.file, &body.locals);
    let resolved =
        |expr: &'f Expr| locals.named_by(expr).and_then(|local| local.constant_value()).unwrap_or(expr);
    let pointer: &Expr = resolved(value);
    let boxed = || tree::call(file, pointer).filter(|_| is_made(body, pointer))?.arguments.first();
    let wrapper: &Expr = resolved(tree::addressed(pointer).or_else(boxed)?);
    let plain: &Expr = if let ExprKind::Composite { elements, .. } = &wrapper.kind {
        let [element] = &elements[..] else { return None };
        element.key.as_ref().is_none_or(|key| file.text(&key.span) == member).then_some(&element.value)?
    } else {
        let call =
            tree::call(file, wrapper).filter(|call| ["NewTime", "NewMicroTime"].contains(&call.name))?;
        call.arguments.first()?
    };
    let is_usable =
        value.span.contains(&plain.span.start) || means_the_same_at(body, plain, value.span.start);
    (is_usable && !file.text(&plain.span).contains('\n')).then_some(plain)
}

fn means_the_same_at(body: &Body<'_>, earlier: &Expr, offset: usize) -> bool {
    let is_stable = |name: &Expr| {
        let (then, now) = (body.locals.named_by(name), body.locals.visible(body.text(&name.span), offset));
        then.map(|local| &local.name) == now.map(|local| &local.name)
            && then.is_none_or(|local| !local.is_changed_after(earlier.span.start))
    };
    tree::is_pure(body.file, earlier) && tree::names_in(Node::Expr(earlier)).into_iter().all(is_stable)
}

/// Whether `value`, which `write` gives, is known not to be nil.
pub fn is_set<'f>(body: &Body<'f>, write: &Use<'f>, value: &'f Expr) -> bool {
    let variable =
        body.locals.named_by(value).filter(|local| local.mentions_as(Role::Assigned).next().is_none());
    is_made(body, variable.and_then(|local| local.value).unwrap_or(value)) || is_tested(body, write, value)
}

/// Inside `if value != nil`, or after `if value == nil { return }`.
fn is_tested(body: &Body<'_>, write: &Use<'_>, value: &Expr) -> bool {
    let Some(root) = tree::root(value).and_then(|root| body.locals.named_by(root)) else { return false };
    let tests = |arm: &IfArm, wanted: Operator| {
        let Some((left, operator, right)) = tree::sides(&arm.condition) else { return false };
        let is_unchanged = root.name.start < left.span.start && !root.is_changed_after(left.span.start);
        is_unchanged
            && operator == wanted
            && body.text(&left.span) == body.text(&value.span)
            && body.text(&right.span) == "nil"
    };
    let leaves = |arm: &IfArm| {
        matches!(arm.body.statements.last(), Some(Stmt { kind: StmtKind::Return(_) | StmtKind::Jump, .. }))
    };
    let mut around = write.place.statements().flat_map(arms_of);
    let siblings = write.anchor.iter().flat_map(|anchor| anchor.siblings);
    let earlier = siblings.filter(|statement| statement.span.end <= value.span.start);
    around.any(|arm| arm.body.span.contains(&value.span.start) && tests(arm, Operator::NotEqual))
        || earlier
            .filter_map(|statement| arms_of(statement).first())
            .any(|arm| leaves(arm) && tests(arm, Operator::Equal))
}

fn arms_of(statement: &Stmt) -> &[IfArm] {
    if let StmtKind::If { arms, .. } = &statement.kind { arms } else { &[] }
}
