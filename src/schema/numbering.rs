//! The numbers and names that are free for new fields of a message.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use heck::{ToLowerCamelCase, ToSnakeCase};

use super::model::{MAX_FIELD_NUMBER, Message, ProtoFile, Syntax};
use crate::base::names::folded;

const KEPT_BY_PROTOBUF: RangeInclusive<i32> = 19_000..=19_999;
/// From this edition on, protoc holds names to its style guide.
const FIRST_STRICT_EDITION: u16 = 2024;

/// Hands out names for the new fields of one message.
pub struct FreeNames {
    /// Folded, as JSON and generated code cannot tell `pod_bytes` from `podBytes`.
    members: HashSet<String>,
    /// The other names in the message's scope, which clash only letter for letter.
    nested: HashSet<String>,
    style: Style,
}

#[derive(Clone, Copy)]
enum Style {
    Camel,
    Snake,
    /// Snake case in which a letter follows each underscore.
    StrictSnake,
}

impl FreeNames {
    /// `wanted` as the file writes names, unless protoc would refuse that. It is then no longer free.
    pub fn take(&mut self, wanted: &str) -> Option<String> {
        let name: String = self.style.apply(wanted);
        let is_valid = name.is_ascii() && name.starts_with(|first: char| first.is_ascii_alphabetic());
        let is_nested = self.nested.contains(&name);
        (is_valid && !is_nested && self.members.insert(folded(&name))).then_some(name)
    }
}

impl Style {
    /// Where the fields give no majority, protobuf's style guide decides for snake case.
    fn of(file: &ProtoFile) -> Self {
        let names = || file.fields().map(|(_, field)| field.name());
        let camel = names().filter(|name| name.contains(char::is_uppercase)).count();
        let snake = names().filter(|name| name.contains('_')).count();
        let is_strict = matches!(file.syntax, Syntax::Editions(year) if year >= FIRST_STRICT_EDITION)
            && file.options.word("features.enforce_naming_style") != Some("STYLE_LEGACY");
        if is_strict {
            Self::StrictSnake
        } else if camel > snake {
            Self::Camel
        } else {
            Self::Snake
        }
    }

    fn apply(self, name: &str) -> String {
        match self {
            Self::Camel => name.to_lower_camel_case(),
            Self::Snake => name.to_snake_case(),
            Self::StrictSnake => {
                let mut strict = String::new();
                for word in name.to_snake_case().split('_') {
                    if !strict.is_empty() && word.starts_with(char::is_alphabetic) {
                        strict.push('_');
                    }
                    strict += word;
                }
                strict
            }
        }
    }
}

/// The names that a file declares inside each of its messages, gathered once.
pub struct Scopes<'a> {
    /// Types and enum values.
    nested: HashMap<&'a str, Vec<&'a str>>,
    extensions: HashMap<&'a str, Vec<&'a str>>,
    style: Style,
}

impl<'a> Scopes<'a> {
    pub fn of(file: &'a ProtoFile) -> Self {
        let mut nested: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut extensions: HashMap<&str, Vec<&str>> = HashMap::new();
        for message in &file.messages {
            nested.entry(message.name.parent()).or_default().push(message.name.last());
        }
        for declared in &file.enums {
            let values = declared.values.iter().map(|value| value.name.as_str());
            nested.entry(declared.name.parent()).or_default().extend(values.chain([declared.name.last()]));
        }
        for field in file.extends.iter().flat_map(|extend| &extend.fields) {
            extensions.entry(field.full_name.parent()).or_default().push(field.name());
        }
        Self { nested, extensions, style: Style::of(file) }
    }

    pub fn free_names(&self, message: &Message) -> FreeNames {
        let scope: &str = message.name.as_str();
        let nested: HashSet<String> =
            self.nested.get(scope).into_iter().flatten().map(|name| (*name).to_owned()).collect();
        let mut members: HashSet<String> = HashSet::new();
        members.extend(
            message.fields.iter().flat_map(|field| [folded(field.name()), folded(&field.json_name())]),
        );
        members.extend(message.oneofs.iter().map(|oneof| folded(&oneof.name)));
        members.extend(message.reserved.names.iter().map(|name| folded(name)));
        members.extend(self.extensions.get(scope).into_iter().flatten().map(|name| folded(name)));
        // A map called `labels` declares the message `LabelsEntry`.
        members.extend(nested.iter().filter_map(|name| name.strip_suffix("Entry")).map(folded));
        FreeNames { members, nested, style: self.style }
    }
}

impl Message {
    /// A message set holds extensions only.
    pub fn can_have_fields(&self) -> bool {
        self.options.word("message_set_wire_format") != Some("true")
    }

    /// The numbers above every used and reserved one. Never a gap: it may be a field that was removed.
    pub fn fresh_numbers(&self) -> impl Iterator<Item = i32> {
        let used = self.fields.iter().map(|field| field.number);
        let highest = used.chain(self.reserved.numbers.iter().map(|range| *range.end())).max().unwrap_or(0);
        let first = if self.can_have_fields() { self.number_after(highest.max(0)) } else { None };
        std::iter::successors(first, |&number| self.number_after(number))
    }

    fn number_after(&self, mut number: i32) -> Option<i32> {
        loop {
            number = number.checked_add(1).filter(|&next| next <= MAX_FIELD_NUMBER)?;
            let mut closed = self.extension_ranges.iter().chain([&KEPT_BY_PROTOBUF]);
            match closed.find(|range| range.contains(&number)) {
                Some(closed) => number = *closed.end(),
                None => return Some(number),
            }
        }
    }
}
