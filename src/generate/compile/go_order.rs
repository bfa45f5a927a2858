//! Encodes custom options in the order in which buf does, which is that of Go's protobuf.
//!
//! It writes extensions first and the members of oneofs last, where protoc goes by number alone. A plugin
//! such as protobuf-es embeds the bytes that it is given.

use std::collections::HashMap;

use prost::Message;
use prost::bytes::Bytes;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};

use super::Compiled;

const FILE: &str = ".google.protobuf.FileDescriptorProto";

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Rank {
    Extension,
    Plain,
    InOneof(i32),
    Unknown,
}

struct Field {
    rank: Rank,
    /// The full name of its type, if that is a message.
    message: Option<String>,
}

/// The fields of each message, by their numbers.
#[derive(Default)]
struct Shapes(HashMap<String, HashMap<u32, Field>>);

/// Only the files that `is_own` are changed.
pub fn apply(files: &mut [Compiled], is_own: impl Fn(&str) -> bool) {
    // No custom option can be declared without it.
    if files.iter().all(|file| file.name != "google/protobuf/descriptor.proto") {
        return;
    }
    let mut shapes = Shapes::default();
    for file in files.iter().filter_map(|file| FileDescriptorProto::decode(file.whole.clone()).ok()) {
        let scope = if file.package().is_empty() { String::new() } else { format!(".{}", file.package()) };
        shapes.add(&scope, &file.message_type, &file.extension);
    }
    for file in files.iter_mut().filter(|file| is_own(&file.name)) {
        for encoded in [&mut file.whole, &mut file.for_runtime] {
            if let Some(ordered) = shapes.ordered(FILE, encoded) {
                *encoded = Bytes::from(ordered);
            }
        }
    }
}

impl Shapes {
    fn add(&mut self, scope: &str, messages: &[DescriptorProto], extensions: &[FieldDescriptorProto]) {
        for extension in extensions {
            self.add_field(extension.extendee(), extension, Rank::Extension);
        }
        for message in messages {
            let name = format!("{scope}.{}", message.name());
            for field in &message.field {
                let oneof = field.oneof_index.filter(|_| !field.proto3_optional());
                self.add_field(&name, field, oneof.map_or(Rank::Plain, Rank::InOneof));
            }
            self.add(&name, &message.nested_type, &message.extension);
        }
    }

    fn add_field(&mut self, owner: &str, field: &FieldDescriptorProto, rank: Rank) {
        let message = (field.r#type() == Type::Message).then(|| field.type_name().to_owned());
        self.0
            .entry(owner.to_owned())
            .or_default()
            .insert(field.number().unsigned_abs(), Field { rank, message });
    }

    /// The same bytes in another order, so no length changes. `None` if they do not decode.
    fn ordered(&self, message: &str, mut encoded: &[u8]) -> Option<Vec<u8>> {
        let fields = self.0.get(message)?;
        let mut parts: Vec<((Rank, u32), Vec<u8>)> = Vec::new();
        while !encoded.is_empty() {
            let start = encoded;
            let (number, wire_type) = decode_key(&mut encoded).ok()?;
            let mut value = encoded;
            skip_field(wire_type, number, &mut encoded, DecodeContext::default()).ok()?;
            let mut part: Vec<u8> = start[..start.len() - encoded.len()].to_vec();
            let field = fields.get(&number);
            if let Some(inner) = field.and_then(|field| field.message.as_ref())
                && wire_type == WireType::LengthDelimited
            {
                let length = usize::try_from(decode_varint(&mut value).ok()?).ok()?;
                if let Some(ordered) = self.ordered(inner, value.get(..length)?) {
                    part.splice(part.len() - length.., ordered);
                }
            }
            parts.push(((field.map_or(Rank::Unknown, |field| field.rank), number), part));
        }
        parts.sort_by_key(|(place, _)| *place);
        Some(parts.into_iter().flat_map(|(_, part)| part).collect())
    }
}
