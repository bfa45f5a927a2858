//! Where Go turns an enum's values into their names, or names into values.

use super::calls::{is_for_people, role_of};
use super::{Search, found};
use crate::edit::by_name::{NameUse, Reason};
use crate::golang::ir::library::Role;
use crate::golang::ir::{Body, OpId, OpKind, Place, Root, Step, Target};
use crate::golang::typed::{Builtin, TypeName, Unit};
use crate::schema::Element;

/// A unit can use `Level_value` without any value of the type `Level`.
pub fn may_use_tables(search: &Search<'_, '_>, unit: Unit<'_>) -> bool {
    go_types(search).iter().any(|ty| unit.text().contains(&format!("{}_", ty.name)))
}

pub fn named_at(search: &Search<'_, '_>, body: &Body, id: OpId) -> Option<NameUse> {
    let (op, types) = (&body[id], go_types(search));
    let table = |suffix: &str| {
        let place: &Place = op.kind.place()?;
        let Root::Global(name) = &place.root else { return None };
        let ty: &str = name.name.strip_suffix(suffix)?;
        types.iter().any(|known| known.is(&name.package, ty)).then_some(place)
    };
    let is_used_only = |test: fn(&OpKind) -> bool| body.users(id).iter().all(|user| test(&body[*user].kind));
    let goes_by_name: bool = match &op.kind {
        _ if types.is_empty() => false,
        _ if let Some(table) = table("_value") => {
            match table.steps.first().and_then(Step::index).and_then(|key| body.string_at(key)) {
                Some(key) => {
                    return (body.text(&key) == search.target.name)
                        .then(|| found(body, &key, Reason::Reference));
                }
                None => !is_used_only(is_length),
            }
        }
        _ if table("_name").is_some() => {
            !is_used_only(|user| is_length(user) || matches!(user, OpKind::Presence(_)))
        }
        OpKind::Function { receiver: Some(value), .. } => {
            body.text(&op.span).ends_with(".String") && may_be_target(search, body, *value)
        }
        OpKind::Call(call) if let Some(value) = call.receiver() => {
            body.text(&call.name) == "String" && may_be_target(search, body, value)
        }
        OpKind::Call(call) if role_of(body, call) == Some(Role::Formatting) => {
            let format: &str = call.arguments.first().map_or("", |first| body.text(&body[*first].span));
            let has_only_numbers =
                format.contains("%d") && !["%s", "%v", "%q"].iter().any(|verb| format.contains(verb));
            !has_only_numbers && call.arguments.iter().any(|value| may_be_target(search, body, *value))
        }
        _ => false,
    };
    (goes_by_name && !is_for_people(body, id)).then(|| found(body, &op.span, Reason::EnumNames))
}

/// Those of the target's enum. There are none unless the target is a value.
fn go_types<'p>(search: &Search<'_, 'p>) -> &'p [TypeName] {
    match search.target.element {
        Element::EnumValue => search.index.program.generated.go_names(search.target.owner),
        _ => &[],
    }
}

/// A value of the enum, other than the constant of another of its values.
fn may_be_target(search: &Search<'_, '_>, body: &Body, value: OpId) -> bool {
    let types: &[TypeName] = go_types(search);
    match body[value].kind.place().and_then(Place::global) {
        Some(constant) if types.iter().any(|ty| ty.package == constant.package) => {
            search.spellings.contains(&*constant.name)
        }
        _ => search.index.program.name_of(&body[value].ty).is_some_and(|name| types.contains(&name)),
    }
}

fn is_length(kind: &OpKind) -> bool {
    matches!(kind, OpKind::Call(call) if matches!(call.target, Target::Builtin(Builtin::Length)))
}
