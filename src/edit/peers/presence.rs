//! Tests of whether a field is set, and what they show: that an old field's read or write is only a stand-in
//! for its peer's.

use super::known;
use super::uses::{Action, Use, Uses};
use crate::base::source::Span;
use crate::edit::go::{Ancestry, Body, tree};
use crate::golang::syntax::{Expr, ExprKind, IfArm, Node, Operator, Stmt, StmtKind};
use crate::golang::typed::{Basic, GoType};

/// A comparison with zero, or a `Has` call.
pub struct Test<'f> {
    pub at: Ancestry<'f>,
    pub if_unset: bool,
}

/// The test that `read` is the subject of.
pub fn direct_test<'f>(body: &Body<'f>, read: &Use<'f>) -> Option<Test<'f>> {
    match read.action {
        Action::Has => Some(Test { at: read.place.clone(), if_unset: false }),
        _ => test_of(body, read.place.clone()),
    }
}

/// The tests of a variable that holds what `read` gives, as in `if d := m.GetOld(); d != nil`.
pub fn indirect_tests<'f>(body: &Body<'f>, read: &Use<'f>) -> Vec<Test<'f>> {
    let local =
        read.place.stmt(1).and_then(tree::definition).and_then(|(name, _)| body.locals.named_by(name));
    let mentions =
        local.filter(|local| local.constant_value().is_some()).into_iter().flat_map(|local| &local.mentions);
    mentions.filter_map(|mention| test_of(body, body.ancestry_of(&mention.span))).collect()
}

fn test_of<'f>(body: &Body<'f>, mut value: Ancestry<'f>) -> Option<Test<'f>> {
    if value.expr(1).is_some_and(|call| body.calls(call, "", "len")) {
        value = value.parent();
    }
    let own: &Expr = value.expr(0)?;
    if value
        .stmt(1)
        .is_some_and(|statement| tree::arms(statement).iter().any(|arm| arm.condition.span == own.span))
    {
        return Some(Test { at: value, if_unset: false });
    }
    let (left, operator, right) = tree::sides(value.expr(1)?)?;
    let symbol: &str = body.text(&(left.span.end..right.span.start)).trim();
    let is_test =
        left.span == own.span && tree::is_zero(body.file, right) && ["==", "!=", ">"].contains(&symbol);
    is_test.then(|| Test { at: value.parent(), if_unset: operator == Operator::Equal })
}

/// Whether what `read` gives has no effect when the peer is set.
pub fn is_fallback<'f>(body: &Body<'f>, uses: &Uses<'f>, read: &Use<'f>) -> bool {
    let peers = uses.peer.iter().filter(|peer| peer.is_read() && peer.goes_with(read, body));
    let mut tests =
        peers.flat_map(|peer| direct_test(body, peer).into_iter().chain(indirect_tests(body, peer)));
    tests.any(|test| is_passed_over(body, read, &test.at, !test.if_unset))
}

/// Whether `read` has no effect if the expression at `at` has this `outcome`.
fn is_passed_over<'f>(body: &Body<'f>, read: &Use<'f>, at: &Ancestry<'f>, outcome: bool) -> bool {
    let (Some(known), Some(parent)) = (at.expr(0), at.above(1)) else { return false };
    let is_in = |span: Span| span.contains(&read.name.start);
    match parent {
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Paren(_) => is_passed_over(body, read, &at.parent(), outcome),
            ExprKind::Unary { operator: Operator::Not, .. } => {
                is_passed_over(body, read, &at.parent(), !outcome)
            }
            ExprKind::Binary { rest, .. } => {
                let deciding = if outcome { Operator::Or } else { Operator::And };
                rest.first().is_some_and(|(operator, _)| *operator == deciding)
                    && (is_in(expr.span.clone()) || is_passed_over(body, read, &at.parent(), outcome))
            }
            _ => false,
        },
        Node::Stmt(statement @ Stmt { kind: StmtKind::If { arms, .. }, .. }) => {
            let Some(arm) = arms.iter().find(|arm| arm.condition.span == known.span) else { return false };
            let is_first = arm.span == arms[0].span;
            let rest: Option<usize> =
                at.anchor(body).filter(|_| is_first && tree::leaves(&arm.body)).map(|it| it.scope.end);
            if !outcome {
                return is_in(arm.body.span.clone());
            }
            is_in(arm.span.end..rest.unwrap_or(statement.span.end))
                || (is_first && is_overwritten_in(body, read, arm))
        }
        Node::Stmt(Stmt { kind: StmtKind::Switch(switch), .. }) if switch.subject.is_none() => {
            let is_own = |values: &[Expr]| matches!(values, [only] if only.span == known.span);
            let Some(own) = switch.cases.iter().find(|case| is_own(&case.values)) else { return false };
            let mut others =
                switch.cases.iter().filter(|case| case.values.is_empty() || case.span.start > own.span.start);
            if outcome { others.any(|case| is_in(case.span.clone())) } else { is_in(own.span.clone()) }
        }
        Node::Stmt(_) => false,
    }
}

/// `x := m.GetOld()`, and then `arm` gives `x` another value before anything reads it.
fn is_overwritten_in<'f>(body: &Body<'f>, read: &Use<'f>, arm: &IfArm) -> bool {
    let Some(anchor) =
        read.anchor.as_ref().filter(|it| it.rest().iter().any(|next| next.span.start == arm.span.start))
    else {
        return false;
    };
    let given = tree::definition(anchor.statement).or(tree::assignment(anchor.statement));
    let next = given.and_then(|(name, _)| body.locals.named_by(name)).and_then(|local| {
        local
            .mentions
            .iter()
            .find(|mention| mention.span.start > anchor.statement.span.end)
            .map(|next| (local, next))
    });
    next.is_some_and(|(local, next)| {
        let overwrites = |statement: &Stmt| {
            tree::assignment(statement).is_some_and(|(target, value)| {
                target.span == next.span
                    && body.locals.within(Node::Expr(value)).iter().all(|other| other.name != local.name)
            })
        };
        arm.body.statements.iter().any(overwrites)
    })
}

/// The writes of the peer that may go with `write`, and are not those of another write of the old field.
pub fn partners<'u, 'f>(body: &Body<'f>, uses: &'u Uses<'f>, write: &Use<'f>) -> Vec<&'u Use<'f>> {
    let writes_in = |all: &'u [Use<'f>]| -> Vec<&'u Use<'f>> {
        let is_write = |other: &&Use<'f>| !other.is_read() && other.goes_with(write, body);
        all.iter().filter(is_write).collect()
    };
    let (mut olds, peers, start) = (writes_in(&uses.old), writes_in(&uses.peer), write.name.start);
    olds.retain(|old| !old.is_nil_element(body));
    let count_before = |all: &[&Use<'f>]| all.iter().filter(|other| other.name.start < start).count();
    let is_free = |peer: &&Use<'f>| match (write.receiver, peer.receiver) {
        (None, None) => true,
        _ if peer.name.start < start => count_before(&peers) > count_before(&olds),
        // That literal is another message.
        (_, None) => false,
        _ => {
            let is_beside =
                |old: &Use<'f>| old.anchor.as_ref().is_some_and(|it| it.scope.contains(&peer.name.start));
            !olds.iter().any(|old| (start + 1..peer.name.start).contains(&old.name.start) && is_beside(old))
        }
    };
    peers.iter().copied().filter(is_free).collect()
}

/// Whether, wherever `write` gives the old field a value, the peer gets one too.
pub fn is_superseded<'f>(body: &Body<'f>, uses: &Uses<'f>, write: &Use<'f>) -> bool {
    let Some(own) = &write.anchor else {
        return uses.peer.iter().any(|peer| peer.receiver.is_none() && peer.goes_with(write, body));
    };
    let is_as_often = |peer: &Use<'f>| {
        if write.receiver.is_none() && peer.receiver.is_none() {
            return true;
        }
        // What stands around the peer's write alone may be a test or a loop of the old value.
        let is_about_value = |outer: &'f Stmt| {
            write.value().is_some_and(|value| match &outer.kind {
                StmtKind::Range(range) => body.is_same(&range.subject, value),
                _ => tree::arms(outer).first().is_some_and(|arm| {
                    arm.body.span.contains(&peer.name.start)
                        && known::tests_for_nil(body, &arm.condition, value, Operator::NotEqual)
                }),
            })
        };
        let is_other =
            |outer: &&Stmt| Some(&outer.span) != peer.anchor.as_ref().map(|anchor| &anchor.statement.span);
        let mut around =
            peer.place.statements().filter(|outer| !outer.span.contains(&write.name.start)).filter(is_other);
        let between: Span = own.statement.span.end..peer.name.start;
        around.all(is_about_value)
            && peer.place.closure() == write.place.closure()
            && !can_escape(body, write, &between)
    };
    partners(body, uses, write).into_iter().any(is_as_often)
}

/// Whether, in `range`, the message can be handed on without the peer. A `return` of an error does not count.
fn can_escape<'f>(body: &Body<'f>, write: &Use<'f>, range: &Span) -> bool {
    let results = write.anchor.iter().flat_map(|anchor| &anchor.function.0.results);
    let can_fail =
        results.last().is_some_and(|last| matches!(body.underlying(&last.ty), GoType::Basic(Basic::Error)));
    let is_failure =
        |values: &[Expr]| can_fail && values.last().is_some_and(|last| body.text(&last.span) != "nil");
    let mut escapes = false;
    body.walk_within(range, &mut |node| {
        escapes |= match node {
            Node::Stmt(Stmt { kind: StmtKind::Return(values), span }) => {
                range.contains(&span.start) && !is_failure(values)
            }
            Node::Stmt(Stmt { kind: StmtKind::Jump(..), span }) => range.contains(&span.start),
            Node::Expr(expr) if range.contains(&expr.span.start) => {
                write.receiver.is_some_and(|message| body.is_same(message, expr))
                    && body.ancestry_of(&expr.span).parts_taken() == 0
            }
            _ => false,
        }
    });
    escapes
}
