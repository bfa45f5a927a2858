//! Schemas that protoc rejects and protox lets through.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use heck::ToUpperCamelCase;
use prost_reflect::{DescriptorPool, FieldDescriptor, Kind};

use super::fidelity::all_messages;
use crate::base::names::folded;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::generate::inputs::Input;
use crate::schema::{Enum, Field, Options, ProtoFile, Reserved, Syntax, well_known};

/// Faults in reservations, which are common enough to report without protoc.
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

/// Something rarer, on which protoc should have the last word.
pub fn doubt(input: &Input, pool: &DescriptorPool) -> Option<String> {
    let file = &input.file;
    let is_proto3 = file.syntax == Syntax::Proto3;
    let messages = file.messages.iter().map(|message| &message.options);
    let mut options = messages
        .chain(file.enums.iter().map(|declared| &declared.options))
        .chain(file.fields().map(|(_, field)| &field.options));
    let compiled = all_messages(&pool.get_file_by_name(&input.name)?);
    let mut extended = file.extends.iter().map(|extend| &extend.extendee.name);
    let doubts = [
        (options.any(is_restricted) || is_restricted(&file.options), "an option"),
        (file.fields().any(|(_, field)| has_misplaced_option(field)), "a field option"),
        (file.enums.iter().any(has_needless_or_clashing_names), "an enum"),
        (
            is_proto3 && file.messages.iter().any(|message| !message.extension_ranges.is_empty()),
            "an extension range",
        ),
        (is_proto3 && extended.any(|name| name.within(well_known::PACKAGE).is_none()), "an extension"),
        (!file.extends.is_empty() && has_clashing_extensions(pool), "an extension number"),
        (
            compiled
                .iter()
                .flat_map(|message| message.fields())
                .any(|field| has_doubtful_type(&field, is_proto3)),
            "a field type",
        ),
    ];
    doubts
        .into_iter()
        .find(|(applies, _)| *applies)
        .map(|(_, what)| format!("{} has {what} that only protoc can check", input.name))
}

fn is_restricted(options: &Options) -> bool {
    let restricted = [
        "features",
        "map_entry",
        "message_set_wire_format",
        "php_generic_services",
        "uninterpreted_option",
        "weak",
    ];
    options
        .0
        .iter()
        .any(|setting| restricted.contains(&setting.name.as_str()) || setting.name.starts_with("features."))
}

fn has_misplaced_option(field: &Field) -> bool {
    let (options, ty) = (&field.options, field.ty.name.as_str());
    (options.word("packed") == Some("true") && (!field.is_repeated() || matches!(ty, "string" | "bytes")))
        || ["lazy", "unverified_lazy"]
            .iter()
            .any(|name| options.word(name) == Some("true") && field.ty.is_scalar())
        || (options.get("jstype").is_some() && !ty.ends_with("64"))
        || options.text("json_name").is_some_and(|name| name.starts_with('['))
}

/// `allow_alias` must be needed, and values must differ in more than case and the enum's own name.
fn has_needless_or_clashing_names(declared: &Enum) -> bool {
    let numbers: HashSet<i32> = declared.values.iter().map(|value| value.number).collect();
    let is_alias_needless =
        declared.options.get("allow_alias").is_some() && numbers.len() == declared.values.len();
    let prefix = folded(declared.name.last());
    let bare = |name: &str| {
        let name = name.to_lowercase().to_upper_camel_case();
        name.split_at_checked(prefix.len())
            .filter(|(start, rest)| folded(start) == prefix && !rest.is_empty())
            .map_or(name.clone(), |(_, rest)| rest.to_upper_camel_case())
    };
    let distinct: HashSet<(String, i32)> =
        declared.values.iter().map(|value| (bare(&value.name), value.number)).collect();
    is_alias_needless || distinct.iter().map(|(name, _)| name).collect::<HashSet<_>>().len() < distinct.len()
}

fn has_clashing_extensions(pool: &DescriptorPool) -> bool {
    let mut seen = HashSet::new();
    pool.all_extensions().any(|extension| {
        !seen.insert((extension.containing_message().full_name().to_owned(), extension.number()))
    })
}

fn has_doubtful_type(field: &FieldDescriptor, is_proto3: bool) -> bool {
    let is_packed = field.field_descriptor_proto().options.as_ref().is_some_and(|options| options.packed());
    match field.kind() {
        Kind::Enum(declared) => {
            let is_closed = declared.parent_file().syntax() == prost_reflect::Syntax::Proto2;
            (is_proto3 && is_closed)
                || (field.parent_message().is_map_entry() && declared.default_value().number() != 0)
        }
        Kind::Message(message) => is_packed || (message.is_map_entry() && !field.is_map()),
        _ => false,
    }
}
