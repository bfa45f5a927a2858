//! What one function does with old fields and their peers.

use rustc_hash::FxHashMap;

use super::migration::Migration;
use crate::base::source::Span;
use crate::edit::go::{Ancestry, Anchor, Body, Code, FieldAccess, Inputs, tree};
use crate::golang::ir::{self, MessageId, OpId, OpKind, Owner, Place, Step};
use crate::golang::syntax::{Element, Expr, ExprKind, Node};
use crate::golang::typed::Access;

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
    /// The load, the store or the address that names the field. It may go on into the field's value.
    pub op: OpId,
    pub message: Place,
    pub field: Place,
    pub name: &'f Span,
    /// Of the selector, with the call if it is a method; or of the key.
    pub at: Ancestry<'f>,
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
pub struct Migrations<'f> {
    all: &'f [Migration<'f>],
    /// Positions in `all`.
    by_field: FxHashMap<ir::Field, Vec<usize>>,
}

impl<'f> Migrations<'f> {
    pub fn new(all: &'f [Migration<'f>]) -> Self {
        let mut by_field: FxHashMap<ir::Field, Vec<usize>> = FxHashMap::default();
        for (position, migration) in all.iter().enumerate() {
            for field in std::iter::once(migration.old).chain(migration.peer) {
                let owner = Owner::Message(MessageId::of(migration.message));
                let field = ir::Field { owner, name: field.name().into(), is_transparent: false };
                by_field.entry(field).or_default().push(position);
            }
        }
        Self { all, by_field }
    }
}

impl<'f> Function<'f> {
    pub fn new(body: Body<'f>, migrations: &Migrations<'f>) -> Self {
        let mut mentions: Vec<FieldAccess<'f>> =
            body.code.field_accesses().filter(|it| migrations.by_field.contains_key(it.field)).collect();
        // `m.F++` loads the field and then stores it, and counts as the store.
        mentions.sort_by_key(|mention| (mention.selector.name.start, std::cmp::Reverse(mention.op)));
        mentions.dedup_by_key(|mention| mention.selector.name.start);
        let (mut uses, mut positions): (Vec<Uses<'f>>, FxHashMap<usize, usize>) = Default::default();
        for mention in mentions {
            for &index in &migrations.by_field[mention.field] {
                let Some(found) = Use::of(&body, mention) else { continue };
                let (migration, position) =
                    (&migrations.all[index], *positions.entry(index).or_insert(uses.len()));
                if position == uses.len() {
                    uses.push(Uses { migration, old: Vec::new(), peer: Vec::new() });
                }
                let Uses { old, peer, .. } = &mut uses[position];
                if *mention.field.name == *migration.old.name() { old } else { peer }.push(found);
            }
        }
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

impl<'f> Use<'f> {
    /// `None` for the second mention in `m.F = append(m.F, value)`.
    fn of(body: &Body<'f>, mention: FieldAccess<'f>) -> Option<Self> {
        let (op, name) = (mention.op, &mention.selector.name);
        let (mut at, access) = (body.ancestry_of(name), body.typing.message_field(name)?.access);
        let expr: &Expr = at.expr(0)?;
        let arguments: Option<&[Expr]> = match at.expr(1).map(|parent| &parent.kind) {
            Some(ExprKind::Call { callee, arguments, .. }) if callee.span == expr.span => Some(arguments),
            _ => None,
        };
        if arguments.is_some() {
            at = at.parent();
        }
        let receiver =
            if let ExprKind::Selector { operand, .. } = &expr.kind { Some(&**operand) } else { None };
        let action: Action<'f> = match (access, arguments) {
            _ if body.code.literal_of(op).is_some() => Action::Element(at.keyed_element()?),
            (Access::Field, _) | (Access::Get, Some([])) => action_on_value(body, mention)?,
            (Access::Set, Some([value])) if at.stmt(1).is_some() => Action::Set(value),
            (Access::Has, Some([])) => Action::Has,
            (Access::Clear, Some([])) => Action::Clear,
            // A method that is handed on, and not called here.
            _ => Action::Overwrite,
        };
        let (message, field, anchor) = (mention.owner(), mention.place(), at.anchor(body));
        Some(Self { op, message, field, name, at, anchor, receiver, action, access })
    }

    pub fn span(&self) -> &'f Span {
        self.at.above(0).map_or(self.name, Node::span)
    }

    /// The first operation of its statement.
    pub fn start(&self, code: Code<'_>) -> OpId {
        self.anchor.as_ref().and_then(|anchor| code.first_op(&anchor.statement.span)).unwrap_or(self.op)
    }

    /// The operation that gives the field's value, unless the code takes only a part of that.
    pub fn whole(&self, code: Code<'_>) -> Option<OpId> {
        (code.place(self.op)?.steps.len() == self.field.steps.len()).then_some(self.op)
    }

    /// What decides the value that the field has here.
    pub fn inputs<'u>(&'u self, code: Code<'u>) -> Inputs<'u> {
        let mut inputs: Inputs<'u> =
            self.receiver.map(|message| code.inputs(&message.span)).unwrap_or_default();
        inputs.places.push(&self.field);
        inputs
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

    /// Whether the two belong together: one's block holds the other, and they name no two messages. Where only
    /// one is in a literal, that may be the other's message.
    pub fn goes_with(&self, other: &Self, code: Code<'_>) -> bool {
        let holds = |outer: &Self, inner: &Self| {
            outer.anchor.as_ref().is_some_and(|anchor| anchor.scope.contains(&inner.name.start))
        };
        match (self.receiver, other.receiver) {
            (None, None) => self.message.root == other.message.root,
            (Some(_), Some(_)) if !code.is_same_place(&self.message, &other.message) => false,
            _ => holds(self, other) || holds(other, self),
        }
    }
}

fn action_on_value<'f>(body: &Body<'f>, mention: FieldAccess<'f>) -> Option<Action<'f>> {
    let (code, op) = (body.code, mention.op);
    let is_whole: bool = mention.rest().is_empty();
    match code.kind(op) {
        OpKind::Store(..) => {}
        OpKind::Address { is_implied: false, .. } if is_whole => return Some(Action::Change),
        _ => {
            let mut stores = code.users(op).flat_map(|call| code.users(call));
            return (!is_whole || !stores.any(|store| extended_list(code, store) == Some(op)))
                .then_some(Action::Read);
        }
    }
    let Some((target, value)) = body.ancestry_of(code.span(op)).stmt(0).and_then(tree::assignment) else {
        return Some(if is_whole { Action::Overwrite } else { Action::Change });
    };
    Some(match (mention.rest(), &target.kind, &value.bare().kind) {
        ([], ..) if extended_list(code, op).is_none() => Action::Assign(value),
        ([], _, ExprKind::Call { arguments, is_spread: false, .. }) if let [_, element] = &arguments[..] => {
            Action::Append(element)
        }
        ([Step::Element { .. }], ExprKind::Index { indices, .. }, _) => {
            Action::Insert { key: indices.first()?, value }
        }
        _ => Action::Change,
    })
}

/// The load of `list`, if `store` is `list = append(list, …)`.
fn extended_list(code: Code<'_>, store: OpId) -> Option<OpId> {
    let OpKind::Store(target, value) = code.kind(store) else { return None };
    let list: OpId = *code.call(*value)?.arguments.first()?;
    (code.calls_builtin(*value, "append") && code.is_same_place(code.place(list)?, target)).then_some(list)
}
