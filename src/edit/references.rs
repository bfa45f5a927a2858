//! What in the schema still refers to a field that is to be retired.

use std::ptr;

use super::retiree::{Gone, Retiree};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::schema::{FullName, Message, ProtoFile, Schema, Token, tokens};

/// Refuses a retirement after which protoc, or a plugin that reads HTTP rules, would fail.
pub fn require_none(schema: &Schema, retirees: &[Retiree<'_>]) -> Result<(), Problem> {
    let option_types: Vec<&FullName> = option_types(schema);
    for retiree in retirees {
        let is_option = option_types.contains(&&retiree.message.name);
        for file in schema.files() {
            let reference: Option<Span> = use_of_group(file, retiree, retirees)
                .or_else(|| is_option.then(|| use_in_option(file, retiree)).flatten())
                .or_else(|| use_in_http_rule(file, retiree));
            if let Some(span) = reference {
                let message = format!("cannot retire `{}`: it is still used here", retiree.field.full_name);
                return Err(Problem::new(message)
                    .at(file.at(&span))
                    .help("change this first, then retire it"));
            }
        }
    }
    Ok(())
}

/// A group declares a message, which other fields may have as their type.
fn use_of_group(file: &ProtoFile, retiree: &Retiree<'_>, all: &[Retiree<'_>]) -> Option<Span> {
    let group: &FullName = retiree.field.is_group.then_some(&retiree.field.ty.name)?;
    let gone = Gone::new(all.iter().filter(|other| ptr::eq(other.file, file)));
    let payloads = file.methods().flat_map(|method| [&method.request.ty, &method.response.ty]);
    let extendees = file.extends.iter().map(|extend| &extend.extendee);
    let mut types = file.fields().map(|(_, field)| &field.ty).chain(payloads).chain(extendees);
    let user = types.find(|ty| {
        (ty.name == *group || ty.name.within(group.as_str()).is_some()) && !gone.contains(ty.span.start)
    })?;
    Some(user.span.clone())
}

/// The messages that the value of a custom option can hold.
fn option_types(schema: &Schema) -> Vec<&FullName> {
    let extends = schema.files().flat_map(|file| &file.extends);
    let options = extends.filter(|extend| extend.extendee.name.within("google.protobuf").is_some());
    let mut pending: Vec<_> = options.flat_map(|extend| &extend.fields).collect();
    let mut found: Vec<&FullName> = Vec::new();
    while let Some(field) = pending.pop() {
        let held: Option<&Message> = schema.message_of(&field.ty).map(|(_, message)| message);
        if let Some(message) = held.filter(|message| !found.contains(&&message.name)) {
            found.push(&message.name);
            pending.extend(&message.fields);
        }
    }
    found
}

/// `(option).name = 1` or `(option) = { name: 1 }`.
fn use_in_option(file: &ProtoFile, retiree: &Retiree<'_>) -> Option<Span> {
    file.custom_options.iter().find_map(|&start| {
        let text: &str = &file.source.text[start..];
        let mut depth: usize = 0;
        for (token, span) in tokens(text) {
            match &text[span.clone()] {
                "{" | "[" => depth += 1,
                ";" | "," | "]" if depth == 0 => break,
                "}" | "]" => depth = depth.saturating_sub(1),
                word if token == Token::Word && span.start > 0 && word == retiree.field.name() => {
                    return Some(start + span.start..start + span.end);
                }
                _ => {}
            }
        }
        None
    })
}

/// `body: "name"` or `get: "/pods/{name.uid}"`, on an RPC that takes or returns the message.
fn use_in_http_rule(file: &ProtoFile, retiree: &Retiree<'_>) -> Option<Span> {
    let (message, name) = (&retiree.message.name, retiree.field.name());
    let is_named_in = |literal: &str| {
        let variables = literal.split('{').skip(1).filter_map(|rest| rest.split(['}', '.', '=']).next());
        variables.chain([literal]).any(|variable| variable == name)
    };
    let methods = file
        .methods()
        .filter(|method| method.request.ty.name == *message || method.response.ty.name == *message);
    methods.map(|method| &method.statement).find_map(|statement| {
        let text: &str = file.source.slice(statement);
        let mut literals = tokens(text).filter(|(token, _)| *token == Token::Text).map(|(_, span)| span);
        let span = literals.find(|span| is_named_in(text[span.clone()].trim_matches(['"', '\''])))?;
        text.contains("google.api.http").then(|| statement.start + span.start..statement.start + span.end)
    })
}
