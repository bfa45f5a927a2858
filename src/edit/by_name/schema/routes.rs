//! The paths of fields in the `google.api` options of an RPC.

use crate::base::source::Span;
use crate::edit::by_name::spelling::offset_in_path;
use crate::schema::{Declaration, Method, ProtoFile, Schema, Token, TypeRef, tokens};

/// `get: "/pods/{spec.name}"`, `body: "name"` or a method signature, in the options of `method`.
pub fn in_field_paths(
    schema: &Schema,
    file: &ProtoFile,
    method: &Method,
    target: &Declaration<'_>,
) -> Vec<Span> {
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
                let named = starts.filter_map(|start| {
                    Some(start + offset_in_path(schema, schema.message_of(root)?.1, &text[start..], target)?)
                });
                let starts = named.map(|start| setting.statement.start + start);
                found.extend(starts.map(|start| start..start + target.name.len()));
            }
        }
    }
    found
}
