//! The strings in custom options: validation rules, which are followed, and any other, which may be a name.

use super::cel::{self, Value};
use crate::base::source::Span;
use crate::edit::by_name::Reason;
use crate::edit::by_name::holders::Holders;
use crate::edit::by_name::spelling::{Form, forms_in, is_in_word};
use crate::edit::subject;
use crate::schema::{Declaration, Element, FullName, Schema, Setting, Token, tokens};

/// Options whose names are known: `routes.rs` follows them, or they are the author's own choice.
const SETTLED: [&str; 3] = ["google.api.http", "google.api.method_signature", "gogoproto."];

pub struct Search<'a> {
    pub schema: &'a Schema,
    pub target: &'a Declaration<'a>,
    pub holders: Holders,
}

/// A string in the value of an option. Adjacent strings are one.
struct Text<'a> {
    /// The words that lead to it: `buf validate field cel expression`.
    keys: Vec<&'a str>,
    /// With the quotes.
    span: Span,
}

impl Search<'_> {
    pub fn in_options_of(&self, declaration: &Declaration<'_>) -> Vec<(Span, Reason)> {
        let is_open = |setting: &&Setting| {
            setting.name.starts_with('(') && !SETTLED.iter().any(|name| setting.name.contains(name))
        };
        let texts = declaration.options.0.iter().filter(is_open).flat_map(|it| texts_in(declaration, it));
        texts.flat_map(|text| self.in_text(declaration, &text)).collect()
    }

    fn in_text(&self, declaration: &Declaration<'_>, Text { keys, span }: &Text<'_>) -> Vec<(Span, Reason)> {
        let written: &str = declaration.file.source.slice(span);
        let found: Vec<(Span, Reason)> = match keys[..] {
            ["buf", "validate", .., "expression" | "cel_expression"] => {
                cel::names_in(self.schema, written, self.this(declaration, keys), self.target)
            }
            ["buf", "validate", .., "cel", "id" | "message"] => Vec::new(),
            ["buf", "validate", "message", "oneof", "fields"] => {
                let is_owner = subject::full_name(declaration).as_str() == self.target.owner;
                if is_owner { self.as_name(written, Reason::Reference) } else { Vec::new() }
            }
            _ if self.may_name_target(declaration, written, keys) => self.as_name(written, Reason::Option),
            _ => Vec::new(),
        };
        found
            .into_iter()
            .map(|(name, reason)| (span.start + name.start..span.start + name.end, reason))
            .collect()
    }

    /// Where the quoted text `written` spells the target's name, as a name or in a path.
    fn as_name(&self, written: &str, reason: Reason) -> Vec<(Span, Reason)> {
        let forms = forms_in(unquoted(written), self.target.name).into_iter();
        forms
            .filter(|(_, form)| *form == Form::Path)
            .map(|(name, _)| (name.start + 1..name.end + 1, reason))
            .collect()
    }

    fn may_name_target(&self, declaration: &Declaration<'_>, written: &str, keys: &[&str]) -> bool {
        let (own, wanted): (FullName, FullName) =
            (subject::full_name(declaration), subject::full_name(self.target));
        if !matches!(self.target.element, Element::Field | Element::Oneof | Element::EnumValue) {
            let name: &str = unquoted(written).trim_start_matches('.');
            // A long-running operation names its types from the package down.
            let is_relative =
                keys.contains(&"operation_info") && declaration.file.package.join(name) == wanted;
            return name == wanted.as_str() || is_relative;
        }
        match (declaration.element, subject::field_of(declaration)) {
            (_, Some((_, field))) => self.holders.contains(field.ty.name.as_str()),
            (Element::Rpc, _) => {
                declaration.file.methods().any(|it| it.name == own && self.holders.travel_in(it))
            }
            _ => self.holders.contains(own.as_str()),
        }
    }

    /// What `this` stands for in a rule of `declaration`.
    fn this<'s>(&'s self, declaration: &Declaration<'s>, keys: &[&str]) -> Value<'s> {
        match subject::field_of(declaration) {
            Some(_) if keys.contains(&"keys") => Value::Scalar,
            Some((_, field)) if keys.contains(&"items") || keys.contains(&"values") => {
                Value::of(self.schema, field).element()
            }
            Some((_, field)) => Value::of(self.schema, field),
            None => declaration
                .file
                .message(subject::full_name(declaration).as_str())
                .map_or(Value::Unknown, Value::Message),
        }
    }
}

fn unquoted(written: &str) -> &str {
    written.trim_matches(['"', '\''])
}

fn texts_in<'a>(declaration: &Declaration<'a>, setting: &'a Setting) -> Vec<Text<'a>> {
    let (value, start): (&str, usize) =
        (declaration.file.source.slice(&setting.value_span), setting.value_span.start);
    let mut keys: Vec<&str> =
        setting.name.split(|letter| !is_in_word(letter)).filter(|it| !it.is_empty()).collect();
    // Between braces, the last of `keys` is the field that is being set.
    let (mut texts, mut follows_text): (Vec<Text<'a>>, bool) = (Vec::new(), false);
    for (token, span) in tokens(value).filter(|(token, _)| *token != Token::Comment) {
        match (token, &value[span.clone()]) {
            (Token::Text, _) => match texts.last_mut() {
                Some(text) if follows_text => text.span.end = start + span.end,
                _ => texts.push(Text { keys: keys.clone(), span: start + span.start..start + span.end }),
            },
            (Token::Word, word) => _ = keys.last_mut().map(|key| *key = word),
            (_, "{" | "<") => keys.push(""),
            (_, "}" | ">") => _ = keys.pop(),
            _ => {}
        }
        follows_text = token == Token::Text;
    }
    texts
}
