//! How a schema differs from the one that its old code was generated from, by their embedded descriptors.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::panic;

use camino::{Utf8Path, Utf8PathBuf};
use prost::Message;
use prost::bytes::Bytes;
use prost_reflect::{DescriptorPool, DynamicMessage};
use prost_types::{FileDescriptorProto, FileOptions};

use super::batch::{Batch, Unit};
use super::output::{Difference, Output, SchemaChange};
use super::protocol::{DescriptorSet, Named, Request};
use crate::golang::generated::descriptor_bytes;
use crate::schema::Syntax;
use crate::workspace::catalogue::has_http_rule;

/// The differences of the sources of one run.
pub struct SchemaChanges(HashMap<Utf8PathBuf, Difference>);

impl SchemaChanges {
    pub fn shown_by<'a>(outputs: impl Iterator<Item = &'a Output<'a>>) -> Self {
        let changed = outputs.filter_map(|output| match &output.schema_change {
            SchemaChange::Some(difference) => {
                Some((output.source?.file.path().to_owned(), difference.clone()))
            }
            _ => None,
        });
        Self(changed.collect())
    }

    pub fn of(&self, source: &Utf8Path) -> Option<&Difference> {
        self.0.get(source)
    }

    /// Whether a file of `unit`, or one that it imports, has changed.
    pub fn reach(&self, unit: &Unit<'_>) -> bool {
        !self.0.is_empty() && unit.closure().iter().any(|input| self.0.contains_key(input.file.path()))
    }
}

/// Sets the `schema_change` of each output that differs from the disk.
pub fn compare(outputs: &mut [Output<'_>], batch: &Batch<'_>, request: &Request) {
    // It knows the custom options. prost-reflect panics on editions, so there only bytes are compared.
    let pool: OnceCell<Option<DescriptorPool>> = OnceCell::new();
    let link = || {
        if batch.all.iter().any(|input| matches!(input.file.syntax, Syntax::Editions(_))) {
            return None;
        }
        let files = DescriptorSet { file: request.proto_file.clone() }.encode_to_vec();
        panic::catch_unwind(|| DescriptorPool::decode(files.as_slice()).ok()).ok()?
    };
    let decoded = |bytes: &[u8]| {
        let shape =
            pool.get_or_init(link).as_ref()?.get_message_by_name("google.protobuf.FileDescriptorProto")?;
        DynamicMessage::decode(shape, bytes).ok()
    };
    for output in outputs.iter_mut().filter(|output| !output.is_current()) {
        let descriptor = |code: &[u8]| descriptor_bytes(&String::from_utf8_lossy(code));
        let (Some(old), Some(new)) =
            (output.file.old.as_deref().and_then(descriptor), descriptor(&output.file.new))
        else {
            continue;
        };
        output.schema_change = if old == new || decoded(&old).is_some_and(|old| Some(old) == decoded(&new)) {
            SchemaChange::None
        } else {
            // A descriptor that is cut short, as by a conflict, is no evidence.
            difference(&old, &new).map_or(SchemaChange::Unknown, SchemaChange::Some)
        };
    }
}

fn difference(old_bytes: &[u8], new_bytes: &[u8]) -> Option<Difference> {
    let (old, new) = (FileOutline::decode(old_bytes).ok()?, FileOutline::decode(new_bytes).ok()?);
    let kept: HashSet<Element> = new.elements().into_iter().collect();
    let standard_options = |file: &FileOutline| FileOptions::decode(file.options.clone()).ok();
    let has_other_custom_options =
        old.options != new.options && standard_options(&old) == standard_options(&new);
    Some(Difference {
        touched: old
            .elements()
            .into_iter()
            .filter(|element| !kept.contains(element))
            .map(|element| element.name)
            .collect(),
        has_other_syntax: (&old.syntax, old.edition) != (&new.syntax, new.edition),
        has_other_file_options: has_other_custom_options,
        is_in_custom_options: FileDescriptorProto::decode(old_bytes).ok()
            == FileDescriptorProto::decode(new_bytes).ok(),
        had_http_rules: has_http_rule(old_bytes),
    })
}

/// A declaration, with all that it says but for the declarations in it.
#[derive(Eq, Hash, PartialEq)]
struct Element {
    scope: String,
    name: String,
    content: Bytes,
}

// These leave what they do not need encoded, so no custom option is lost.

#[derive(Message)]
struct FileOutline {
    #[prost(message, repeated, tag = "4")]
    messages: Vec<MessageOutline>,
    #[prost(message, repeated, tag = "5")]
    enums: Vec<ListOutline>,
    #[prost(message, repeated, tag = "6")]
    services: Vec<ListOutline>,
    #[prost(bytes = "bytes", repeated, tag = "7")]
    extensions: Vec<Bytes>,
    #[prost(bytes = "bytes", tag = "8")]
    options: Bytes,
    #[prost(string, tag = "12")]
    syntax: String,
    #[prost(int32, tag = "14")]
    edition: i32,
}

#[derive(Message)]
struct MessageOutline {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    fields: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    messages: Vec<MessageOutline>,
    #[prost(message, repeated, tag = "4")]
    enums: Vec<ListOutline>,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    extension_ranges: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "6")]
    extensions: Vec<Bytes>,
    #[prost(bytes = "bytes", tag = "7")]
    options: Bytes,
    #[prost(bytes = "bytes", repeated, tag = "8")]
    oneofs: Vec<Bytes>,
}

/// An enum with its values, or a service with its methods.
#[derive(Message)]
struct ListOutline {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    members: Vec<Bytes>,
    #[prost(bytes = "bytes", tag = "3")]
    options: Bytes,
}

impl FileOutline {
    fn elements(&self) -> Vec<Element> {
        let mut elements: Vec<Element> = members("", &self.extensions).collect();
        elements.extend(self.enums.iter().chain(&self.services).flat_map(|list| list.elements("")));
        let mut pending: Vec<(String, &MessageOutline)> =
            self.messages.iter().map(|message| (String::new(), message)).collect();
        while let Some((scope, message)) = pending.pop() {
            let inner = format!("{scope}.{}", message.name);
            let content = [message.options.clone(), message.extension_ranges.concat().into()].concat().into();
            elements.push(Element { scope, name: message.name.clone(), content });
            for list in [&message.fields, &message.extensions, &message.oneofs] {
                elements.extend(members(&inner, list));
            }
            elements.extend(message.enums.iter().flat_map(|list| list.elements(&inner)));
            pending.extend(message.messages.iter().map(|nested| (inner.clone(), nested)));
        }
        elements
    }
}

impl ListOutline {
    fn elements(&self, scope: &str) -> Vec<Element> {
        let own = Element { scope: scope.to_owned(), name: self.name.clone(), content: self.options.clone() };
        members(&format!("{scope}.{}", self.name), &self.members).chain([own]).collect()
    }
}

fn members(scope: &str, encoded: &[Bytes]) -> impl Iterator<Item = Element> {
    encoded.iter().filter_map(move |content| {
        Some(Element {
            scope: scope.to_owned(),
            name: Named::decode(content.clone()).ok()?.name,
            content: content.clone(),
        })
    })
}
