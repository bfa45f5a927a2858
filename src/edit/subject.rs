//! Finds the declaration that a user names on the command line.

use crate::base::names;
use crate::base::problem::Problem;
use crate::schema::{Declaration, Element, Enum, EnumValue, Field, FullName, Message, Schema};

pub fn full_name(declaration: &Declaration<'_>) -> FullName {
    FullName::inside(declaration.owner, declaration.name)
}

pub fn field_of<'a>(declaration: &Declaration<'a>) -> Option<(&'a Message, &'a Field)> {
    let message =
        declaration.file.message(declaration.owner).filter(|_| declaration.element == Element::Field)?;
    Some((message, message.field(declaration.name)?))
}

pub fn value_of<'a>(declaration: &Declaration<'a>) -> Option<(&'a Enum, &'a EnumValue)> {
    let owner = declaration
        .file
        .enumeration(declaration.owner)
        .filter(|_| declaration.element == Element::EnumValue)?;
    Some((owner, owner.values.iter().find(|value| value.name == declaration.name)?))
}

/// Whether `subject` is `name`, or its end from some dot on. With a dot in front it must be all of it.
pub fn is_called(name: &FullName, subject: &str) -> bool {
    name.as_str()
        .strip_suffix(subject.trim_start_matches('.'))
        .is_some_and(|start| start.is_empty() || (start.ends_with('.') && !subject.starts_with('.')))
}

/// The declarations, of one of `kinds`, that `subject` names. There are several only where files repeat a
/// full name, as the copies of a schema do.
pub fn named<'a>(
    schema: &'a Schema,
    subject: &str,
    kinds: &[Element],
) -> Result<Vec<Declaration<'a>>, Problem> {
    let all = schema.files().flat_map(|file| kinds.iter().flat_map(|kind| file.declarations(*kind)));
    let (found, others): (Vec<_>, Vec<_>) = all.partition(|one| is_called(&full_name(one), subject));
    let mut names: Vec<FullName> = found.iter().map(full_name).collect();
    names.sort();
    names.dedup();
    match names.len() {
        0 => Err(unknown(subject, &others)),
        1 => Ok(found),
        _ => Err(Problem::new(format!("`{subject}` could be any of {}", names::quoted(names)))
            .help("give the full name, with a dot in front")),
    }
}

/// Compares as many parts of each name as `subject` has.
fn unknown(subject: &str, known: &[Declaration<'_>]) -> Problem {
    let parts: usize = subject.trim_start_matches('.').split('.').count();
    let end = |declaration: &Declaration<'_>| {
        let name: String = full_name(declaration).to_string();
        name.rmatch_indices('.').nth(parts - 1).map_or(name.clone(), |(dot, _)| name[dot + 1..].to_owned())
    };
    let nearest: Option<String> = names::nearest(subject, known.iter().map(end), 1).pop();
    match known.iter().find(|declaration| Some(end(declaration)) == nearest) {
        Some(near) => Problem::new(format!("there is no {} `{subject}`", near.element))
            .help(format!("did you mean `{}`?", full_name(near))),
        None => Problem::new(format!("the schema has no `{subject}`")),
    }
}
