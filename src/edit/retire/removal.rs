//! Takes declarations out of their files, with their own comments and the imports that only they used.

use std::collections::HashSet;
use std::ptr;

use anyhow::Result;

use crate::base::change::Change;
use crate::base::source::Span;
use crate::edit::proto::Editor;
use crate::edit::subject;
use crate::kubernetes::{self, is_rest};
use crate::schema::{
    Declaration, Element, Enum, EnumValue, Field, Home, Message, ProtoFile, TypeRef, well_known,
};

/// The statements that go from one file.
pub struct Gone(Vec<Span>);

impl Gone {
    /// `retirees` are in the order declared.
    pub fn new<'a>(retirees: impl IntoIterator<Item = &'a Declaration<'a>>) -> Self {
        let mut spans: Vec<Span> = retirees.into_iter().map(|retiree| retiree.statement.clone()).collect();
        spans.dedup_by(|inner, group| group.contains(&inner.start));
        Self(spans)
    }

    pub fn contains(&self, offset: usize) -> bool {
        let next: usize = self.0.partition_point(|span| span.end <= offset);
        self.0.get(next).is_some_and(|span| span.contains(&offset))
    }
}

pub fn plan(retirees: &[Declaration<'_>]) -> Result<Change> {
    let by_file = retirees.chunk_by(|one, other| ptr::eq(one.file, other.file));
    by_file.map(|retirees| edited(retirees[0].file, retirees).finish()).collect()
}

fn edited<'a>(file: &'a ProtoFile, retirees: &[Declaration<'a>]) -> Editor<'a> {
    let mut editor = Editor::new(file);
    let gone = Gone::new(retirees);
    let mut removals: Vec<Span> = unused_imports(file, |offset| gone.contains(offset)).cloned().collect();

    let mut fields: Vec<(&Message, &Field)> = retirees.iter().filter_map(subject::field_of).collect();
    fields.sort_by_key(|(message, _)| message.body.start);
    // A retired group takes its own fields with it.
    fields.retain(|(message, _)| !gone.contains(message.body.start));
    for same in fields.chunk_by(|one, other| ptr::eq(one.0, other.0)) {
        let fields: Vec<&Field> = same.iter().map(|(_, field)| *field).collect();
        removals.extend(reserve_fields(&mut editor, file, same[0].0, &fields, &gone));
    }
    let values: Vec<(&Enum, &EnumValue)> = retirees.iter().filter_map(subject::value_of).collect();
    for same in values.chunk_by(|one, other| ptr::eq(one.0, other.0)) {
        let values: Vec<&EnumValue> = same.iter().map(|(_, value)| *value).collect();
        removals.extend(reserve_values(&mut editor, file, same[0].0, &values, &gone));
    }
    let methods = retirees.iter().filter(|retiree| retiree.element == Element::Rpc);
    removals.extend(methods.map(|method| editor.with_comments(method.statement)));

    removals.sort_by_key(|span| span.start);
    editor.remove(removals);
    editor
}

/// Puts the reservations in the place of the first field. Returns the text that is left to remove.
fn reserve_fields(
    editor: &mut Editor<'_>,
    file: &ProtoFile,
    message: &Message,
    fields: &[&Field],
    gone: &Gone,
) -> Vec<Span> {
    for field in fields {
        hand_down_documentation(editor, file, message, field);
    }
    let mut emptied: Vec<Removal> =
        fields.iter().map(|field| Removal::of(editor, message, field, gone)).collect();
    emptied.dedup_by_key(|removal| removal.span.clone());
    let (numbers, names) = fields.iter().map(|field| (field.number, field.name())).unzip();
    let mut reservations: Option<Vec<String>> = Some(reservations(file, numbers, names));
    let mut removals: Vec<Span> = Vec::new();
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
    removals
}

/// As [`reserve_fields`]. A number that an alias keeps is not reserved.
fn reserve_values(
    editor: &mut Editor<'_>,
    file: &ProtoFile,
    owner: &Enum,
    values: &[&EnumValue],
    gone: &Gone,
) -> Vec<Span> {
    let kept: Vec<i32> =
        owner.values.iter().filter(|it| !gone.contains(it.statement.start)).map(|it| it.number).collect();
    let numbers = values.iter().map(|value| value.number).filter(|number| !kept.contains(number)).collect();
    let lines: Vec<String> =
        reservations(file, numbers, values.iter().map(|value| value.name.as_str()).collect());
    let mut removals: Vec<Span> = values.iter().map(|value| editor.with_comments(&value.statement)).collect();
    editor.rewrite(removals.remove(0), &lines);
    // protoc refuses `allow_alias` in an enum that has no alias.
    let has_alias = kept.iter().enumerate().any(|(index, number)| kept[..index].contains(number));
    let needless = owner.options.get("allow_alias").filter(|_| !has_alias);
    removals.extend(needless.map(|setting| editor.with_comments(&setting.statement)));
    removals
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

fn reservations(file: &ProtoFile, mut numbers: Vec<i32>, names: Vec<&str>) -> Vec<String> {
    let mut seen: HashSet<i32> = HashSet::new();
    numbers.retain(|number| seen.insert(*number));
    let numbers: Vec<String> = numbers.iter().map(i32::to_string).collect();
    let names: Vec<String> = names.into_iter().map(|name| file.reserved_name(name)).collect();
    [numbers, names]
        .iter()
        .filter(|list| !list.is_empty())
        .map(|list| format!("reserved {};", list.join(", ")))
        .collect()
}

/// The imports that only removed declarations used. One that was unused before is not ours to drop.
fn unused_imports(file: &ProtoFile, is_gone: impl Fn(usize) -> bool) -> impl Iterator<Item = &Span> {
    let (gone, kept): (Vec<_>, Vec<_>) = file.types().partition(|ty| is_gone(ty.span.start));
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
