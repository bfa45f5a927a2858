//! The fields of a message as Go code sees them, under each API of protoc-gen-go and under gogo.

use std::sync::Arc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::generated::Header;
use super::naming::{go_name, go_type};
use crate::base::source::{Source, Span};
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

/// The generated code of one `.proto` file, as far as it tells how messages look in Go.
pub struct GoCode<'a> {
    file: &'a ProtoFile,
    /// `None` if it was never generated, or is not committed.
    source: Option<Arc<Source>>,
    /// The members of each struct.
    structs: FxHashMap<String, Span>,
    pub is_gogo: bool,
    has_pointers: bool,
}

impl<'a> GoCode<'a> {
    pub fn of(file: &'a ProtoFile) -> Self {
        let source: Option<Arc<Source>> = file.go_code();
        let text: &str = source.as_ref().map_or("", |source| &source.text);
        let is_gogo = Header::parse(text).is_some_and(|header| header.generator.contains("gogo"));
        let mut code = Self { file, structs: structs_in(text), source, is_gogo, has_pointers: true };
        code.has_pointers = !(is_gogo && code.has_plain_optional_scalars());
        code
    }

    /// As the code shows them or, where there is none, as protoc-gen-go would write them.
    pub fn fields(&self, message: &Message) -> GoFields {
        let is_off = |option: &str| {
            let for_all = || self.file.options.word(&format!("(gogoproto.{option}_all)"));
            message.options.word(&format!("(gogoproto.{option})")).or_else(for_all) == Some("false")
        };
        let has_getters = !is_off("goproto_getters");
        let mut all = GoFields::new(self.file, message, self.api(message), has_getters, self.has_pointers);
        // A step after the plugin may have turned `Id` into `ID`.
        let written: FxHashMap<&str, Member<'_>> = self.members(message).map(|it| (it.field, it)).collect();
        for (field, go) in message.fields.iter().zip(&mut all.fields) {
            if let Some(member) =
                written.get(field.name()).filter(|it| it.name.eq_ignore_ascii_case(&go.name))
            {
                go.getter = go.getter.as_ref().map(|getter| getter.replace(&go.name, member.name));
                member.name.clone_into(&mut go.name);
            }
        }
        all
    }

    /// Whether the code is older than the field, so that Go which uses the field would not build.
    pub fn lacks(&self, message: &Message, field: &Field) -> bool {
        let Some(source) = &self.source else { return false };
        // The member of a oneof is in a struct of its own.
        match field.oneof {
            Some(_) => !source.text.contains(&format!(",name={},", field.name())),
            None => self.number_of(message, field.name()).is_none(),
        }
    }

    /// The number that the field `name` had when the code was generated.
    pub fn number_of(&self, message: &Message, name: &str) -> Option<i32> {
        self.members(message).find(|member| member.field == name).map(|member| member.number)
    }

    fn struct_text(&self, message: &Message) -> &str {
        let span: Option<&Span> = self.structs.get(&go_type(self.file, message));
        self.source.as_ref().zip(span).map_or("", |(source, span)| source.slice(span))
    }

    fn members(&self, message: &Message) -> impl Iterator<Item = Member<'_>> {
        self.struct_text(message).lines().filter_map(Member::parse)
    }

    fn api(&self, message: &Message) -> Api {
        let tag =
            self.struct_text(message).split_once("protogen:\"").and_then(|(_, rest)| rest.split('.').next());
        match (tag.or(self.file.feature(&message.options, "features.(pb.go).api_level")), self.file.syntax) {
            _ if self.is_gogo => Api::Gogo,
            (Some("API_HYBRID" | "hybrid"), _) => Api::Hybrid,
            (Some("API_OPAQUE" | "opaque"), _) | (None, Syntax::Editions(2024..)) => Api::Opaque,
            _ => Api::Open,
        }
    }

    /// Whether gogo has left out the pointer of a field that does not ask for that.
    fn has_plain_optional_scalars(&self) -> bool {
        let is_telling = |field: &&Field| {
            let is_single = matches!(field.label, Label::Optional | Label::Required);
            is_single && field.options.0.is_empty() && field.ty.scalar().is_some_and(|ty| ty != Scalar::Bytes)
        };
        let shown = self.file.messages.iter().find_map(|message| {
            let field: &Field = message.fields.iter().find(is_telling)?;
            self.members(message).find(|member| member.field == field.name())
        });
        shown.is_some_and(|member| !member.ty.starts_with('*'))
    }
}

/// A line of a generated struct: ``Size int32 `protobuf:"varint,3,opt,name=size,proto3"` ``.
struct Member<'t> {
    name: &'t str,
    ty: &'t str,
    field: &'t str,
    number: i32,
}

impl<'t> Member<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let (declaration, tags) = line.split_once("protobuf:\"")?;
        let (mut words, mut parts) = (declaration.split_whitespace(), tags.split('"').next()?.split(','));
        let number: i32 = parts.nth(1)?.parse().ok()?;
        let field: &str = parts.find_map(|part| part.strip_prefix("name="))?;
        Some(Self { name: words.next()?, ty: words.next()?, field, number })
    }
}

fn structs_in(code: &str) -> FxHashMap<String, Span> {
    let declared = |start: usize| {
        let (name, rest) = code[start + "\ntype ".len()..].split_once(' ')?;
        let members: usize = code.len() - rest.strip_prefix("struct {")?.len();
        Some((name.to_owned(), members..members + code[members..].find("\n}")?))
    };
    memmem::find_iter(code.as_bytes(), "\ntype ").filter_map(declared).collect()
}

impl GoFields {
    /// Under `api`, whatever the generated code is.
    pub fn under(api: Api, file: &ProtoFile, message: &Message) -> Self {
        Self::new(file, message, api, true, true)
    }

    fn new(file: &ProtoFile, message: &Message, api: Api, has_getters: bool, has_pointers: bool) -> Self {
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
        self.entries.push(Entry { base: go_name(name), number: 0, oneof: None, has_presence, is_pointer });
        let before: Vec<GoField> = named(self.api, &self.entries[..self.fields.len()], self.has_getters);
        let mut after: Vec<GoField> = named(self.api, &self.entries, self.has_getters);
        let added: Option<GoField> = after.pop().filter(|_| after == before);
        self.fields.extend(added.clone());
        self.entries.truncate(self.fields.len());
        added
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
        let (in_builder, is_pointer) = (in_builder.clone(), entry.is_pointer);
        GoField { name, in_builder, getter: has_getters.then_some(getter), accessor, is_pointer }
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
