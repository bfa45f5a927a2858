//! Finds the place in the code that stands for a transfer, and for each of its copies.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::heap::{Scope, Statement, Store, Subject};
use super::origins::Origin;
use super::value::Part;
use crate::base::names::folded;
use crate::base::source::Span;
use crate::drift::transfer::{Path, Site, split};
use crate::golang::syntax::{Expr, ExprKind};

/// The statement that stands for the code with most of the copies. A constructor that takes plain
/// values knows nothing of the source, so there it is the call.
pub(super) fn main_statement<'p>(
    scope: &Rc<Scope<'p>>,
    copies: &[(&Origin<'_, 'p>, Path)],
) -> Option<Rc<Statement<'p>>> {
    let stores = || copies.iter().filter_map(|(origin, _)| origin.store);
    let scope_of = |store: &Store<'p>| Rc::as_ptr(&store.statement.scope).addr();
    let mut counts: FxHashMap<usize, usize> = FxHashMap::default();
    for store in stores().filter(|store| store.knows_source()) {
        *counts.entry(scope_of(store)).or_default() += 1;
    }
    let rank = |store: &Store<'p>| {
        let is_named = !matches!(store.statement.subject, Subject::None);
        Reverse((store.knows_source(), counts.get(&scope_of(store)).copied(), is_named))
    };
    stores().min_by_key(|store| (rank(store), store.order)).map(|store| statement_of(scope, store))
}

pub(super) fn statement_of<'p>(scope: &Rc<Scope<'p>>, store: &Store<'p>) -> Rc<Statement<'p>> {
    let Some(call) = store.call.filter(|_| !store.knows_source()) else {
        return Rc::clone(&store.statement);
    };
    let name = if let ExprKind::Call { callee, .. } = &call.kind { &callee.span } else { &call.span };
    Rc::new(Statement {
        scope: Rc::clone(scope),
        span: name.clone(),
        value: call.span.clone(),
        subject: Subject::None,
    })
}

pub(super) fn site<'p>(main: &Statement<'p>, copies: &[(&Origin<'_, 'p>, Path)]) -> Site {
    let Statement { scope, subject, .. } = main;
    let file = &scope.file.syntax;
    let (span, literal, variable) = match subject {
        Subject::Literal(literal @ Expr { kind: ExprKind::Composite { ty, .. }, span }) => (
            ty.as_ref().map_or(span.start..span.start + 1, |ty| ty.span.clone()),
            Some(literal.span.clone()),
            None,
        ),
        Subject::Variable(operand, place) => (place.clone(), None, Some(file.text(&operand.span).to_owned())),
        _ => (main.span.clone(), None, None),
    };
    let operand = |(origin, path): &(&Origin<'_, 'p>, Path)| {
        let (member, _) = split(path).filter(|(_, rest)| rest.is_empty())?;
        let ExprKind::Selector { operand, name } = &read_within(origin.part?, scope)?.kind else {
            return None;
        };
        // In `v.Header.Clone()`, the operand is the member and not its owner.
        if !folded(file.text(name)).ends_with(&folded(&member.name)) {
            return None;
        }
        Some((path.len(), file.text(&operand.span))).filter(|(_, text)| !text.contains('\n'))
    };
    let source =
        copies.iter().filter_map(operand).min_by_key(|(length, _)| *length).map(|(_, text)| text.to_owned());
    Site { location: file.at(&span), function: scope.name.clone(), literal, variable, source }
}

/// The selector that read `part`, if it stands in `scope`.
pub(super) fn read_within<'p>(part: Part<'p>, scope: &Scope<'p>) -> Option<&'p Expr> {
    let (file, read) = part.read?;
    (std::ptr::eq(file, scope.file) && scope.span.contains(&read.span.start)).then_some(read)
}

pub(super) fn selected_name(selector: &Expr) -> &Span {
    if let ExprKind::Selector { name, .. } = &selector.kind { name } else { &selector.span }
}
