//! The field or enum value that the value of an option is written with.

use crate::base::source::Span;
use crate::schema::{Declaration, Element, Field, FullName, ProtoFile, Schema, Token, tokens};

/// The messages and enums that the value of a custom option can hold.
pub fn option_types(schema: &Schema) -> Vec<&FullName> {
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
pub fn in_option(file: &ProtoFile, start: usize, name: &str) -> Option<Span> {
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
pub fn in_defaults(file: &ProtoFile, target: &Declaration<'_>) -> Vec<Span> {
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
