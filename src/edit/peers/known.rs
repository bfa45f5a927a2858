//! What a function's own text shows about a value that it puts in a message.

use super::uses::Use;
use crate::edit::go::{Body, Local, Role, tree};
use crate::golang::syntax::{Expr, ExprKind, IfArm, Node, Operator};

const META_PACKAGE: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";

/// The `t` of `&metav1.Time{Time: t}` or of `metav1.NewTime(t)`, also by way of a variable.
/// `member` is the one that holds it.
pub fn plain_value<'f>(body: &Body<'f>, value: &'f Expr, member: &str) -> Option<&'f Expr> {
    let start: usize =
        body.ancestry_of(&value.span).statements().last().map_or(0, |statement| statement.span.start);
    // Code that mentions the variable earlier may have changed it.
    let is_untouched = |local: &&Local<'f>| local.mentions.iter().all(|mention| mention.span.start >= start);
    let resolved = |expr: &'f Expr| {
        body.locals.named_by(expr).filter(is_untouched).and_then(Local::constant_value).unwrap_or(expr)
    };
    let wrapper: &Expr = resolved(body.pointed_to(resolved(value))?);
    let plain: &Expr = if let ExprKind::Composite { elements, .. } = &wrapper.kind {
        let [element] = &elements[..] else { return None };
        element.key.as_ref().is_none_or(|key| body.text(&key.span) == member).then_some(&element.value)?
    } else {
        let is_made = ["NewTime", "NewMicroTime"].iter().any(|name| body.calls(wrapper, META_PACKAGE, name));
        tree::call(body.file, wrapper).filter(|_| is_made)?.arguments.first()?
    };
    let is_usable = value.span.contains(&plain.span.start) || means_the_same_at(body, plain, value);
    (is_usable && !body.text(&plain.span).contains('\n')).then_some(plain)
}

/// Whether the text of `earlier` can be written in the place of `later`, and has the same value there.
pub fn means_the_same_at<'f>(body: &Body<'f>, earlier: &'f Expr, later: &Expr) -> bool {
    let is_visible = |name: &Expr| {
        let now = body.locals.visible(body.text(&name.span), later.span.start);
        body.locals.named_by(name).map(|local| &local.name) == now.map(|local| &local.name)
    };
    body.is_repeatable(earlier)
        && tree::names_in(Node::Expr(earlier)).into_iter().all(is_visible)
        && body.holds(earlier, earlier.span.end, &later.span)
}

/// Whether `value`, which `write` gives, is known not to be nil.
pub fn is_set<'f>(body: &Body<'f>, write: &Use<'f>, value: &'f Expr) -> bool {
    let variable = body
        .locals
        .named_by(value)
        .filter(|local| !local.is_exposed && local.mentions_as(Role::Assigned).next().is_none());
    body.pointed_to(variable.and_then(|local| local.value).unwrap_or(value)).is_some()
        || is_tested(body, write, value)
}

/// Whether `condition` is `value == nil` or `value != nil`, as `operator` says.
pub fn tests_for_nil<'f>(body: &Body<'f>, condition: &'f Expr, value: &'f Expr, operator: Operator) -> bool {
    tree::sides(condition).is_some_and(|(left, own, right)| {
        own == operator && body.is_same(left, value) && body.text(&right.span) == "nil"
    })
}

/// Inside `if value != nil`, or after `if value == nil { return }`.
fn is_tested<'f>(body: &Body<'f>, write: &Use<'f>, value: &'f Expr) -> bool {
    let tests = |arm: &'f IfArm, operator: Operator| {
        tests_for_nil(body, &arm.condition, value, operator)
            && body.is_repeatable(value)
            && body.holds(value, arm.condition.span.end, &value.span)
    };
    let mut around = write.place.statements().flat_map(tree::arms);
    let siblings = write.anchor.iter().flat_map(|anchor| anchor.siblings);
    let mut earlier = siblings
        .filter(|statement| statement.span.end <= value.span.start)
        .filter_map(|it| tree::arms(it).first());
    around.any(|arm| arm.body.span.contains(&value.span.start) && tests(arm, Operator::NotEqual))
        || earlier.any(|arm| tree::leaves(&arm.body) && tests(arm, Operator::Equal))
}
