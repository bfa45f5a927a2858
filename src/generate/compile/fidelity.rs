//! What protox compiles, but not exactly as protoc does. Each check gives the reason to show the user.
//! `hack/fidelity` looks for differences that are missing here.

use prost_reflect::{
    DescriptorPool, DynamicMessage, FileDescriptor, Kind, MessageDescriptor, ReflectMessage, Value,
};
use prost_types::FieldDescriptorProto;

use crate::generate::input::batch::Batch;
use crate::generate::input::sources::Input;
use crate::schema::{self, Field, ProtoFile, Scalar, Syntax, Token, well_known};
use crate::workspace::catalogue::Reads;

const DESCRIPTOR_FILE: &str = "google/protobuf/descriptor.proto";

/// `read_in_full` is what the batch's method of that name returns.
pub fn before_compiling(batch: &Batch<'_>, read_in_full: &[&Input]) -> Option<String> {
    let foreign = batch.target.plugins.iter().find(|plugin| plugin.reads == Reads::Everything);
    let in_any_file = |input: &Input| match input.file.syntax {
        Syntax::Editions(_) => Some("uses editions".to_owned()),
        _ if input.name == DESCRIPTOR_FILE => Some("is the project's own copy".to_owned()),
        _ => foreign.and_then(|plugin| {
            Some(format!(
                "{}, which `{}` could tell from protoc's",
                seen_by_any_plugin(&input.file)?,
                plugin.name
            ))
        }),
    };
    first_reason(&batch.all, in_any_file)
        .or_else(|| first_reason(read_in_full, |input| seen_in_code(&input.file).map(str::to_owned)))
}

pub fn after_compiling(read_in_full: &[&Input], pool: &DescriptorPool) -> Option<String> {
    first_reason(read_in_full, |input| {
        let file = pool.get_file_by_name(&input.name)?;
        let messages = all_messages(&file);
        if messages
            .iter()
            .flat_map(|message| &message.descriptor_proto().extension_range)
            .any(|range| range.options.is_some())
        {
            return Some("has options on an extension range".to_owned());
        }
        if input.file.custom_options.is_empty() {
            return None;
        }
        let options = all_options(&file, &messages);
        let mut settings = options.iter().flat_map(DynamicMessage::extensions);
        let what = settings.find_map(|(option, value)| {
            in_value(option.field_descriptor_proto(), &option.options(), option.is_packed(), value)
        })?;
        Some(format!("sets a custom option {what}"))
    })
}

fn first_reason(inputs: &[&Input], check: impl Fn(&Input) -> Option<String>) -> Option<String> {
    inputs.iter().find_map(|input| Some(format!("{} {}", input.name, check(input)?)))
}

/// Differences in the request that the Go and Rust plugins are known not to look at.
fn seen_by_any_plugin(file: &ProtoFile) -> Option<&'static str> {
    if file.imports.iter().any(|import| well_known::is_file(&import.name)) {
        return Some("imports a well-known file that is embedded without comments");
    }
    let is_unordered = !file.extends.is_empty() || file.fields().any(|(_, field)| field.is_group);
    is_unordered.then_some("has a group or an extension whose source locations are in another order")
}

fn seen_in_code(file: &ProtoFile) -> Option<&'static str> {
    if file.fields().any(|(message, field)| message.is_none() && field.is_group) {
        Some("has a group as an extension")
    } else if file.fields().any(|(_, field)| has_unusual_float_default(field)) {
        Some("has a floating-point default that protoc respells")
    } else {
        (!file.custom_options.is_empty() && has_negative_zero(&file.source.text))
            .then_some("has a negative zero")
    }
}

/// protoc prints a default as C's `%g` does. Within these bounds that gives the plain decimal.
fn has_unusual_float_default(field: &Field) -> bool {
    let digits: usize = match field.ty.scalar() {
        Some(Scalar::Float) => 6,
        Some(Scalar::Double) => 15,
        _ => return false,
    };
    let Some(written @ schema::Value::Number(_)) = field.options.get("default").map(|setting| &setting.value)
    else {
        return false;
    };
    let value = written.float().map_or(f64::NAN, f64::abs);
    let significant = value.to_string().replace('.', "").trim_start_matches('0').len();
    !(value == 0.0 || (value >= 1e-4 && significant <= digits))
}

fn has_negative_zero(text: &str) -> bool {
    let code: Vec<&str> = schema::tokens(text)
        .filter(|(token, _)| *token != Token::Comment)
        .map(|(_, span)| &text[span])
        .collect();
    code.array_windows()
        .any(|[sign, number]| *sign == "-" && number.trim_end_matches(['f', 'F']).parse() == Ok(0.0))
}

/// What about one field of an option protox encodes differently, if anything.
fn in_value(
    field: &FieldDescriptorProto,
    field_options: &DynamicMessage,
    is_packed: bool,
    value: &Value,
) -> Option<&'static str> {
    const RETENTION_SOURCE: Value = Value::EnumNumber(2);
    if field_options.get_field_by_name("retention").is_some_and(|retention| *retention == RETENTION_SOURCE) {
        return Some("that is retained only in source");
    }
    if field.options.as_ref().and_then(|options| options.packed).is_some_and(|packed| packed != is_packed) {
        return Some("whose `packed` protox overlooks");
    }
    match value {
        Value::Map(_) => Some("that holds a map"),
        Value::F32(_) | Value::F64(_) => Some("that holds a floating-point number"),
        Value::List(values) => {
            values.iter().find_map(|value| in_value(field, field_options, is_packed, value))
        }
        Value::Message(message) if message.descriptor().full_name() == "google.protobuf.Any" => {
            Some("that holds an Any")
        }
        Value::Message(message) if message.extensions().next().is_some() => Some("that holds an extension"),
        Value::Message(message) => message.fields().find_map(|(field, value)| match field.kind() {
            Kind::Message(_) if field.is_group() => Some("that holds a group"),
            _ => in_value(field.field_descriptor_proto(), &field.options(), field.is_packed(), value),
        }),
        _ => None,
    }
}

pub fn all_messages(file: &FileDescriptor) -> Vec<MessageDescriptor> {
    let mut messages: Vec<MessageDescriptor> = file.messages().collect();
    let mut next = 0;
    while let Some(message) = messages.get(next).cloned() {
        messages.extend(message.child_messages());
        next += 1;
    }
    messages
}

pub fn all_options(file: &FileDescriptor, messages: &[MessageDescriptor]) -> Vec<DynamicMessage> {
    let mut options = vec![file.options()];
    options.extend(file.extensions().map(|extension| extension.options()));
    for message in messages {
        options.push(message.options());
        options.extend(message.fields().map(|field| field.options()));
        options.extend(message.oneofs().map(|oneof| oneof.options()));
        options.extend(message.child_extensions().map(|extension| extension.options()));
    }
    for declared in file.enums().chain(messages.iter().flat_map(MessageDescriptor::child_enums)) {
        options.push(declared.options());
        options.extend(declared.values().map(|value| value.options()));
    }
    for service in file.services() {
        options.push(service.options());
        options.extend(service.methods().map(|method| method.options()));
    }
    options
}
