//! Faults in reservations, which protox lets through and which are common enough to report without protoc.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::schema::{ProtoFile, Reserved};

pub fn broken_reservation(file: &ProtoFile) -> Option<Problem> {
    let in_messages = file.messages.iter().find_map(|message| {
        let members = message.fields.iter().map(|field| (field.name(), &field.name_span));
        reservation_fault(&message.reserved, &message.extension_ranges, &message.name_span, members)
    });
    let in_enums = || {
        file.enums.iter().find_map(|declared| {
            let members = declared.values.iter().map(|value| (value.name.as_str(), &value.name_span));
            reservation_fault(&declared.reserved, &[], &declared.name_span, members)
        })
    };
    let (cause, span) = in_messages.or_else(in_enums)?;
    Some(Problem::new(format!("cannot compile {}: {cause}", paths::shown(file.path()))).at(file.at(span)))
}

fn reservation_fault<'a>(
    reserved: &Reserved,
    extensions: &[RangeInclusive<i32>],
    owner: &'a Span,
    mut members: impl Iterator<Item = (&'a str, &'a Span)>,
) -> Option<(String, &'a Span)> {
    let mut names = HashSet::new();
    if let Some(name) = reserved.names.iter().find(|name| !names.insert(name.as_str())) {
        return Some((format!("the name `{name}` is reserved twice"), owner));
    }
    if let Some((name, span)) = members.find(|(name, _)| names.contains(name)) {
        return Some((format!("the name `{name}` is reserved"), span));
    }
    let mut ranges: Vec<&RangeInclusive<i32>> = reserved.numbers.iter().chain(extensions).collect();
    ranges.sort_by_key(|range| range.start());
    let overlapping =
        ranges.array_windows().find(|[one, next]| next.start() <= one.end()).map(|[_, next]| next);
    let faulty = ranges.iter().find(|range| range.is_empty()).or(overlapping)?;
    Some((format!("the range {} to {} is empty or overlaps another", faulty.start(), faulty.end()), owner))
}
