//! Removes deprecated fields, and reserves their numbers and names so that nothing reuses them.

use std::ptr;

use anyhow::{Result, bail};

use super::proto::Editor;
use super::references;
use super::retiree::Gone;
pub use super::retiree::Retiree;
use crate::base::change::Change;
use crate::base::names;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::kubernetes::{self, is_rest};
use crate::schema::{Field, FullName, Home, Message, ProtoFile, Schema, TypeRef, well_known};

/// The fields that `subjects` name or, with none, the deprecated REST-type fields. All must be safe to remove.
pub fn choose<'a>(schema: &'a Schema, subjects: &[String]) -> Result<Vec<Retiree<'a>>> {
    subjects.iter().try_for_each(|subject| check_subject(schema, subject))?;
    let is_chosen = |field: &Field| match subjects {
        [] => field.is_deprecated() && is_rest(&field.ty),
        _ => subjects.iter().any(|subject| is_called(&field.full_name, subject)),
    };
    let fields =
        schema.files().flat_map(|file| file.fields().map(move |(message, field)| (file, message, field)));
    let chosen = fields.filter(|(.., field)| is_chosen(field));
    let retirees: Vec<Retiree<'a>> =
        chosen.map(|(file, message, field)| vetted(file, message, field)).collect::<Result<_, _>>()?;
    references::require_none(schema, &retirees)?;
    Ok(retirees)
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
            "mark it `[deprecated = true]`, release that, and retire it once no client or server uses it",
        ),
        None => refuse(
            "an extension's number cannot be reserved",
            "remove it by hand, or name the other fields to retire",
        ),
        _ if field.is_required() => refuse(
            "old clients and servers reject a message without a required field",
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
    let by_file = retirees.chunk_by(|one, other| ptr::eq(one.file, other.file));
    by_file.map(|retirees| edited(retirees[0].file, retirees).finish()).collect()
}

fn edited<'a>(file: &'a ProtoFile, retirees: &[Retiree<'a>]) -> Editor<'a> {
    let mut editor = Editor::new(file);
    let gone = Gone::new(retirees);
    let mut removals: Vec<Span> = unused_imports(file, |offset| gone.contains(offset)).cloned().collect();
    for retirees in retirees.chunk_by(|one, other| ptr::eq(one.message, other.message)) {
        let message: &Message = retirees[0].message;
        // A retired group takes its own fields with it.
        if gone.contains(message.body.start) {
            continue;
        }
        let fields: Vec<&Field> = retirees.iter().map(|retiree| retiree.field).collect();
        for field in &fields {
            hand_down_documentation(&mut editor, file, message, field);
        }
        let mut emptied: Vec<Removal> =
            fields.iter().map(|field| Removal::of(&editor, message, field, &gone)).collect();
        emptied.dedup_by_key(|removal| removal.span.clone());
        let mut reservations: Option<Vec<String>> = Some(reservations(file, &fields));
        for Removal { span, is_in_body, mut comments } in emptied {
            comments.extend(reservations.take_if(|_| is_in_body).into_iter().flatten());
            if comments.is_empty() {
                removals.push(span);
            } else {
                editor.rewrite(span, &comments);
            }
        }
        if let Some(lines) = reservations {
            editor.append(message, &message.body, &[lines]);
        }
    }
    removals.sort_by_key(|span| span.start);
    editor.remove(removals);
    editor
}

/// The text that goes with a field.
struct Removal {
    span: Span,
    /// Whether `reserved` may stand here, which it may not in a oneof.
    is_in_body: bool,
    /// Those in the span that are no retired field's, and so stay.
    comments: Vec<String>,
}

impl Removal {
    fn of(editor: &Editor<'_>, message: &Message, field: &Field, gone: &Gone) -> Self {
        let members = || message.fields.iter().filter(|member| member.oneof == field.oneof);
        match message.oneof_of(field) {
            // A oneof cannot be empty.
            Some(oneof) if members().all(|member| gone.contains(member.statement.start)) => {
                let spans: Vec<Span> =
                    members().map(|member| editor.with_comments(&member.statement)).collect();
                let comments = editor.comments_within(&oneof.statement, &spans);
                Self { span: oneof.statement.clone(), is_in_body: true, comments }
            }
            oneof => Self {
                span: editor.with_comments(&field.statement),
                is_in_body: oneof.is_none(),
                comments: Vec::new(),
            },
        }
    }
}

/// A peer that says nothing of its own takes over what the old field's comment said.
fn hand_down_documentation(editor: &mut Editor<'_>, file: &ProtoFile, message: &Message, old: &Field) {
    let Some(peer) = kubernetes::peer_of(file, message, old) else { return };
    let refers_back = |line: &String| line.starts_with(&format!("Replaces {}", old.name()));
    let documentation: Vec<String> = kubernetes::documentation_for(file, old, peer.name());
    if !documentation.is_empty()
        && kubernetes::documentation_for(file, peer, peer.name()).iter().all(refers_back)
    {
        editor.comment_above(editor.with_comments(&peer.statement).start, &documentation);
    }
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
