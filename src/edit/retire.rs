//! Removes deprecated fields, and reserves their numbers and names so that nothing reuses them.

use anyhow::{Result, bail};

use super::proto::Editor;
use crate::base::change::Change;
use crate::base::names;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::kubernetes::{self, is_rest};
use crate::schema::{Field, FullName, Home, Message, ProtoFile, Schema, TypeRef, well_known};

#[derive(Clone, Copy)]
pub struct Retiree<'a> {
    pub file: &'a ProtoFile,
    pub message: &'a Message,
    pub field: &'a Field,
}

/// The fields that `subjects` name or, with none, the deprecated REST-type fields. All must be safe to remove.
pub fn choose<'a>(schema: &'a Schema, subjects: &[String]) -> Result<Vec<Retiree<'a>>> {
    subjects.iter().try_for_each(|subject| check_subject(schema, subject))?;
    let is_chosen = |field: &Field| match subjects {
        [] => field.is_deprecated() && is_rest(&field.ty),
        _ => subjects.iter().any(|subject| is_called(&field.full_name, subject)),
    };
    let fields =
        schema.files().flat_map(|file| file.fields().map(move |(message, field)| (file, message, field)));
    fields
        .filter(|(.., field)| is_chosen(field))
        .map(|(file, message, field)| Ok(vetted(file, message, field)?))
        .collect()
}

/// A subject is a full name, or enough of its end to tell which field it is.
fn is_called(name: &FullName, subject: &str) -> bool {
    name.as_str()
        .strip_suffix(subject.trim_start_matches('.'))
        .is_some_and(|start| start.is_empty() || (start.ends_with('.') && !subject.starts_with('.')))
}

fn check_subject(schema: &Schema, subject: &str) -> Result<()> {
    let all = || schema.files().flat_map(ProtoFile::fields).map(|(_, field)| &field.full_name);
    let mut reserved = schema
        .messages()
        .flat_map(|(_, message)| message.reserved.names.iter().map(|name| message.name.join(name)));
    let mut matching: Vec<&FullName> = all().filter(|name| is_called(name, subject)).collect();
    matching.dedup();
    match matching.len() {
        1 => Ok(()),
        // It was retired by an earlier run.
        0 if reserved.any(|name| is_called(&name, subject)) => Ok(()),
        0 => {
            let question = names::did_you_mean(subject, all().map(FullName::as_str)).unwrap_or_default();
            bail!(Problem::new(format!("there is no field `{subject}`")).help(question))
        }
        _ => bail!(
            Problem::new(format!("`{subject}` could be any of {}", names::quoted(matching)))
                .help("give the full name, with a dot in front")
        ),
    }
}

fn vetted<'a>(
    file: &'a ProtoFile,
    message: Option<&'a Message>,
    field: &'a Field,
) -> Result<Retiree<'a>, Problem> {
    let refuse = |cause: &str, help: &str| {
        Err(Problem::new(format!("cannot retire `{}`: {cause}", field.full_name))
            .at(file.at(&field.name_span))
            .help(help))
    };
    match message {
        _ if !field.is_deprecated() => refuse(
            "it is not deprecated",
            "mark it `[deprecated = true]`, release that, and retire it once no peer uses it",
        ),
        None => refuse(
            "an extension's number cannot be reserved",
            "remove it by hand, or name the other fields to retire",
        ),
        _ if field.is_required() => refuse(
            "old peers reject a message without a required field",
            "make it optional, release that, and retire it later",
        ),
        Some(message) if is_rest(&field.ty) && kubernetes::peer_of(file, message, field).is_none() => refuse(
            "it has no peer, so its value would have no way across",
            "run `protowarden lint --fix` to add one; if it has one, name that in its comment, as in `// Deprecated: use NAME.`",
        ),
        Some(message) => Ok(Retiree { file, message, field }),
    }
}

pub fn plan(retirees: &[Retiree<'_>]) -> Result<Change> {
    retirees
        .chunk_by(|one, other| std::ptr::eq(one.file, other.file))
        .map(|retirees| edited(retirees).finish())
        .collect()
}

fn edited<'a>(retirees: &[Retiree<'a>]) -> Editor<'a> {
    let file = retirees[0].file;
    let mut editor = Editor::new(file);
    let is_gone = |offset: usize| retirees.iter().any(|retiree| retiree.field.statement.contains(&offset));
    let mut removals: Vec<Span> =
        unused_imports(file, is_gone).map(|statement| editor.with_comments(statement)).collect();
    // A retired group takes its own fields with it.
    for retirees in retirees
        .chunk_by(|one, other| std::ptr::eq(one.message, other.message))
        .filter(|same| !is_gone(same[0].message.body.start))
    {
        let (message, fields): (&Message, Vec<&Field>) =
            (retirees[0].message, retirees.iter().map(|retiree| retiree.field).collect());
        let is_emptied = |oneof: usize| {
            message
                .fields
                .iter()
                .filter(|field| field.oneof == Some(oneof))
                .all(|field| is_gone(field.statement.start))
        };
        // A oneof can be neither empty nor the home of `reserved`.
        let mut places: Vec<(Span, bool)> = fields
            .iter()
            .map(|field| match field.oneof {
                Some(oneof) if is_emptied(oneof) => {
                    (editor.with_comments(&message.oneofs[oneof].statement), true)
                }
                oneof => (editor.with_comments(&field.statement), oneof.is_none()),
            })
            .collect();
        places.dedup();
        let lines = reservations(file, &fields);
        match places.iter().position(|(_, is_in_body)| *is_in_body) {
            Some(index) => editor.rewrite(places.remove(index).0, &lines),
            None => editor.append(message, &message.body, &[lines]),
        }
        removals.extend(places.into_iter().map(|(span, _)| span));
    }
    removals.sort_by_key(|span| span.start);
    editor.remove(removals);
    editor
}

fn reservations(file: &ProtoFile, fields: &[&Field]) -> Vec<String> {
    let numbers: Vec<String> = fields.iter().map(|field| field.number.to_string()).collect();
    let names: Vec<String> = fields.iter().map(|field| file.reserved_name(field.name())).collect();
    [numbers, names].map(|list| format!("reserved {};", list.join(", "))).into()
}

/// The imports that only removed fields used. One that was unused before is not ours to drop.
fn unused_imports(file: &ProtoFile, is_gone: impl Fn(usize) -> bool) -> impl Iterator<Item = &Span> {
    let payloads = file.methods().flat_map(|method| [&method.request.ty, &method.response.ty]);
    let types = file
        .fields()
        .map(|(_, field)| &field.ty)
        .chain(file.extends.iter().map(|extend| &extend.extendee))
        .chain(payloads);
    let (gone, kept): (Vec<_>, Vec<_>) = types.partition(|ty| is_gone(ty.span.start));
    // Any hand-written import may define a custom option, and those are not resolved.
    let has_custom_options = file.custom_options.iter().any(|&offset| !is_gone(offset));
    file.imports.iter().enumerate().filter_map(move |(index, import)| {
        let uses = |ty: &&&TypeRef| ty.imports.contains(&index) && may_provide(&import.name, ty);
        let mut users = gone.iter().filter(uses).peekable();
        let is_freed = users.peek().is_some() && !kept.iter().any(|ty| uses(&ty));
        let has_no_options = well_known::is_file(&import.name) || users.all(|ty| is_rest(ty));
        (is_freed && !import.is_public && (has_no_options || !has_custom_options))
            .then_some(&import.statement)
    })
}

/// go-to-protobuf names each package after its path, so such a type and such a file must agree on it.
fn may_provide(import: &str, ty: &TypeRef) -> bool {
    let is_guess = matches!(&ty.home, Home::Absent(by_path) if by_path.is_empty());
    !(is_guess && (is_rest(ty) || kubernetes::is_go_to_protobuf_import(import)))
}
