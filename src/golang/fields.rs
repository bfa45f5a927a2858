//! The fields of a message as Go code sees them, under each API of protoc-gen-go and under gogo.

use rustc_hash::{FxHashMap, FxHashSet};

use super::naming::go_name;
use crate::schema::{Field, Label, Message, Options, ProtoFile, Scalar, Syntax, TypeKind};

/// The methods that every message has. A field of such a name gets a `_`.
const METHODS: &str =
    "Descriptor ExtensionMap ExtensionRangeArray Marshal ProtoMessage Reset String Unmarshal";
const GOGO_METHODS: &str = "Equal GoString MarshalTo ProtoSize Size VerboseEqual";

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Api {
    /// Exported fields, and getters.
    Open,
    /// Those, with setters and a builder.
    Hybrid,
    /// Getters, setters and a builder.
    Opaque,
    Gogo,
}

/// How Go code reaches a field of a message.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Access {
    /// A field of the message's struct, of its builder, or of the wrapper of a oneof's case.
    Field,
    Get,
    Set,
    Has,
    Clear,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GoField {
    /// In the message's struct.
    pub name: String,
    /// In the message's builder.
    pub in_builder: String,
    /// `None` where gogo is told to write no getters.
    pub getter: Option<String>,
    /// What follows `Set`, `Has` or `Clear` in the name of a method.
    pub accessor: String,
    /// Whether the struct holds a pointer to a scalar or an enum.
    pub is_pointer: bool,
    /// Whether it can be unset, and so has `Has` and `Clear` methods where there are setters.
    pub has_presence: bool,
}

/// The fields of one message, in the order declared.
pub struct GoFields {
    pub api: Api,
    pub fields: Vec<GoField>,
    entries: Vec<Entry>,
    has_getters: bool,
    /// gogofaster makes a pointer of no scalar that lacks a default.
    has_pointers: bool,
}

/// What the plugins look at to name a field.
#[derive(Clone)]
struct Entry {
    base: String,
    number: i32,
    oneof: Option<String>,
    has_presence: bool,
    is_pointer: bool,
}

/// Whether a scalar field can be unset. `None` is one with no label or option.
pub fn has_presence(file: &ProtoFile, field: Option<&Field>) -> bool {
    match file.syntax {
        Syntax::Proto2 => true,
        Syntax::Proto3 => field.is_some_and(|field| field.label == Label::Optional),
        Syntax::Editions(_) => {
            let own: &Options = field.map_or(&file.options, |field| &field.options);
            file.feature(own, "features.field_presence") != Some("IMPLICIT")
        }
    }
}

impl GoFields {
    /// Under `api`, whatever the generated code is.
    pub fn under(api: Api, file: &ProtoFile, message: &Message) -> Self {
        Self::new(file, message, api, true, true)
    }

    pub(super) fn new(
        file: &ProtoFile,
        message: &Message,
        api: Api,
        has_getters: bool,
        has_pointers: bool,
    ) -> Self {
        let entry = |field: &Field| {
            let is_single = !field.is_repeated() && field.map_key.is_none();
            let is_value = matches!(field.ty.kind, TypeKind::Scalar(_) | TypeKind::Enum);
            let is_optional = is_single && has_presence(file, Some(field));
            let is_nullable = field.options.word("(gogoproto.nullable)") != Some("false")
                && (has_pointers || field.options.get("default").is_some());
            Entry {
                base: base_name(field),
                number: field.number,
                oneof: message.oneof_of(field).map(|oneof| go_name(&oneof.name)),
                has_presence: is_optional || (is_single && !is_value) || field.oneof.is_some(),
                is_pointer: is_optional
                    && is_value
                    && is_nullable
                    && field.oneof.is_none()
                    && field.ty.scalar() != Some(Scalar::Bytes),
            }
        };
        let entries: Vec<Entry> = message.fields.iter().map(entry).collect();
        Self { api, fields: named(api, &entries, has_getters), entries, has_getters, has_pointers }
    }

    pub fn get(&self, field: &Field) -> Option<&GoField> {
        self.fields.get(self.entries.iter().position(|entry| entry.number == field.number)?)
    }

    /// Adds a field after the others. `None`, and no addition, if that would change the names of another.
    /// `is_pointer` says whether protoc-gen-go would make it one.
    pub fn add(&mut self, name: &str, has_presence: bool, is_pointer: bool) -> Option<GoField> {
        let is_pointer = is_pointer && self.has_pointers;
        let new = Entry { base: go_name(name), number: 0, oneof: None, has_presence, is_pointer };
        let own: &str = stem(&new.base);
        let may_clash =
            |entry: &&Entry| stem(&entry.base) == own || entry.oneof.as_deref().map(stem) == Some(own);
        let mut rivals: Vec<Entry> = self.entries.iter().filter(may_clash).cloned().collect();
        let before: Vec<GoField> = named(self.api, &rivals, self.has_getters);
        rivals.push(new.clone());
        let mut after: Vec<GoField> = named(self.api, &rivals, self.has_getters);
        let added: GoField = after.pop().filter(|_| after == before)?;
        self.fields.push(added.clone());
        self.entries.push(new);
        Some(added)
    }
}

impl GoField {
    /// Every name that Go code can know it by. Where two fields claim a name, the earlier form has it.
    pub fn names(&self) -> [(String, Access); 7] {
        let method = |verb: &str| format!("{verb}{}", self.accessor);
        [
            (self.name.clone(), Access::Field),
            (format!("Get{}", self.name), Access::Get),
            (self.in_builder.clone(), Access::Field),
            (method("Get"), Access::Get),
            (method("Set"), Access::Set),
            (method("Has"), Access::Has),
            (method("Clear"), Access::Clear),
        ]
    }
}

/// A name without the verbs and the `_` that plugins add. Only names of one stem can clash.
fn stem(name: &str) -> &str {
    let rest = ["Get", "Set", "Has", "Clear"].iter().find_map(|verb| name.strip_prefix(verb));
    rest.map_or_else(|| name.trim_end_matches('_'), stem)
}

/// gogo's options give a field another name, or embed it under that of its type.
fn base_name(field: &Field) -> String {
    match field.options.text("(gogoproto.customname)") {
        Some(custom) => custom.to_owned(),
        None if field.options.is_true("(gogoproto.embed)") => go_name(field.ty.name.last()),
        None => go_name(field.name()),
    }
}

fn named(api: Api, entries: &[Entry], has_getters: bool) -> Vec<GoField> {
    let in_builder: Vec<String> = builder_names(entries);
    let oneofs = entries.iter().filter_map(|entry| entry.oneof.as_deref());
    let members: FxHashSet<&str> = in_builder.iter().map(String::as_str).chain(oneofs).collect();
    let field = |((entry, name), in_builder): ((&Entry, String), &String)| {
        // Beside a field `SetName`, the hybrid API writes `Set_Name` and `Get_Name`.
        let verbs: &[&str] =
            if entry.has_presence { &["Get", "Set", "Has", "Clear"] } else { &["Get", "Set"] };
        let clashes = || verbs.iter().any(|verb| members.contains(format!("{verb}{in_builder}").as_str()));
        let accessor = format!("{}{in_builder}", if api == Api::Hybrid && clashes() { "_" } else { "" });
        let getter = format!("Get{}", if matches!(api, Api::Open | Api::Gogo) { &name } else { &accessor });
        let (in_builder, is_pointer, has_presence) =
            (in_builder.clone(), entry.is_pointer, entry.has_presence);
        GoField {
            name,
            in_builder,
            getter: has_getters.then_some(getter),
            accessor,
            is_pointer,
            has_presence,
        }
    };
    entries.iter().zip(struct_names(api, entries)).zip(&in_builder).map(field).collect()
}

/// A name gets a `_` for as long as it, or its getter, is that of a method or of an earlier member.
fn struct_names(api: Api, entries: &[Entry]) -> Vec<String> {
    let gogo = if api == Api::Gogo { GOGO_METHODS } else { "" };
    let mut taken: FxHashSet<String> = METHODS.split(' ').chain(gogo.split(' ')).map(str::to_owned).collect();
    let mut take = |base: &str, has_getter: bool| {
        let mut name: String = base.to_owned();
        while taken.contains(&name) || (has_getter && taken.contains(&format!("Get{name}"))) {
            name.push('_');
        }
        taken.extend(has_getter.then(|| format!("Get{name}")).into_iter().chain([name.clone()]));
        name
    };
    let mut oneofs: FxHashSet<&str> = FxHashSet::default();
    let mut names: Vec<String> = Vec::new();
    for entry in entries {
        names.push(take(&entry.base, true));
        if let Some(oneof) = entry.oneof.as_deref().filter(|oneof| oneofs.insert(oneof)) {
            take(oneof, api == Api::Gogo);
        }
    }
    names
}

/// `Build` is the builder's method, and two fields of one name are told apart by their numbers.
fn builder_names(entries: &[Entry]) -> Vec<String> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for entry in entries {
        *counts.entry(&entry.base).or_default() += 1;
    }
    let name = |Entry { base, number, .. }: &Entry| match base.as_str() {
        _ if counts[base.as_str()] > 1 => format!("{base}_{number}"),
        "Build" => "Build_".to_owned(),
        _ => base.clone(),
    };
    entries.iter().map(name).collect()
}
