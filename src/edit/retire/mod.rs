//! Removes deprecated fields, enum values and RPCs, and reserves numbers and names so that nothing reuses them.

mod removal;

use std::ptr;

use anyhow::Result;

use self::removal::Gone;
pub use self::removal::plan;
use super::by_name::{self, NameUse};
use super::subject;
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::kubernetes::{self, is_rest};
use crate::schema::{Declaration, Element, FullName, Schema};

const KINDS: [Element; 4] = [Element::Field, Element::Extension, Element::EnumValue, Element::Rpc];

/// What `subjects` name or, with none, the deprecated REST-type fields, file by file in the order declared.
/// All must be safe to remove.
pub fn choose<'a>(schema: &'a Schema, subjects: &[String]) -> Result<Vec<Declaration<'a>>> {
    let mut chosen: Vec<Declaration<'a>> =
        if subjects.is_empty() { deprecated_rest_fields(schema) } else { Vec::new() };
    for subject in subjects {
        match subject::named(schema, subject, &KINDS) {
            Ok(named) => chosen.extend(named),
            Err(_) if is_retired(schema, subject) => {}
            Err(problem) => return Err(problem.into()),
        }
    }
    chosen.sort_by_key(|retiree| (retiree.file.path(), retiree.statement.start));
    chosen.dedup_by_key(|retiree| (retiree.file.path(), retiree.statement.start));
    for retiree in &chosen {
        let refusal = |(cause, help): (&str, &str), location: Location| {
            Problem::new(format!("cannot retire `{}`: {cause}", subject::full_name(retiree)))
                .at(location)
                .help(help)
        };
        if let Some(objection) = objection(retiree) {
            return Err(refusal(objection, retiree.at_name()).into());
        }
        if let Some(location) = first_reference(schema, retiree, &chosen) {
            return Err(
                refusal(("it is still used here", "change this first, then retire it"), location).into()
            );
        }
    }
    Ok(chosen)
}

fn deprecated_rest_fields(schema: &Schema) -> Vec<Declaration<'_>> {
    let mut found: Vec<Declaration<'_>> = Vec::new();
    for file in schema.files() {
        // Both list the fields of the messages, and then the extensions.
        let declarations =
            [Element::Field, Element::Extension].into_iter().flat_map(|kind| file.declarations(kind));
        let old = declarations
            .zip(file.fields())
            .filter(|(_, (_, field))| field.is_deprecated() && is_rest(&field.ty));
        found.extend(old.map(|(declaration, _)| declaration));
    }
    found
}

/// Whether an earlier run has reserved the name, and no live declaration has it.
fn is_retired(schema: &Schema, subject: &str) -> bool {
    let is_called = |name: FullName| subject::is_called(&name, subject);
    let in_messages = schema.messages().map(|(_, message)| (&message.name, &message.reserved));
    let in_enums = schema.files().flat_map(|file| &file.enums).map(|owner| (&owner.name, &owner.reserved));
    let mut live = schema.files().flat_map(|file| KINDS.into_iter().flat_map(|kind| file.declarations(kind)));
    in_messages
        .chain(in_enums)
        .any(|(owner, reserved)| reserved.names.iter().any(|name| is_called(owner.join(name))))
        && !live.any(|declaration| is_called(subject::full_name(&declaration)))
}

/// Why `retiree` must stay, and what to do.
fn objection(retiree: &Declaration<'_>) -> Option<(&'static str, &'static str)> {
    let field = subject::field_of(retiree);
    Some(if !retiree.options.is_deprecated() {
        (
            "it is not deprecated",
            "mark it `deprecated = true`, release that, and retire it once no client or server uses it",
        )
    } else if retiree.element == Element::Extension {
        ("an extension's number cannot be reserved", "remove it by hand, or name the other fields to retire")
    } else if subject::value_of(retiree).is_some_and(|(owner, value)| ptr::eq(value, &owner.values[0])) {
        ("an enum's first value is its default", "keep it; `protowarden rename` can give it another name")
    } else if field.is_some_and(|(_, field)| field.is_required()) {
        (
            "old clients and servers reject a message without a required field",
            "make it optional, release that, and retire it later",
        )
    } else if field.is_some_and(|(message, old)| {
        is_rest(&old.ty) && kubernetes::peer_of(retiree.file, message, old).is_none()
    }) {
        (
            "it has no peer, so its value would have no way across",
            "run `protowarden lint --fix` to add one; if it has one, name that in its comment, as in `// Deprecated: use NAME.`",
        )
    } else {
        return None;
    })
}

/// The options, in what stays, that may name one of `retirees`.
pub fn named_in_options(schema: &Schema, retirees: &[Declaration<'_>]) -> Vec<NameUse> {
    let all = retirees.iter().flat_map(|retiree| by_name::in_schema(schema, retiree));
    all.filter(|found| stays(&found.location, retirees)).collect()
}

/// A place, in what stays, after which protoc or a plugin would fail without `retiree`.
fn first_reference(schema: &Schema, retiree: &Declaration<'_>, all: &[Declaration<'_>]) -> Option<Location> {
    let named = by_name::in_schema(schema, retiree).into_iter().filter(|found| found.reason.is_followed());
    // A group declares a message, which other fields may have as their type.
    let group =
        subject::field_of(retiree).filter(|(_, field)| field.is_group).map(|(_, field)| &field.ty.name);
    let typed = group.into_iter().flat_map(|group| {
        let types = schema.files().flat_map(|file| file.types().map(move |ty| (file, ty)));
        types.filter(move |(_, ty)| ty.name == *group || ty.name.within(group.as_str()).is_some())
    });
    let mut places = named.map(|found| found.location).chain(typed.map(|(file, ty)| file.at(&ty.span)));
    places.find(|place| stays(place, all))
}

fn stays(place: &Location, retirees: &[Declaration<'_>]) -> bool {
    !Gone::new(retirees.iter().filter(|retiree| retiree.file.path() == place.path()))
        .contains(place.span.start)
}
