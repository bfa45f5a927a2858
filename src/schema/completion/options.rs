//! The names and values of options. An option is a field of a message in `descriptor.proto`, or an extension
//! of one, so both kinds are read from schemas.

use super::suggestion::{Sort, Suggestion};
use super::types::Catalogue;
use crate::schema::declarations::Element;
use crate::schema::link::Schema;
use crate::schema::model::{Message, ProtoFile};
use crate::schema::scalar::Scalar;
use crate::schema::type_ref::TypeRef;
use crate::schema::well_known;

/// How far an option has been written.
pub struct OptionPath {
    /// The message that holds the options of the declaration, as `FieldOptions`.
    holder: &'static str,
    /// The names that lead from there to the place. An extension's has its parentheses.
    steps: Vec<String>,
    wanted: Wanted,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Wanted {
    Name,
    /// After a `(`.
    Extension,
    /// A name in the braces of a value.
    Key,
    Value,
}

impl OptionPath {
    /// `tokens` are those after `option`, `[` or `,`.
    pub(super) fn read(holder: &'static str, tokens: &[&str]) -> Option<Self> {
        let equals: Option<usize> = tokens.iter().position(|token| *token == "=");
        let (mut steps, mut extension): (Vec<String>, Option<String>) = Default::default();
        for token in &tokens[..equals.unwrap_or(tokens.len())] {
            match (*token, &mut extension) {
                ("(", _) => extension = Some(String::new()),
                (")", _) => steps.push(format!("({})", extension.take()?)),
                (part, Some(name)) => name.push_str(part),
                (".", None) => {}
                (name, None) => steps.push(name.to_owned()),
            }
        }
        let wanted: Wanted = match equals {
            Some(equals) => follow_value(&tokens[equals + 1..], &mut steps)?,
            None if extension.is_some() => Wanted::Extension,
            None if matches!(tokens, [] | [.., "."]) => Wanted::Name,
            None => return None,
        };
        Some(Self { holder, steps, wanted })
    }

    pub(super) fn names_extension(&self) -> bool {
        self.wanted == Wanted::Extension
    }

    pub(super) fn suggestions<'a>(
        &self,
        catalogue: &Catalogue<'a>,
        standard: &'a Schema,
    ) -> Vec<Suggestion<'a>> {
        let holder: String = format!("{}.{}", well_known::PACKAGE, self.holder);
        let mut message: Option<(&ProtoFile, &Message)> =
            standard.all_files().iter().find_map(|file| Some((file, file.message(&holder)?)));
        let (mut schema, mut last): (&Schema, Option<&TypeRef>) = (standard, None);
        for step in &self.steps {
            let found: Option<(&Schema, &TypeRef)> = match step.strip_prefix('(') {
                Some(name) => catalogue.type_of_extension(name.trim_end_matches(')')),
                None => message.and_then(|(_, message)| Some((schema, &message.field(step)?.ty))),
            };
            let Some((home, ty)) = found else { return Vec::new() };
            (schema, last, message) = (home, Some(ty), home.message_of(ty));
        }
        match (self.wanted, message, last) {
            (Wanted::Value, _, Some(ty)) => values_of(schema, ty),
            (Wanted::Value, ..) | (_, None, _) => Vec::new(),
            (_, Some((file, message)), _) => self.names_in(file, message, catalogue),
        }
    }

    fn names_in<'a>(
        &self,
        file: &'a ProtoFile,
        message: &Message,
        catalogue: &Catalogue<'a>,
    ) -> Vec<Suggestion<'a>> {
        let extensions: Vec<Suggestion<'a>> = catalogue.extensions(|it| it == message.name.as_str());
        if self.wanted == Wanted::Extension {
            return extensions;
        }
        let fields = file.declarations(Element::Field).into_iter();
        let fields =
            fields.filter(|it| it.owner == message.name.as_str() && it.name != "uninterpreted_option");
        let mut names: Vec<Suggestion<'a>> = fields.map(|field| Suggestion::of(field.name, field)).collect();
        if self.holder == "FieldOptions" && self.steps.is_empty() {
            // They are written as options, and are none.
            names.extend(
                ["json_name", "default"].map(|name| Suggestion::new(name, Sort::Name(Element::Field))),
            );
        }
        if self.wanted == Wanted::Name {
            names
                .extend(extensions.into_iter().map(|it| Suggestion { text: format!("({})", it.text), ..it }));
        }
        names
    }
}

/// Adds to `steps` the keys whose braces are still open at the end of `tokens`.
fn follow_value(tokens: &[&str], steps: &mut Vec<String>) -> Option<Wanted> {
    // The key before each open brace. The first brace has none, and those of a list share theirs.
    let (mut open, mut key): (Vec<Option<&str>>, Option<&str>) = Default::default();
    for token in tokens {
        match *token {
            "{" => open.push(key),
            "}" => key = open.pop()?,
            word if word.starts_with(|first: char| first.is_ascii_alphabetic()) => key = Some(word),
            _ => {}
        }
    }
    steps.extend(open.iter().flatten().map(|key| (*key).to_owned()));
    match tokens {
        [] => Some(Wanted::Value),
        [.., ":"] => {
            steps.push(key?.to_owned());
            Some(Wanted::Value)
        }
        _ => (!open.is_empty()).then_some(Wanted::Key),
    }
}

fn values_of<'a>(schema: &'a Schema, ty: &TypeRef) -> Vec<Suggestion<'a>> {
    if ty.scalar() == Some(Scalar::Bool) {
        return ["true", "false"].map(|word| Suggestion::new(word, Sort::Constant)).into();
    }
    let values = schema.home_of(ty).into_iter().flat_map(|file| file.declarations(Element::EnumValue));
    values.filter(|it| it.owner == ty.name.as_str()).map(|value| Suggestion::of(value.name, value)).collect()
}
