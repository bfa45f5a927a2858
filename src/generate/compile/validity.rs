//! What protox lets through and protoc may refuse. Nothing here decides that a schema is wrong: a
//! construct on which protoc has a rule is handed to protoc, unless it is in its everyday form.

mod options;
mod reservations;
mod scopes;

use std::collections::HashSet;

use heck::ToUpperCamelCase;
use prost_reflect::{
    DescriptorPool, ExtensionDescriptor, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor,
};
use prost_types::FieldDescriptorProto;
use prost_types::field_descriptor_proto::{Label, Type};

pub use self::reservations::broken_reservation;
use super::fidelity::all_messages;
use crate::base::names::folded;
use crate::base::source::Span;
use crate::generate::input::sources::Input;
use crate::schema::{self, Enum, Extend, ProtoFile, Syntax, Token, well_known};

/// protoc limits a package's length and its depth. No name of this length reaches either limit.
const USUAL_PACKAGE_LENGTH: usize = 200;
/// protoc limits nesting too, and not far above this.
const USUAL_NESTING: usize = 24;

/// A file as it was written, and as protox compiled it.
struct Subject<'a> {
    file: &'a ProtoFile,
    descriptor: &'a FileDescriptor,
    /// Nested ones too.
    messages: &'a [MessageDescriptor],
    /// Extensions too.
    fields: Vec<CompiledField<'a>>,
}

struct CompiledField<'a> {
    declared: &'a FieldDescriptorProto,
    kind: Kind,
    is_in_map: bool,
}

type Doubt = fn(&Subject<'_>) -> bool;

const DOUBTS: [(&str, Doubt); 11] = [
    ("an option", options::has_rare_built_in),
    ("a custom option", options::has_rare_custom),
    ("a field", has_rare_field),
    ("an enum", |subject| subject.file.enums.iter().any(has_needless_or_clashing_names)),
    ("an extension range", has_range_in_proto3),
    ("an extension", has_rare_extension),
    ("a use of a map's entry", has_use_of_map_entry),
    ("a name", scopes::has_hidden_name),
    ("a character", has_stray_character),
    ("an empty statement", has_empty_statement_among_fields),
    ("a long name", has_long_name),
];

/// The reason for protoc to have the last word on a file, if there is one.
pub fn doubt(input: &Input, pool: &DescriptorPool) -> Option<String> {
    let descriptor = &pool.get_file_by_name(&input.name)?;
    let messages = &all_messages(descriptor);
    let members: Vec<FieldDescriptor> = messages.iter().flat_map(MessageDescriptor::fields).collect();
    let nested_extensions = messages.iter().flat_map(MessageDescriptor::child_extensions);
    let extensions: Vec<ExtensionDescriptor> = descriptor.extensions().chain(nested_extensions).collect();

    let members = members.iter().map(|field| CompiledField {
        declared: field.field_descriptor_proto(),
        kind: field.kind(),
        is_in_map: field.parent_message().is_map_entry(),
    });
    let extensions = extensions.iter().map(|extension| CompiledField {
        declared: extension.field_descriptor_proto(),
        kind: extension.kind(),
        is_in_map: false,
    });
    let subject =
        Subject { file: &input.file, descriptor, messages, fields: members.chain(extensions).collect() };
    let (what, _) = DOUBTS.iter().find(|(_, applies)| applies(&subject))?;
    Some(format!("{} has {what} that only protoc can check", input.name))
}

fn has_rare_field(subject: &Subject<'_>) -> bool {
    let is_proto3 = subject.file.syntax == Syntax::Proto3;
    subject.fields.iter().any(|field| {
        let has_rare_enum = field.kind.as_enum().is_some_and(|declared| {
            let is_closed = declared.parent_file().syntax() == prost_reflect::Syntax::Proto2;
            (is_proto3 && is_closed) || (field.is_in_map && declared.default_value().number() != 0)
        });
        has_rare_enum || has_option_of_another_type(field)
    })
}

/// `packed` is for repeated numbers, `lazy` for messages and `jstype` for 64-bit integers.
fn has_option_of_another_type(CompiledField { declared: field, kind, .. }: &CompiledField<'_>) -> bool {
    let Some(options) = &field.options else { return false };
    let is_repeated_number =
        field.label() == Label::Repeated && !matches!(kind, Kind::String | Kind::Bytes | Kind::Message(_));
    let is_message = matches!(kind, Kind::Message(_)) && field.r#type() != Type::Group;
    let is_64_bit =
        matches!(kind, Kind::Int64 | Kind::Uint64 | Kind::Sint64 | Kind::Fixed64 | Kind::Sfixed64);
    (options.packed() && !is_repeated_number)
        || (options.lazy() && !is_message)
        || (options.jstype.is_some() && !is_64_bit)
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

fn has_range_in_proto3(Subject { file, .. }: &Subject<'_>) -> bool {
    file.syntax == Syntax::Proto3 && file.messages.iter().any(|message| !message.extension_ranges.is_empty())
}

/// The everyday extension is a custom option, or in proto2 a new field of a message.
fn has_rare_extension(Subject { file, descriptor, .. }: &Subject<'_>) -> bool {
    let is_rare = |extend: &Extend| {
        let extendee = &extend.extendee;
        let is_rare_extendee = match extendee.name.within(well_known::PACKAGE) {
            Some(name) => !name.ends_with("Options"),
            None => file.syntax == Syntax::Proto3,
        };
        let has_json_name = extend.fields.iter().any(|field| field.options.get("json_name").is_some());
        extend.fields.is_empty() || is_rare_extendee || has_json_name
    };
    !file.extends.is_empty()
        && (file.extends.iter().any(is_rare) || has_contested_extension_number(descriptor.parent_pool()))
}

/// A number that two extensions use, or one in a range that has options, which may say who can use it.
fn has_contested_extension_number(pool: &DescriptorPool) -> bool {
    let mut seen = HashSet::new();
    pool.all_extensions().any(|extension| {
        let (extended, number) = (extension.containing_message(), extension.number());
        let mut ranges = extended.descriptor_proto().extension_range.iter();
        ranges.any(|range| range.options.is_some() && (range.start()..range.end()).contains(&(number as i32)))
            || !seen.insert((extended.full_name().to_owned(), number))
    })
}

/// Each map has an entry message, which no other field may have as its type.
fn has_use_of_map_entry(Subject { file, fields, .. }: &Subject<'_>) -> bool {
    let maps = file.fields().filter(|(_, field)| field.map_key.is_some()).count();
    let is_entry = |kind: &Kind| kind.as_message().is_some_and(MessageDescriptor::is_map_entry);
    fields.iter().filter(|field| is_entry(&field.kind)).count() != maps
}

/// protoc refuses a NUL even in a comment, and in an option's value it takes all after a `#` as a comment.
fn has_stray_character(subject: &Subject<'_>) -> bool {
    let text = &subject.file.source.text;
    let may_have_hash = !subject.file.custom_options.is_empty() && text.contains('#');
    text.contains('\0') || (may_have_hash && schema::tokens(text).any(|(token, _)| token == Token::Invalid))
}

/// A lone `;` may stand in a message, but not in a `oneof` or an `extend`.
fn has_empty_statement_among_fields(Subject { file, .. }: &Subject<'_>) -> bool {
    let has_one = |statement: &Span| {
        let text = file.source.slice(statement);
        let code = schema::tokens(text).filter(|(token, _)| *token != Token::Comment);
        let code: Vec<&str> = code.map(|(_, span)| &text[span]).collect();
        code.array_windows().any(|pair| matches!(pair, [";" | "{" | "}", ";"]))
    };
    let oneofs = file.messages.iter().flat_map(|message| &message.oneofs).map(|oneof| &oneof.statement);
    oneofs.chain(file.extends.iter().map(|extend| &extend.statement)).any(has_one)
}

fn has_long_name(Subject { file, .. }: &Subject<'_>) -> bool {
    let depth = |name: &str| name.matches('.').count();
    let deepest = file.messages.iter().map(|message| depth(message.name.as_str())).max().unwrap_or_default();
    file.package.as_str().len() > USUAL_PACKAGE_LENGTH || deepest > USUAL_NESTING
}
