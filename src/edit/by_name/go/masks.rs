//! Field masks, and the paths in them that can be resolved.

use super::Search;
use super::body::Body;
use super::strings::content_of;
use crate::base::source::Span;
use crate::edit::by_name::spelling::offset_in_path;
use crate::edit::go::tree;
use crate::golang::ir::library::Role;
use crate::golang::syntax::{Expr, ExprKind, Node};
use crate::golang::typed::{Member, MessageField};
use crate::schema::{Field, Message};

/// A string that is a path from a known message.
pub struct Path<'p> {
    pub literal: &'p Span,
    /// Where it goes through the target.
    pub name: Option<Span>,
}

/// Whether `expr` reads a mask from a message, or has a mask's type.
pub fn is_mask(body: &Body<'_>, expr: &Expr) -> bool {
    let is_read = body
        .typing
        .selection(expr)
        .is_some_and(|it| matches!(it.member, Member::Message(read) if is_mask_field(read.field)));
    is_read || body.typing.type_of(expr).name().is_some_and(|name| &*name.name == "FieldMask")
}

/// A mask, a part of one such as its paths, or a variable that was given either.
pub fn is_from_mask(body: &Body<'_>, expr: &Expr) -> bool {
    let mut part: &Expr = body.first_value(expr).unwrap_or(expr);
    while !is_mask(body, part) {
        let (ExprKind::Call { callee: whole, .. } | ExprKind::Selector { operand: whole, .. }) =
            &part.bare().kind
        else {
            return false;
        };
        part = whole;
    }
    true
}

/// The paths of `fieldmaskpb.New(message, "a.b")`, and of a mask in the literal of a request that has one
/// other message for it to be about.
pub fn paths_in<'p>(search: &Search<'p>, body: &Body<'p>, expr: &'p Expr) -> Vec<Path<'p>> {
    let mut masks: Vec<(&Message, &'p Expr)> = Vec::new();
    match &expr.kind {
        ExprKind::Call { callee, arguments, .. } if body.role_of(callee) == Some(Role::Mask) => {
            let name =
                arguments.first().and_then(|message| body.program.name_of(body.typing.type_of(message)));
            if let Some((_, message)) = name.and_then(|name| body.program.generated.message(&name)) {
                masks.extend(arguments[1..].iter().map(|path| (message, path)));
            }
        }
        ExprKind::Composite { elements, .. } => {
            for element in elements {
                if let Some(Member::Message(set)) =
                    body.typing.element(element).map(|selection| &selection.member)
                    && let Some(message) = subject_of_mask(search, set)
                    && matches!(
                        tree::addressed(&element.value).map(|it| &it.kind),
                        Some(ExprKind::Composite { .. })
                    )
                {
                    masks.push((message, &element.value));
                }
            }
        }
        _ => {}
    }
    masks.into_iter().flat_map(|(message, mask)| resolved(search, body, message, mask)).collect()
}

fn is_mask_field(field: &Field) -> bool {
    field.ty.name.as_str() == "google.protobuf.FieldMask"
}

fn subject_of_mask<'p>(search: &Search<'p>, mask: &MessageField<'_>) -> Option<&'p Message> {
    let others = mask.message.fields.iter().filter(|field| !is_mask_field(field));
    let others: Vec<_> = others.filter_map(|field| search.schema.message_of(&field.ty)).collect();
    match others[..] {
        [(_, message)] if is_mask_field(mask.field) => Some(message),
        _ => None,
    }
}

/// The strings in `mask` that start with a field of `message`.
fn resolved<'p>(search: &Search<'p>, body: &Body<'p>, message: &Message, mask: &'p Expr) -> Vec<Path<'p>> {
    let mut paths: Vec<Path<'p>> = Vec::new();
    Node::Expr(mask).walk(&mut |node| {
        let Node::Expr(expr) = node else { return false };
        let Some(content) = content_of(&body.unit.file().syntax, expr) else {
            return matches!(expr.kind, ExprKind::Composite { .. } | ExprKind::Unary { .. });
        };
        let path: &str = body.text(&content);
        if path.split('.').next().is_some_and(|first| message.field(first).is_some()) {
            let start: Option<usize> = offset_in_path(search.schema, message, path, search.target)
                .map(|offset| content.start + offset);
            paths.push(Path {
                literal: &expr.span,
                name: start.map(|start| start..start + search.target.name.len()),
            });
        }
        false
    });
    paths
}
