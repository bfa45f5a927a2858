//! Two revisions of a schema side by side: which element of the new one each old one has become.

mod defaults;
mod pairing;
mod wire;

use std::collections::BTreeMap;

pub use self::defaults::DefaultValue;
use self::pairing::pairs;
use self::wire::allows_json;
pub use self::wire::{Cardinality, Kind, Role, WireField, WireMessage, lost_reservations};
use super::{Enum, EnumValue, Method, ProtoFile, Schema};
use crate::base::finding::Finding;
use crate::base::source::Span;

/// The elements of one revision, as the encoding sees them.
pub struct Revision<'a> {
    files: &'a [ProtoFile],
    messages: Vec<WireMessage<'a>>,
    extensions: Vec<(String, WireField<'a>)>,
    enums: Vec<WireEnum<'a>>,
    methods: Vec<WireMethod<'a>>,
}

/// The elements that both revisions have, each as (old, new).
pub struct History<'a> {
    pub files: Vec<(&'a ProtoFile, &'a ProtoFile)>,
    pub messages: Vec<(&'a WireMessage<'a>, &'a WireMessage<'a>)>,
    /// Fields and extensions, paired by number.
    pub fields: Vec<(&'a WireField<'a>, &'a WireField<'a>)>,
    pub enums: Vec<(&'a WireEnum<'a>, &'a WireEnum<'a>)>,
    pub methods: Vec<(&'a WireMethod<'a>, &'a WireMethod<'a>)>,
}

pub struct WireEnum<'a> {
    pub file: &'a ProtoFile,
    pub declared: &'a Enum,
    /// With aliases, one number has several values.
    pub values: BTreeMap<i32, Vec<&'a EnumValue>>,
}

pub struct WireMethod<'a> {
    pub file: &'a ProtoFile,
    pub declared: &'a Method,
}

impl<'a> Revision<'a> {
    pub fn of(schema: &'a Schema) -> Self {
        let files = schema.own_files();
        let enums = files
            .iter()
            .flat_map(|file| file.enums.iter().map(move |declared| WireEnum::new(file, declared)));
        let methods =
            files.iter().flat_map(|file| file.methods().map(move |declared| WireMethod { file, declared }));
        Self {
            files,
            messages: WireMessage::all_in(schema),
            extensions: WireField::extensions_in(schema),
            enums: enums.collect(),
            methods: methods.collect(),
        }
    }
}

impl<'a> History<'a> {
    pub fn between(old: &'a Revision<'a>, new: &'a Revision<'a>) -> Self {
        let mut files =
            pairs(old.files, new.files, |file| (file.path().file_name().unwrap_or_default(), file));
        files.retain(|(old, new)| old.path() == new.path() || is_moved(old, new));
        let messages = pairs(&old.messages, &new.messages, |message| (message.name.as_str(), message.file));
        let members = messages.iter().flat_map(|(old, new)| {
            old.fields.iter().filter_map(|field| Some((field, new.field(field.number)?)))
        });
        let extensions = pairs(&old.extensions, &new.extensions, |(key, field)| (key.as_str(), field.file));
        Self {
            files,
            fields: members.chain(extensions.into_iter().map(|((_, old), (_, new))| (old, new))).collect(),
            messages,
            enums: pairs(&old.enums, &new.enums, |wire| (wire.declared.name.as_str(), wire.file)),
            methods: pairs(&old.methods, &new.methods, |wire| (wire.declared.name.as_str(), wire.file)),
        }
    }

    /// Each field whose number its message no longer has, with that message as it is now.
    pub fn deleted_fields(&self) -> impl Iterator<Item = (&'a WireField<'a>, &'a WireMessage<'a>)> {
        self.messages.iter().flat_map(|&(old, new)| {
            old.fields.iter().filter(|field| new.field(field.number).is_none()).map(move |field| (field, new))
        })
    }

    /// Each number that an enum no longer has, with its values and that enum as it is now.
    pub fn deleted_values(&self) -> impl Iterator<Item = (i32, &'a [&'a EnumValue], &'a WireEnum<'a>)> {
        self.enums.iter().flat_map(|&(old, new)| {
            let deleted = old.values.iter().filter(|(number, _)| !new.values.contains_key(number));
            deleted.map(move |(number, values)| (*number, values.as_slice(), new))
        })
    }
}

impl<'a> WireEnum<'a> {
    fn new(file: &'a ProtoFile, declared: &'a Enum) -> Self {
        let mut values: BTreeMap<i32, Vec<&EnumValue>> = BTreeMap::new();
        for value in &declared.values {
            values.entry(value.number).or_default().push(value);
        }
        Self { file, declared, values }
    }

    pub fn allows_json(&self) -> bool {
        allows_json(self.file, &self.declared.name, Some(&self.declared.options))
    }

    /// `change` continues a sentence that starts with the enum.
    pub fn finding(&self, change: &str) -> Finding {
        let Enum { name, name_span, .. } = self.declared;
        Finding::new(name, self.file.at(name_span), format!("`{}` {change}", name.last()))
    }
}

impl WireMethod<'_> {
    /// `change` continues a sentence that starts with the RPC.
    pub fn finding(&self, span: &Span, change: &str) -> Finding {
        let Method { name, statement, .. } = self.declared;
        Finding::new(name, self.file.at(span), format!("RPC `{}` {change}", name.last()))
            .anchor(self.file.at(statement))
    }
}

/// A new file of an old one's name is that file if it has most of its messages.
fn is_moved(old: &ProtoFile, new: &ProtoFile) -> bool {
    let kept = old
        .messages
        .iter()
        .filter(|message| new.messages.iter().any(|other| other.name.last() == message.name.last()));
    2 * kept.count() > old.messages.len()
}
