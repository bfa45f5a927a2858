//! Numbers that are used twice, reserved, or out of range.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Mistakes;
use crate::base::source::Span;
use crate::schema::{Enum, Extend, Field, FullName, MAX_FIELD_NUMBER, Message};

const KEPT_BY_PROTOBUF: RangeInclusive<i32> = 19_000..=19_999;
const IS_KEPT_BY_PROTOBUF: &str = "is among the 19000 to 19999 that protobuf keeps for itself";
const ANOTHER_NUMBER: &str = "give it a number that is not used or reserved";

/// Ranges in the order of their starts, for a quick search.
struct Ranges<'a>(Vec<(&'a RangeInclusive<i32>, &'a Span)>);

impl<'a> Ranges<'a> {
    fn new(ranges: impl Iterator<Item = (&'a RangeInclusive<i32>, &'a Span)>) -> Self {
        let mut ranges: Vec<_> = ranges.collect();
        ranges.sort_by_key(|(range, _)| range.start());
        Self(ranges)
    }

    /// Where the range that holds `number` is written.
    fn holder(&self, number: i32) -> Option<&'a Span> {
        let begun = &self.0[..self.0.partition_point(|(range, _)| *range.start() <= number)];
        begun.last().filter(|(range, _)| range.contains(&number)).map(|(_, span)| *span)
    }
}

impl Mistakes<'_> {
    pub(super) fn check_numbers(&mut self) {
        let file = self.file;
        for message in &file.messages {
            self.field_numbers(message);
        }
        // The statement that did not parse may be the first value, or `option allow_alias`.
        for declared in file.enums.iter().filter(|declared| !file.damage.is_in(&declared.statement)) {
            self.value_numbers(declared);
        }
        let mut extensions: FxHashMap<(&FullName, i32), &str> = FxHashMap::default();
        for extend in &file.extends {
            for field in &extend.fields {
                self.extension_number(extend, field);
                if let Some(earlier) = extensions.insert((&extend.extendee.name, field.number), field.name())
                {
                    self.wrong_number(field, &format!("is also that of `{earlier}`"));
                }
            }
        }
    }

    fn field_numbers(&mut self, message: &Message) {
        let reserved = message.reserved.numbers.iter().zip(&message.reserved.number_spans);
        let ranges =
            Ranges::new(reserved.chain(message.extension_ranges.iter().zip(&message.extension_spans)));
        self.check_ranges(&message.name, &ranges);
        let mut names: FxHashMap<i32, &str> = FxHashMap::default();
        names.reserve(message.fields.len());
        for field in &message.fields {
            if let Some(earlier) = names.insert(field.number, field.name()) {
                self.wrong_number(field, &format!("is also that of `{earlier}`"));
            } else if !(1..=MAX_FIELD_NUMBER).contains(&field.number) {
                self.wrong_number(field, &format!("is not between 1 and {MAX_FIELD_NUMBER}"));
            } else if KEPT_BY_PROTOBUF.contains(&field.number) {
                self.wrong_number(field, IS_KEPT_BY_PROTOBUF);
            } else if let Some(span) = ranges.holder(field.number) {
                let is_for_extensions = message.extension_spans.contains(span);
                self.wrong_number(
                    field,
                    if is_for_extensions { "is kept for extensions" } else { "is reserved" },
                );
            }
        }
    }

    fn extension_number(&mut self, extend: &Extend, field: &Field) {
        if KEPT_BY_PROTOBUF.contains(&field.number) {
            return self.wrong_number(field, IS_KEPT_BY_PROTOBUF);
        }
        let Some((home, extended)) = self.schema.message_of(&extend.extendee) else { return };
        // In a message set `max` is a higher number.
        let is_accepted = extended.options.is_true("message_set_wire_format")
            || extended.extension_ranges.iter().any(|range| range.contains(&field.number));
        let is_certain = extend
            .extendee
            .imports
            .iter()
            .all(|&index| self.file.imports.get(index).is_some_and(|it| !it.is_guessed));
        if !is_accepted && is_certain && !home.damage.is_in(&extended.statement) {
            let fact = format!("`{}` accepts no extension numbered {}", extended.name, field.number);
            self.add(
                &field.full_name,
                &field.number_span,
                fact,
                "choose a number from its `extensions` ranges",
            );
        }
    }

    fn wrong_number(&mut self, field: &Field, fact: &str) {
        let message = format!("the number {} of field `{}` {fact}", field.number, field.name());
        self.add(&field.full_name, &field.number_span, message, ANOTHER_NUMBER);
    }

    fn value_numbers(&mut self, declared: &Enum) {
        let name = declared.name.last();
        let Some(first) = declared.values.first() else {
            return self.add(
                &declared.name,
                &declared.name_span,
                format!("enum `{name}` has no value"),
                "add one, numbered 0",
            );
        };
        if first.number != 0 && self.file.is_open(declared) {
            let fact = format!("the first value of the open enum `{name}` is not 0");
            self.add(&declared.name, &first.number_span, fact, "put a value numbered 0 first");
        }
        let reserved = Ranges::new(declared.reserved.numbers.iter().zip(&declared.reserved.number_spans));
        self.check_ranges(&declared.name, &reserved);
        let allows_aliases = declared.options.is_true("allow_alias");
        let mut names: FxHashMap<i32, &str> = FxHashMap::default();
        for value in &declared.values {
            let fact = match names.insert(value.number, &value.name) {
                Some(earlier) if !allows_aliases => format!("is also that of `{earlier}`"),
                _ if reserved.holder(value.number).is_some() => "is reserved".to_owned(),
                _ => continue,
            };
            let message = format!("the number {} of enum value `{}` {fact}", value.number, value.name);
            self.add(&declared.name.join(&value.name), &value.number_span, message, ANOTHER_NUMBER);
        }
    }

    fn check_ranges(&mut self, owner: &FullName, ranges: &Ranges<'_>) {
        let mut highest: Option<i32> = None;
        for &(range, span) in &ranges.0 {
            if range.is_empty() {
                self.add(
                    owner,
                    span,
                    "this range ends before it starts".to_owned(),
                    "put the lower number first",
                );
            } else if highest.is_some_and(|highest| *range.start() <= highest) {
                let fact = format!("the number {} is in two ranges of `{}`", range.start(), owner.last());
                self.add(owner, span, fact, "keep it in one");
            }
            highest = highest.max(Some(*range.end()));
        }
    }
}
