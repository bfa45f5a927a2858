//! Finds the place in the code that stands for a transfer, and for each of its copies.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::heap::{Scope, Statement, Store, Subject};
use super::origins::Origin;
use super::value::{Part, Read};
use crate::base::names::folded;
use crate::drift::transfer::{Path, Site, split};
use crate::golang::ir::OpKind;
use crate::golang::typed::UnitId;

/// The statement that stands for the code with most of the copies. A constructor that takes plain
/// values knows nothing of the source, so there it is the call.
pub(super) fn main_statement<'p>(
    scope: &Rc<Scope<'p>>,
    copies: &[(&Origin<'_, 'p>, Path)],
) -> Option<Rc<Statement<'p>>> {
    let stores = || copies.iter().filter_map(|(origin, _)| origin.store);
    let scope_of = |store: &Store<'p>| store.statement.scope.body.id;
    let mut counts: FxHashMap<UnitId, usize> = FxHashMap::default();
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
    let name = if let OpKind::Call(written) = &call.kind { &written.callee } else { &call.span };
    Rc::new(Statement {
        scope: Rc::clone(scope),
        span: name.clone(),
        value: call.span.clone(),
        subject: Subject::None,
    })
}

pub(super) fn site<'p>(main: &Statement<'p>, copies: &[(&Origin<'_, 'p>, Path)]) -> Site {
    let Statement { scope, subject, .. } = main;
    let body = scope.body;
    let (span, literal, variable) = match *subject {
        Subject::Literal { whole, ty } => (ty.clone(), Some(whole.clone()), None),
        Subject::Variable { operand, place } => (place.clone(), None, Some(body.text(operand).to_owned())),
        _ => (main.span.clone(), None, None),
    };
    let operand = |(origin, path): &(&Origin<'_, 'p>, Path)| {
        let (member, _) = split(path).filter(|(_, rest)| rest.is_empty())?;
        let Read { operand, name, .. } = read_within(origin.part?, scope)?;
        // In `v.Header.Clone()`, the operand is the member and not its owner.
        if !folded(body.text(name)).ends_with(&folded(&member.name)) {
            return None;
        }
        Some((path.len(), body.text(operand))).filter(|(_, text)| !text.contains('\n'))
    };
    let source =
        copies.iter().filter_map(operand).min_by_key(|(length, _)| *length).map(|(_, text)| text.to_owned());
    Site { location: body.at(&span), function: scope.name.clone(), literal, variable, source }
}

/// The selector that read `part`, if it stands in `scope`.
pub(super) fn read_within<'p>(part: Part<'p>, scope: &Scope<'p>) -> Option<Read<'p>> {
    part.read.filter(|read| read.body.id == scope.body.id)
}
