//! Where a schema names a field or an enum value outside its declaration.

use super::subject;
use crate::base::source::Span;
use crate::schema::{
    Declaration, Element, Field, FullName, Method, ProtoFile, Schema, Token, TypeRef, tokens,
};

pub struct Reference<'a> {
    pub file: &'a ProtoFile,
    /// Of the name.
    pub span: Span,
    /// Otherwise only the word matches, in a place where it may mean the declaration.
    pub is_resolved: bool,
}

pub fn to<'a>(schema: &'a Schema, target: &Declaration<'_>) -> Vec<Reference<'a>> {
    let is_member = matches!(target.element, Element::Field | Element::EnumValue);
    let is_option = is_member && option_types(schema).iter().any(|ty| ty.as_str() == target.owner);
    let mut references: Vec<Reference<'a>> = Vec::new();
    for file in schema.files() {
        let in_paths = file.methods().flat_map(|method| in_field_paths(schema, file, method, target));
        let resolved = in_paths.chain(in_defaults(file, target)).map(|span| (span, true));
        let in_values = file
            .custom_options
            .iter()
            .filter(|_| is_option)
            .filter_map(|&at| in_option(file, at, target.name));
        let likely = in_values.chain(in_expressions(file, target)).map(|span| (span, false));
        references.extend(resolved.chain(likely).map(|(span, is_resolved)| Reference {
            file,
            span,
            is_resolved,
        }));
    }
    references
}

/// The messages and enums that the value of a custom option can hold.
fn option_types(schema: &Schema) -> Vec<&FullName> {
    let extends = schema.files().flat_map(|file| &file.extends);
    let options = extends.filter(|extend| extend.extendee.name.within("google.protobuf").is_some());
    let mut pending: Vec<&Field> = options.flat_map(|extend| &extend.fields).collect();
    let mut found: Vec<&FullName> = Vec::new();
    while let Some(field) = pending.pop() {
        if !found.contains(&&field.ty.name) {
            found.push(&field.ty.name);
            pending.extend(schema.message_of(&field.ty).into_iter().flat_map(|(_, message)| &message.fields));
        }
    }
    found
}

/// `(option).name = 1`, `(option) = { name: 1 }` or `(option) = NAME`, in the option at `start`.
fn in_option(file: &ProtoFile, start: usize, name: &str) -> Option<Span> {
    let text: &str = &file.source.text[start..];
    let mut depth: usize = 0;
    for (token, span) in tokens(text) {
        match &text[span.clone()] {
            "{" | "[" => depth += 1,
            ";" | "," | "]" if depth == 0 => break,
            "}" | "]" => depth = depth.saturating_sub(1),
            word if token == Token::Word && span.start > 0 && word == name => {
                return Some(start + span.start..start + span.end);
            }
            _ => {}
        }
    }
    None
}

/// `[default = NAME]`
fn in_defaults(file: &ProtoFile, target: &Declaration<'_>) -> Vec<Span> {
    let is_of_enum =
        |field: &&Field| target.element == Element::EnumValue && field.ty.name.as_str() == target.owner;
    let defaults = file
        .fields()
        .map(|(_, field)| field)
        .filter(is_of_enum)
        .filter_map(|field| field.options.get("default"));
    defaults
        .filter(|setting| setting.value.plain() == Some(target.name))
        .map(|it| it.value_span.clone())
        .collect()
}

/// `this.name`, in a validation rule of the field's message.
fn in_expressions(file: &ProtoFile, target: &Declaration<'_>) -> Vec<Span> {
    let message =
        subject::field_of(target).filter(|_| file.path() == target.file.path()).map(|(message, _)| message);
    let wanted = format!("this.{}", target.name);
    let is_named_in = |span: &Span| {
        let mut rests = file.source.slice(span).split(&wanted).skip(1);
        rests.any(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
    };
    let values =
        message.iter().flat_map(|message| &message.options.0).map(|setting| setting.value_span.clone());
    values.filter(is_named_in).collect()
}

/// `get: "/pods/{spec.name}"`, `body: "name"` or a method signature, in the options of `method`.
fn in_field_paths(schema: &Schema, file: &ProtoFile, method: &Method, target: &Declaration<'_>) -> Vec<Span> {
    let mut found: Vec<Span> = Vec::new();
    for setting in method.options.0.iter().filter(|setting| setting.name.contains("google.api.")) {
        let text: &str = file.source.slice(&setting.statement);
        let mut key: &str = "";
        for (token, span) in tokens(text) {
            if token == Token::Word {
                key = text[span].rsplit('.').next().unwrap_or_default();
            } else if token == Token::Text {
                let root: &TypeRef =
                    if key == "response_body" { &method.response.ty } else { &method.request.ty };
                let is_path = ["body", "response_body", "method_signature", "field"].contains(&key);
                let opens = |letter: char| if is_path { "\"', ".contains(letter) } else { letter == '{' };
                let starts = text[span.clone()].match_indices(opens).map(|(at, _)| span.start + at + 1);
                let named =
                    starts.filter_map(|start| Some(start + in_path(schema, root, &text[start..], target)?));
                let starts = named.map(|start| setting.statement.start + start);
                found.extend(starts.map(|start| start..start + target.name.len()));
            }
        }
    }
    found
}

/// Where the path that `text` starts with, such as `spec.name` from the message `root`, goes through `target`.
fn in_path<'a>(
    schema: &'a Schema,
    mut root: &'a TypeRef,
    text: &str,
    target: &Declaration<'_>,
) -> Option<usize> {
    let path: &str = text.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter)).next()?;
    let mut offset: usize = 0;
    for name in path.split('.') {
        if target.element == Element::Field && root.name.as_str() == target.owner && name == target.name {
            return Some(offset);
        }
        root = &schema.message_of(root)?.1.field(name)?.ty;
        offset += name.len() + ".".len();
    }
    None
}
