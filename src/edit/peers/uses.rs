//! What one function does with old fields and their peers.

use std::collections::HashMap;
use std::ptr;

use super::migration::Migration;
use crate::base::source::Span;
use crate::edit::go::{Ancestry, Anchor, Body, Place, Step, tree};
use crate::golang::syntax::{Element, Expr, ExprKind, Node};
use crate::golang::typed::Access;
use crate::schema::Field;

#[derive(Clone, Copy)]
pub enum Action<'f> {
    /// `m.F` or `m.GetF()`.
    Read,
    /// `m.HasF()`
    Has,
    /// `F: value`
    Element(&'f Element),
    /// `m.F = value`
    Assign(&'f Expr),
    /// `m.SetF(value)`
    Set(&'f Expr),
    /// `m.ClearF()`
    Clear,
    /// `m.F = append(m.F, value)`
    Append(&'f Expr),
    /// `m.F[key] = value`
    Insert { key: &'f Expr, value: &'f Expr },
    /// An assignment of another form, as `m.F, err = f()`.
    Overwrite,
    /// A change to the value where it is, as `m.F.Name = name`.
    Change,
}

pub struct Use<'f> {
    pub name: &'f Span,
    /// Of the selector, with the call if it is a method; or of the key.
    pub place: Ancestry<'f>,
    pub anchor: Option<Anchor<'f>>,
    /// The message. `None` in a literal.
    pub receiver: Option<&'f Expr>,
    pub action: Action<'f>,
    pub access: Access,
}

/// The uses of the two fields of one migration, each in the order of the text.
pub struct Uses<'f> {
    pub migration: &'f Migration<'f>,
    pub old: Vec<Use<'f>>,
    pub peer: Vec<Use<'f>>,
}

impl Uses<'_> {
    /// Whether the old field is read in `expr`.
    pub fn reads_within(&self, expr: &Expr) -> bool {
        self.old.iter().any(|read| expr.span.contains(&read.name.start))
    }
}

pub struct Function<'f> {
    pub body: Body<'f>,
    pub uses: Vec<Uses<'f>>,
}

/// The migrations that each field has a part in.
pub struct Index<'f>(HashMap<*const Field, Vec<&'f Migration<'f>>>);

impl<'f> Index<'f> {
    pub fn new(all: &'f [Migration<'f>]) -> Self {
        let mut migrations: HashMap<*const Field, Vec<&Migration<'_>>> = HashMap::new();
        for migration in all {
            for field in std::iter::once(migration.old).chain(migration.peer) {
                migrations.entry(field).or_default().push(migration);
            }
        }
        Self(migrations)
    }
}

impl<'f> Function<'f> {
    pub fn new(body: Body<'f>, index: &Index<'f>) -> Self {
        let mut uses: Vec<Uses<'f>> = Vec::new();
        let mut positions: HashMap<*const Migration<'_>, usize> = HashMap::new();
        body.walk(&mut |at| {
            let Some(name) = member_name(at) else { return };
            let Some(member) = body.typing.message_field(name) else { return };
            for &migration in index.0.get(&ptr::from_ref(member.field)).into_iter().flatten() {
                let Some(found) = Use::at(&body, at.clone(), name, member.access) else { continue };
                let position: usize = *positions.entry(migration).or_insert(uses.len());
                if position == uses.len() {
                    uses.push(Uses { migration, old: Vec::new(), peer: Vec::new() });
                }
                let Uses { old, peer, .. } = &mut uses[position];
                if ptr::eq(member.field, migration.old) { old } else { peer }.push(found);
            }
        });
        Self { body, uses }
    }

    /// The read of an old field that is all of `value`.
    pub fn old_read(&self, value: &Expr) -> Option<(&'f Migration<'f>, &Use<'f>)> {
        self.uses.iter().find_map(|uses| {
            let read = uses.old.iter().find(|read| read.is_read() && *read.span() == value.span)?;
            Some((uses.migration, read))
        })
    }
}

/// The name that `at` may give a member by: a selector's, or a literal's key.
fn member_name<'f>(at: &Ancestry<'f>) -> Option<&'f Span> {
    let expr: &Expr = at.expr(0)?;
    match &expr.kind {
        ExprKind::Selector { name, .. } => Some(name),
        ExprKind::Name => at.keyed_element().map(|_| &expr.span),
        _ => None,
    }
}

impl<'f> Use<'f> {
    /// `None` for the second mention in `m.F = append(m.F, value)`.
    fn at(body: &Body<'f>, place: Ancestry<'f>, name: &'f Span, access: Access) -> Option<Self> {
        let expr: &Expr = place.expr(0)?;
        let ExprKind::Selector { operand, .. } = &expr.kind else {
            let action = Action::Element(place.keyed_element()?);
            return Some(Self { name, anchor: place.anchor(body), place, receiver: None, action, access });
        };
        let arguments: Option<&[Expr]> = place.expr(1).and_then(|parent| match &parent.kind {
            ExprKind::Call { callee, arguments, .. } if callee.span == expr.span => {
                Some(arguments.as_slice())
            }
            _ => None,
        });
        let place: Ancestry<'f> = if arguments.is_some() { place.parent() } else { place };
        let action: Action<'f> = match (access, arguments) {
            (Access::Field, _) | (Access::Get, Some([])) => action_on_value(body, &place)?,
            (Access::Set, Some([value])) if place.stmt(1).is_some() => Action::Set(value),
            (Access::Has, Some([])) => Action::Has,
            (Access::Clear, Some([])) => Action::Clear,
            // A method that is handed on, and not called here.
            _ => Action::Overwrite,
        };
        Some(Self { name, anchor: place.anchor(body), place, receiver: Some(operand), action, access })
    }

    pub fn span(&self) -> &'f Span {
        self.place.above(0).map_or(self.name, Node::span)
    }

    pub fn is_read(&self) -> bool {
        matches!(self.action, Action::Read | Action::Has)
    }

    /// The value that a write gives.
    pub fn value(&self) -> Option<&'f Expr> {
        match self.action {
            Action::Element(element) => Some(&element.value),
            Action::Assign(value)
            | Action::Set(value)
            | Action::Append(value)
            | Action::Insert { value, .. } => Some(value),
            _ => None,
        }
    }

    /// `F: nil`, which sets nothing.
    pub fn is_nil_element(&self, body: &Body<'_>) -> bool {
        matches!(self.action, Action::Element(element) if body.text(&element.value.span) == "nil")
    }

    /// The field, as a place in a variable.
    pub fn field_place(&self, body: &Body<'f>, field: &'f Field) -> Option<Place<'f>> {
        let mut place: Place<'f> = body.place_of(self.receiver?)?;
        place.steps.push(Step::Member(field.name()));
        Some(place)
    }

    /// Whether the two can be about the same message: one's block holds the other, and they name no
    /// two messages.
    pub fn goes_with(&self, other: &Self, body: &Body<'f>) -> bool {
        let holds = |outer: &Self, inner: &Self| {
            outer.anchor.as_ref().is_some_and(|anchor| anchor.scope.contains(&inner.name.start))
        };
        match (self.receiver, other.receiver) {
            (None, None) => self.place.above(1).map(Node::span) == other.place.above(1).map(Node::span),
            (Some(one), Some(two)) if !body.is_same(one, two) => false,
            _ => holds(self, other) || holds(other, self),
        }
    }
}

fn action_on_value<'f>(body: &Body<'f>, place: &Ancestry<'f>) -> Option<Action<'f>> {
    let (value, depth) = (place.expr(0)?, place.parts_taken());
    if !place.is_target(depth) {
        let assigned = place.stmt(2).and_then(tree::assignment);
        if assigned
            .is_some_and(|(target, new)| appended(body, target, new).is_some() && body.is_same(target, value))
        {
            return None;
        }
        return Some(if place.is_addressed() { Action::Change } else { Action::Read });
    }
    let new: Option<&Expr> = place.stmt(depth + 1).and_then(tree::assignment).map(|(_, new)| new);
    Some(match (new, &place.expr(depth)?.kind) {
        (Some(new), _) if depth == 0 => match appended(body, value, new) {
            Some(([element], false)) => Action::Append(element),
            Some(_) => Action::Change,
            None => Action::Assign(new),
        },
        (Some(new), ExprKind::Index { indices, .. }) if depth == 1 => {
            Action::Insert { key: indices.first()?, value: new }
        }
        _ if depth == 0 => Action::Overwrite,
        _ => Action::Change,
    })
}

/// The elements, and whether the last is spread, if `new` is `append(target, …)`.
fn appended<'f>(body: &Body<'f>, target: &'f Expr, new: &'f Expr) -> Option<(&'f [Expr], bool)> {
    let ExprKind::Call { arguments, is_spread, .. } = &new.kind else { return None };
    let (list, elements) = arguments.split_first()?;
    (body.calls(new, "", "append") && body.is_same(list, target)).then_some((elements, *is_spread))
}
