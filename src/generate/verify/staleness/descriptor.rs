//! An embedded descriptor beside its schema.
//!
//! Imports and most options are left out: scripts rewrite the first, and plugins and buf add to the second.

use std::collections::BTreeMap;

use prost::Message;
use prost_types::FileDescriptorProto;

use crate::base::source::Source;
use crate::golang::generated::descriptor_bytes;
use crate::schema::descriptor::{Layouts, Printed};
use crate::schema::{self, ProtoFile};

struct Declared<'a> {
    kind: &'static str,
    /// All that must be equal, as text.
    traits: String,
    /// The types that it names, as they are written.
    types: Vec<&'a str>,
}

/// `None` for a descriptor that is cut short, as by a merge conflict.
pub fn embedded_in(go_code: &str) -> Option<ProtoFile> {
    let printed = Printed::of(&descriptor_bytes(go_code)?, &Layouts::default()).ok()?;
    schema::parse(&Source::new(printed.name, printed.text)).ok()
}

/// As after a search and replace that changed the length of a string in it.
pub fn is_corrupt_in(go_code: &str) -> bool {
    descriptor_bytes(go_code).is_some_and(|bytes| FileDescriptorProto::decode(bytes.as_slice()).is_err())
}

pub fn differences(embedded: &ProtoFile, schema: &ProtoFile) -> Vec<String> {
    between(&declared(embedded), &declared(schema))
}

/// Only those in the fields of messages that both have.
pub fn of_fields(old: &ProtoFile, new: &ProtoFile) -> Vec<String> {
    let is_shared = |field: &str| {
        let message: &str = field.rsplit_once('.').map_or("", |(message, _)| message);
        old.message(message).is_some() && new.message(message).is_some()
    };
    let [old, new] =
        [old, new].map(|file| declared(file).into_iter().filter(|(name, _)| is_shared(name)).collect());
    between(&old, &new)
}

fn between(old: &BTreeMap<String, Declared<'_>>, new: &BTreeMap<String, Declared<'_>>) -> Vec<String> {
    let added_or_changed = new.iter().filter_map(|(name, now)| match old.get(name) {
        None => Some(format!("it lacks the {} `{name}`", now.kind)),
        Some(then) => (!is_same(then, now)).then(|| format!("it has the {} `{name}` as it was", now.kind)),
    });
    let removed = old.iter().filter(|(name, _)| !new.contains_key(*name));
    added_or_changed
        .chain(removed.map(|(name, then)| format!("it still has the {} `{name}`", then.kind)))
        .collect()
}

/// A descriptor names each type in full, and a schema may leave out the start.
fn is_same(embedded: &Declared<'_>, written: &Declared<'_>) -> bool {
    let can_mean = |(full, short): (&&str, &&str)| full == short || full.ends_with(&format!(".{short}"));
    (embedded.kind, &embedded.traits, embedded.types.len())
        == (written.kind, &written.traits, written.types.len())
        && embedded.types.iter().zip(&written.types).all(can_mean)
}

fn declared(file: &ProtoFile) -> BTreeMap<String, Declared<'_>> {
    let mut all: BTreeMap<String, Declared<'_>> = BTreeMap::new();
    let plain = |kind: &'static str, traits: String| Declared { kind, traits, types: Vec::new() };
    all.extend(file.messages.iter().map(|it| (it.name.to_string(), plain("message", String::new()))));
    for (message, field) in file.fields() {
        let oneof = message.and_then(|message| message.oneof_of(field)).map(|oneof| &oneof.name);
        let label = message.map(|_| field.label);
        let traits = format!("{} {label:?} {oneof:?} {}", field.number, field.is_deprecated());
        let types = field.map_key.iter().chain([&field.ty]).map(|ty| ty.written.as_str()).collect();
        all.insert(field.full_name.to_string(), Declared { kind: "field", traits, types });
    }
    for declared in &file.enums {
        all.insert(declared.name.to_string(), plain("enum", String::new()));
        for value in &declared.values {
            all.insert(format!("{}.{}", declared.name, value.name), plain("value", value.number.to_string()));
        }
    }
    all.extend(file.services.iter().map(|it| (it.name.to_string(), plain("service", String::new()))));
    for method in file.methods() {
        let traits = format!("{} {}", method.request.is_stream, method.response.is_stream);
        let types = vec![method.request.ty.written.as_str(), &method.response.ty.written];
        all.insert(method.name.to_string(), Declared { kind: "RPC", traits, types });
    }
    all
}
