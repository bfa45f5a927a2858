//! Where Go turns an enum's values into their names, or names into values.

use super::Search;
use super::body::Body;
use super::strings::content_of;
use crate::edit::by_name::{NameUse, Way};
use crate::edit::go::{Ancestry, tree};
use crate::golang::ir::library::Role;
use crate::golang::syntax::{Expr, ExprKind};
use crate::golang::typed::{Builtin, Callee, TypeName, Unit};
use crate::schema::Element;

/// A unit can use `Level_value` without any value of the type `Level`.
pub fn may_use_tables(search: &Search<'_>, unit: Unit<'_>) -> bool {
    go_types(search).iter().any(|ty| unit.text().contains(&format!("{}_", ty.name)))
}

pub fn named_at<'p>(search: &Search<'p>, body: &Body<'p>, at: &Ancestry<'p>) -> Option<NameUse> {
    let expr: &Expr = at.expr(0)?;
    let is_table = |suffix: &str| {
        let is_of = |name: &TypeName, ty: &TypeName| {
            name.package == ty.package && name.name.strip_suffix(suffix) == Some(&ty.name)
        };
        body.package_member(expr).is_some_and(|name| go_types(search).iter().any(|ty| is_of(name, ty)))
    };
    let goes_by_name: bool = match &expr.kind {
        _ if go_types(search).is_empty() => false,
        _ if is_table("_value") => match key_at(at).and_then(|key| content_of(&body.unit.file().syntax, key))
        {
            Some(key) => {
                return (body.text(&key) == search.target.name).then(|| body.found(&key, Way::Reference));
            }
            None => !is_counted(body, at),
        },
        _ if is_table("_name") => !is_counted(body, at) && !is_only_tested(body, at),
        ExprKind::Selector { operand, name } => {
            body.text(name) == "String" && may_be_target(search, body, operand)
        }
        ExprKind::Call { callee, arguments, .. } if body.role_of(callee) == Some(Role::Formatting) => {
            let format: &str = arguments.first().map_or("", |first| body.text(&first.span));
            let has_only_numbers =
                format.contains("%d") && !["%s", "%v", "%q"].iter().any(|verb| format.contains(verb));
            !has_only_numbers && arguments.iter().any(|argument| may_be_target(search, body, argument))
        }
        _ => false,
    };
    (goes_by_name && !body.is_for_people(at)).then(|| body.found(&expr.span, Way::EnumNames))
}

/// Those of the target's enum. There are none unless the target is a value.
fn go_types<'p>(search: &Search<'p>) -> &'p [TypeName] {
    match search.target.element {
        Element::EnumValue => search.checkout.program.generated.go_names(search.target.owner),
        _ => &[],
    }
}

/// A value of the enum, other than the constant of another of its values.
fn may_be_target(search: &Search<'_>, body: &Body<'_>, expr: &Expr) -> bool {
    let types: &[TypeName] = go_types(search);
    match body.package_member(expr) {
        Some(constant) if types.iter().any(|ty| ty.package == constant.package) => {
            search.spellings.contains(&*constant.name)
        }
        _ => body.program.name_of(body.typing.type_of(expr)).is_some_and(|name| types.contains(&name)),
    }
}

/// The `key` of `table[key]`.
fn key_at<'p>(table: &Ancestry<'p>) -> Option<&'p Expr> {
    let ExprKind::Index { operand, indices } = &table.expr(1)?.kind else { return None };
    if operand.span == table.expr(0)?.span { indices.first() } else { None }
}

/// `len(table)`
fn is_counted(body: &Body<'_>, table: &Ancestry<'_>) -> bool {
    let Some(ExprKind::Call { callee, .. }) = table.expr(1).map(|parent| &parent.kind) else { return false };
    matches!(body.typing.callee(callee), Some(Callee::Builtin(Builtin::Length)))
}

/// `_, ok := table[number]`
fn is_only_tested(body: &Body<'_>, table: &Ancestry<'_>) -> bool {
    key_at(table).is_some()
        && matches!(table.stmt(2).map(tree::targets), Some([name, _]) if body.text(&name.span) == "_")
}
