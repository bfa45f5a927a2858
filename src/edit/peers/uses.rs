//! What one function does with old fields and their peers.

use std::collections::{HashMap, HashSet};
use std::ptr;
use std::sync::Arc;

use super::migration::Migration;
use crate::base::source::Span;
use crate::edit::go::{Ancestry, Anchor, Body, Local, Role, tree};
use crate::golang::go_type;
use crate::golang::syntax::{Element, Expr, ExprKind, Node, Operator, StmtKind};
use crate::golang::typed::{Access, GoType, MessageField, PackageFile, Program, TypeName, Typing};
use crate::schema::Field;

/// Functions that change their first argument.
const CHANGING_CALLS: [&str; 8] =
    ["Reverse", "Slice", "SliceStable", "SortFunc", "SortStableFunc", "clear", "copy", "delete"];
/// How the methods start that change a REST type's value.
const CHANGING_METHODS: [&str; 5] = ["Add", "Neg", "Reset", "Set", "Sub"];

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
}

/// The uses of the two fields of one migration, each in the order of the text.
pub struct Uses<'f> {
    pub migration: &'f Migration<'f>,
    pub old: Vec<Use<'f>>,
    pub peer: Vec<Use<'f>>,
}

pub struct Function<'f> {
    pub body: Body<'f>,
    pub uses: Vec<Uses<'f>>,
    pub typing: Typing<'f>,
    pub program: &'f Program<'f>,
}

/// Tells which migrations a member of a message has a part in.
pub struct Index<'f> {
    migrations: HashMap<*const Field, Vec<&'f Migration<'f>>>,
    /// The methods that people wrote, by their receiver's type. Such a `SetPod` is no generated setter.
    own_methods: HashSet<(&'f str, &'f str)>,
}

impl<'f> Index<'f> {
    pub fn new(all: &'f [Migration<'f>], program: &Program<'_>, files: &[&'f PackageFile]) -> Self {
        let mut migrations: HashMap<*const Field, Vec<&Migration<'_>>> = HashMap::new();
        for migration in all {
            for field in std::iter::once(migration.old).chain(migration.peer) {
                migrations.entry(field).or_default().push(migration);
            }
        }
        let mut own_methods: HashSet<(&str, &str)> = HashSet::new();
        for file in files {
            let (syntax, package) = (&file.syntax, &file.package);
            let is_home = |name: &str| program.generated.declares(&TypeName::new(Arc::clone(package), name));
            for function in &syntax.functions {
                let receiver = function
                    .receiver
                    .as_ref()
                    .map(|receiver| syntax.text(&receiver.ty.span).trim_start_matches('*'));
                own_methods.extend(
                    receiver.filter(|name| is_home(name)).map(|name| (name, syntax.text(&function.name))),
                );
            }
        }
        Self { migrations, own_methods }
    }

    fn of(&self, member: &MessageField<'_>, name: &str) -> &[&'f Migration<'f>] {
        let is_own = || self.own_methods.contains(&(go_type(member.file, member.message).as_str(), name));
        self.migrations.get(&ptr::from_ref(member.field)).filter(|_| !is_own()).map_or(&[], Vec::as_slice)
    }
}

impl<'f> Function<'f> {
    pub fn new(body: Body<'f>, typing: Typing<'f>, program: &'f Program<'f>, index: &Index<'f>) -> Self {
        let mut uses: Vec<Uses<'f>> = Vec::new();
        let mut positions: HashMap<*const Migration<'_>, usize> = HashMap::new();
        body.walk(&mut |path| {
            let Some(name) = member_name(path) else { return };
            let Some(member) = typing.message_field(name) else { return };
            for &migration in index.of(&member, body.text(name)) {
                let Some(found) = Use::at(&body, Ancestry(path.to_vec()), name, member.access) else {
                    continue;
                };
                let position: usize = *positions.entry(migration).or_insert(uses.len());
                if position == uses.len() {
                    uses.push(Uses { migration, old: Vec::new(), peer: Vec::new() });
                }
                let Uses { old, peer, .. } = &mut uses[position];
                if ptr::eq(member.field, migration.old) { old } else { peer }.push(found);
            }
        });
        Self { body, uses, typing, program }
    }

    pub fn underlying(&self, ty: &Expr) -> GoType {
        self.program.underlying(self.typing.type_of(ty))
    }

    /// The read of an old field that is all of `value`.
    pub fn old_read(&self, value: &Expr) -> Option<(&'f Migration<'f>, &Use<'f>)> {
        self.uses.iter().find_map(|uses| {
            let read = uses.old.iter().find(|read| read.is_read() && *read.span() == value.span)?;
            Some((uses.migration, read))
        })
    }
}

/// The name that the last node of `path` may give a member by: a selector's, or a literal's key.
pub fn member_name<'f>(path: &[Node<'f>]) -> Option<&'f Span> {
    let Node::Expr(expr) = *path.last()? else { return None };
    match &expr.kind {
        ExprKind::Selector { name, .. } => Some(name),
        ExprKind::Name => element_with_key(path, expr).map(|_| &expr.span),
        _ => None,
    }
}

fn element_with_key<'f>(path: &[Node<'f>], key: &Expr) -> Option<&'f Element> {
    let Node::Expr(literal) = *path.iter().rev().nth(1)? else { return None };
    let ExprKind::Composite { elements, .. } = &literal.kind else { return None };
    let index = elements.binary_search_by_key(&key.span.start, |element| element.span().start).ok()?;
    elements.get(index).filter(|element| element.key.is_some())
}

impl<'f> Use<'f> {
    /// `None` for the second mention in `m.F = append(m.F, value)`.
    fn at(body: &Body<'f>, place: Ancestry<'f>, name: &'f Span, access: Access) -> Option<Self> {
        let expr: &Expr = place.expr(0)?;
        let ExprKind::Selector { operand, .. } = &expr.kind else {
            let action = Action::Element(element_with_key(&place.0, expr)?);
            return Some(Self { name, anchor: place.anchor(body), place, receiver: None, action });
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
        Some(Self { name, anchor: place.anchor(body), place, receiver: Some(operand), action })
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

    /// Whether the two can be about the same message: one's block holds the other, and they name no
    /// two messages.
    pub fn goes_with(&self, other: &Self, body: &Body<'_>) -> bool {
        let holds = |outer: &Self, inner: &Self| {
            outer.anchor.as_ref().is_some_and(|anchor| anchor.scope.contains(&inner.name.start))
        };
        match (self.receiver, other.receiver) {
            (None, None) => self.place.above(1).map(Node::span) == other.place.above(1).map(Node::span),
            (Some(one), Some(two)) if tree::canonical(body.file, one) != tree::canonical(body.file, two) => {
                false
            }
            _ => holds(self, other) || holds(other, self),
        }
    }
}

fn action_on_value<'f>(body: &Body<'f>, place: &Ancestry<'f>) -> Option<Action<'f>> {
    let value: &Expr = place.expr(0)?;
    // The selectors, indices and stars that are applied to it.
    let mut depth: usize = 0;
    while let Some((outer, inner)) = place.expr(depth + 1).zip(place.expr(depth))
        && is_applied_to(outer, inner)
    {
        depth += 1;
    }
    let whole: &Expr = place.expr(depth)?;
    if let Some(statement) = place.stmt(depth + 1) {
        let is_target = match &statement.kind {
            StmtKind::Assign { targets, .. } => targets.iter().any(|target| target.span == whole.span),
            StmtKind::Step(_) => true,
            _ => false,
        };
        let new: Option<&Expr> = tree::assignment(statement).map(|(_, new)| new);
        let alias = tree::definition(statement)
            .and_then(|(name, _)| body.locals.named_by(name))
            .filter(|_| depth == 0);
        return Some(match (new, &whole.kind) {
            _ if alias.is_some_and(is_filled_first) => Action::Change,
            _ if !is_target => Action::Read,
            (Some(new), _) if depth == 0 => match appended(body, value, new) {
                Some([element]) if !body.text(&new.span).ends_with("...)") => Action::Append(element),
                Some(_) => Action::Change,
                None => Action::Assign(new),
            },
            (Some(new), ExprKind::Index { indices, .. }) if depth == 1 => {
                Action::Insert { key: indices.first()?, value: new }
            }
            _ if depth == 0 => Action::Overwrite,
            _ => Action::Change,
        });
    }
    let user: &Expr = place.expr(depth + 1)?;
    let assigned = place.stmt(2).and_then(tree::assignment);
    if assigned.is_some_and(|(target, new)| {
        appended(body, target, new).is_some()
            && tree::canonical(body.file, target) == tree::canonical(body.file, value)
    }) {
        return None;
    }
    let is_changed = match tree::call(body.file, user) {
        Some(call) if call.arguments.first().is_some_and(|first| first.span == whole.span) => {
            CHANGING_CALLS.contains(&call.name)
        }
        Some(call) => {
            // `Time.Add` changes nothing, and is told from `Quantity.Add` by its result being used.
            let is_statement =
                place.stmt(depth + 2).is_some_and(|statement| matches!(statement.kind, StmtKind::Expr(_)));
            let is_changing =
                is_statement && CHANGING_METHODS.iter().any(|start| call.name.starts_with(start));
            user.span.start == whole.span.start && (is_changing || call.name == "Unmarshal")
        }
        None => depth == 0 && tree::addressed(user).is_some(),
    };
    Some(if is_changed { Action::Change } else { Action::Read })
}

/// Whether what a variable points to is changed before the variable is given anything else.
fn is_filled_first(alias: &Local<'_>) -> bool {
    let first_change = alias.mentions.iter().find(|mention| mention.role != Role::Read);
    first_change.is_some_and(|mention| mention.role == Role::Filled)
}

fn is_applied_to(outer: &Expr, inner: &Expr) -> bool {
    match &outer.kind {
        ExprKind::Paren(operand)
        | ExprKind::Selector { operand, .. }
        | ExprKind::Index { operand, .. }
        | ExprKind::Unary { operator: Operator::Star, operand } => operand.span == inner.span,
        _ => false,
    }
}

/// The elements, if `new` is `append(target, …)`.
fn appended<'f>(body: &Body<'f>, target: &Expr, new: &'f Expr) -> Option<&'f [Expr]> {
    let call = tree::call(body.file, new).filter(|call| call.name == "append")?;
    let (list, elements) = call.arguments.split_first()?;
    (tree::canonical(body.file, list) == tree::canonical(body.file, target)).then_some(elements)
}
