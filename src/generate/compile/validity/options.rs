//! The options on which protoc may have a rule that protox lacks.

use std::collections::HashSet;

use prost_reflect::{DynamicMessage, Kind, ReflectMessage, Value as Compiled};

use super::Subject;
use crate::generate::compile::fidelity::all_options;
use crate::schema::{Options, ProtoFile, Setting, Value};

/// Built-in options that are right with any value, or whose place `super` checks. Any other is rare.
const EVERYDAY: [&str; 28] = [
    "allow_alias",
    "cc_enable_arenas",
    "cc_generic_services",
    "csharp_namespace",
    "debug_redact",
    "default",
    "deprecated",
    "go_package",
    "idempotency_level",
    "java_generate_equals_and_hash",
    "java_generic_services",
    "java_multiple_files",
    "java_outer_classname",
    "java_package",
    "java_string_check_utf8",
    "jstype",
    "lazy",
    "no_standard_descriptor_accessor",
    "objc_class_prefix",
    "packed",
    "php_class_prefix",
    "php_metadata_namespace",
    "php_namespace",
    "py_generic_services",
    "retention",
    "ruby_package",
    "swift_prefix",
    "targets",
];

pub fn has_rare_built_in(subject: &Subject<'_>) -> bool {
    let mut settings = written_options(subject.file).flat_map(|options| &options.0);
    settings.any(|setting| !setting.name.starts_with('(') && !is_everyday(setting))
}

fn is_everyday(setting: &Setting) -> bool {
    match (setting.name.as_str(), &setting.value) {
        ("optimize_for", Value::Word(mode)) => mode != "LITE_RUNTIME",
        ("ctype", Value::Word(kind)) => kind != "CORD",
        ("json_name", Value::Text(name)) => !name.starts_with(b"[") && !name.contains(&0),
        ("default", Value::Number(written)) => {
            // To protoc a leading zero means octal, which has no fraction.
            let is_octal = matches!(written.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..]);
            !is_octal || setting.value.integer().is_some()
        }
        (name, _) => EVERYDAY.contains(&name),
    }
}

pub fn has_rare_custom(Subject { file, descriptor, messages, .. }: &Subject<'_>) -> bool {
    !file.custom_options.is_empty()
        && (written_options(file).any(sets_a_part_twice)
            || all_options(descriptor, messages).iter().any(is_constrained))
}

/// protox forgets that a part was set if it was set to zero, on its own or within the whole option.
fn sets_a_part_twice(options: &Options) -> bool {
    let mut forgotten: HashSet<(&str, &str)> = HashSet::new();
    for setting in &options.0 {
        let Some((option, part)) = setting.name.split_once(')') else { continue };
        // `(a.rule)` and `(rule)` may be one option.
        let option = option.rsplit(['(', '.']).next().unwrap_or(option);
        if !part.is_empty() && (forgotten.contains(&(option, part)) || forgotten.contains(&(option, ""))) {
            return true;
        }
        if part.is_empty() || may_be_zero(&setting.value) {
            forgotten.insert((option, part));
        }
    }
    false
}

fn may_be_zero(value: &Value) -> bool {
    match value {
        Value::Number(_) => value.float() == Some(0.0),
        Value::Text(text) => text.is_empty(),
        Value::Word(word) => word != "true",
        Value::Aggregate(_) | Value::Unreadable => false,
    }
}

/// Whether a value lacks a required field, or has a rare one.
fn is_constrained(message: &DynamicMessage) -> bool {
    message.descriptor().fields().any(|field| field.is_required() && !message.has_field(&field))
        || message.fields().any(|(field, value)| is_rare_part(&field.options(), &field.kind(), value))
        || message.extensions().any(|(field, value)| is_rare_part(&field.options(), &field.kind(), value))
}

/// A field that names its `targets`, or a number that its enum lacks.
fn is_rare_part(options: &DynamicMessage, kind: &Kind, value: &Compiled) -> bool {
    options.has_field_by_name("targets")
        || match (kind, value) {
            (_, Compiled::List(values)) => values.iter().any(|value| is_rare_part(options, kind, value)),
            (_, Compiled::Message(message)) => is_constrained(message),
            (Kind::Enum(declared), Compiled::EnumNumber(number)) => declared.get_value(*number).is_none(),
            _ => false,
        }
}

fn written_options(file: &ProtoFile) -> impl Iterator<Item = &Options> {
    let of_messages = file.messages.iter().flat_map(|message| {
        let of_oneofs = message.oneofs.iter().map(|oneof| &oneof.options);
        of_oneofs.chain([&message.options, &message.extension_options])
    });
    let of_enums = file
        .enums
        .iter()
        .flat_map(|declared| declared.values.iter().map(|value| &value.options).chain([&declared.options]));
    std::iter::once(&file.options)
        .chain(of_messages)
        .chain(file.fields().map(|(_, field)| &field.options))
        .chain(of_enums)
        .chain(file.services.iter().map(|service| &service.options))
        .chain(file.methods().map(|method| &method.options))
}
