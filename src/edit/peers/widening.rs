//! Which reads of a number can take the whole of its wider peer. No other read is edited, as it would cut it.

use super::migration::Form;
use super::uses::Use;
use crate::edit::go::{Body, tree};
use crate::golang::ir::library::Fact;
use crate::golang::ir::{OpId, OpKind};
use crate::golang::syntax::{Expr, ExprKind, Operator};
use crate::golang::typed::{Basic, GoType};

impl Form {
    /// Whether the peer has values that the old field's type lacks.
    pub fn is_wider(&self) -> bool {
        matches!(self, Self::Cast(from, to) if from != to && *to != "[]byte")
    }
}

/// Whether the code around `read` does the same with a wider integer: it converts it to 64 bits, prints it,
/// or compares it with a limit.
pub fn takes_any_width<'f>(body: &Body<'f>, form: &Form, read: &Use<'f>) -> bool {
    if !form.is_wider() || matches!(form, Form::Cast("float32", _)) {
        return false;
    }
    let code = body.code;
    // Half of the values of a `uint64` would become negative.
    let fits_signed: bool = matches!(form, Form::Cast(_, "int64"));
    let is_wide = |user: OpId| match (code.kind(user), code.underlying(user)) {
        (OpKind::Convert(_), GoType::Basic(Basic::Integer { bits: Some(64), is_signed })) => {
            fits_signed || !is_signed
        }
        (OpKind::Convert(_), GoType::Basic(Basic::Float { bits: 64 })) => true,
        _ => code.has_fact(user, Fact::Prints),
    };
    read.whole(code).is_some_and(|value| code.users(value).any(is_wide)) || limit_of(body, read).is_some()
}

/// The literal, the constant or the variable that `read` is compared with.
pub fn limit_of<'f>(body: &Body<'f>, read: &Use<'f>) -> Option<&'f Expr> {
    let (left, Operator::Equal | Operator::NotEqual | Operator::Order, right) =
        tree::sides(read.at.outside_parentheses().expr(1)?)?
    else {
        return None;
    };
    let limit: &Expr = if left.span.contains(&read.name.start) { right } else { left };
    let is_simple = match &limit.kind {
        ExprKind::Literal | ExprKind::Name => true,
        ExprKind::Selector { operand, name } => {
            matches!(operand.kind, ExprKind::Name) && body.typing.message_field(name).is_none()
        }
        _ => false,
    };
    is_simple.then_some(limit)
}
