//! The declarations of one `.proto` file. Nested ones are listed flat, under their full names.

use std::ops::RangeInclusive;
use std::sync::Arc;

use camino::Utf8Path;

use super::name::{FullName, go_name, json_name};
use super::options::Options;
use crate::source::{Location, Source, Span};

pub const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Syntax {
    #[default]
    Proto2,
    Proto3,
    /// The edition's year.
    Editions(u16),
}

#[derive(Debug)]
pub struct ProtoFile {
    pub source: Arc<Source>,
    pub syntax: Syntax,
    pub syntax_statement: Option<Span>,
    pub package: FullName,
    pub package_statement: Option<Span>,
    pub imports: Vec<Import>,
    pub options: Options,
    pub messages: Vec<Message>,
    pub enums: Vec<Enum>,
    pub extends: Vec<Extend>,
    pub services: Vec<Service>,
    pub comments: Vec<Span>,
    /// Where each custom option, such as `(my.option)`, is set.
    pub custom_options: Vec<usize>,
}

impl ProtoFile {
    pub fn path(&self) -> &Utf8Path {
        &self.source.path
    }

    pub fn at(&self, span: &Span) -> Location {
        self.source.at(span.clone())
    }

    pub fn message(&self, name: &str) -> Option<&Message> {
        self.messages.iter().find(|message| message.name.as_str() == name)
    }

    /// Every field and extension, with the message that declares a field.
    pub fn fields(&self) -> impl Iterator<Item = (Option<&Message>, &Field)> {
        let members = self
            .messages
            .iter()
            .flat_map(|message| message.fields.iter().map(move |field| (Some(message), field)));
        members.chain(self.extends.iter().flat_map(|extend| &extend.fields).map(|field| (None, field)))
    }

    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.services.iter().flat_map(|service| &service.methods)
    }

    /// The comments that document a declaration: those above it and the one beside it.
    pub fn comments_of(&self, declaration: &Span) -> impl Iterator<Item = &str> {
        let above = self.source.comments_above(&self.comments, declaration.start);
        let beside = self.source.comment_beside(&self.comments, declaration.end);
        above.iter().chain(beside).map(|comment| self.source.slice(comment))
    }

    /// The import path in `go_package`, and the package name if it gives one.
    pub fn go_package(&self) -> Option<(&str, Option<&str>)> {
        let option = self.options.text("go_package")?;
        Some(option.split_once(';').map_or((option, None), |(path, name)| (path, Some(name))))
    }

    /// How to write a scalar or a well-known type here, where a local `google` could hide it.
    pub fn spelling(&self, name: &str) -> String {
        let scopes = self.messages.iter().map(|message| &message.name).chain([&self.package]);
        let is_hidden = name.starts_with("google.")
            && scopes.into_iter().any(|scope| scope.as_str().split('.').skip(1).any(|part| part == "google"));
        format!("{}{name}", if is_hidden { "." } else { "" })
    }

    /// How `reserved` writes a name here.
    pub fn reserved_name(&self, name: &str) -> String {
        if matches!(self.syntax, Syntax::Editions(_)) { name.to_owned() } else { format!("\"{name}\"") }
    }

    /// The name of the Go struct that protoc-gen-go writes for `message`.
    pub fn go_type(&self, message: &Message) -> String {
        go_name(message.name.within(self.package.as_str()).unwrap_or_default())
    }
}

#[derive(Debug)]
pub struct Import {
    pub name: String,
    pub is_public: bool,
    pub statement: Span,
}

#[derive(Debug, Default)]
pub struct Message {
    pub name: FullName,
    pub name_span: Span,
    /// From `{` to `}`.
    pub body: Span,
    pub fields: Vec<Field>,
    pub oneofs: Vec<Oneof>,
    pub reserved: Reserved,
    pub extension_ranges: Vec<RangeInclusive<i32>>,
    pub options: Options,
}

impl Message {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name() == name)
    }

    pub fn live_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.is_deprecated())
    }

    pub fn oneof_of(&self, field: &Field) -> Option<&Oneof> {
        self.oneofs.get(field.oneof?)
    }
}

#[derive(Debug)]
pub struct Oneof {
    pub name: String,
    pub statement: Span,
}

#[derive(Debug, Default)]
pub struct Reserved {
    pub numbers: Vec<RangeInclusive<i32>>,
    pub names: Vec<String>,
}

impl Reserved {
    pub fn has_number(&self, number: i32) -> bool {
        self.numbers.iter().any(|range| range.contains(&number))
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.iter().any(|reserved| reserved == name)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Label {
    None,
    Optional,
    Required,
    Repeated,
}

#[derive(Debug)]
pub struct Field {
    pub full_name: FullName,
    pub name_span: Span,
    pub number: i32,
    pub number_span: Span,
    pub label: Label,
    pub map_key: Option<String>,
    /// For a map, the type of its values.
    pub ty: TypeRef,
    pub is_group: bool,
    /// An index into the message's `oneofs`.
    pub oneof: Option<usize>,
    pub options: Options,
    pub statement: Span,
}

impl Field {
    pub fn name(&self) -> &str {
        self.full_name.last()
    }

    pub fn go_name(&self) -> String {
        go_name(self.name())
    }

    pub fn json_name(&self) -> String {
        self.options.text("json_name").map_or_else(|| json_name(self.name()), str::to_owned)
    }

    pub fn is_deprecated(&self) -> bool {
        self.options.is_deprecated()
    }

    pub fn is_repeated(&self) -> bool {
        self.label == Label::Repeated
    }

    pub fn is_required(&self) -> bool {
        self.label == Label::Required
            || self.options.word("features.field_presence") == Some("LEGACY_REQUIRED")
    }

    /// `element`, repeated or in a map as this field's type is.
    pub fn shaped(&self, element: &str) -> String {
        match &self.map_key {
            Some(key) => format!("map<{key}, {element}>"),
            None if self.is_repeated() => format!("repeated {element}"),
            None => element.to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TypeKind {
    Scalar,
    Message,
    Enum,
    /// Defined in no file at hand.
    Unknown,
}

/// A type's name where it is used. The parser sets how it is written, and linking sets the rest.
#[derive(Debug)]
pub struct TypeRef {
    pub written: String,
    pub span: Span,
    pub name: FullName,
    pub kind: TypeKind,
    pub is_kubernetes_rest: bool,
    /// The schema's index of the file that defines it.
    pub(super) file: Option<usize>,
    /// Indices of this file's imports that provide it or, for absent files, that may.
    pub imports: Vec<usize>,
}

impl TypeRef {
    const SCALARS: [&str; 15] = [
        "double", "float", "int32", "int64", "uint32", "uint64", "sint32", "sint64", "fixed32", "fixed64",
        "sfixed32", "sfixed64", "bool", "string", "bytes",
    ];

    pub fn is_scalar(&self) -> bool {
        self.kind == TypeKind::Scalar
    }

    pub(super) fn new(written: String, span: Span) -> Self {
        let kind =
            if Self::SCALARS.contains(&written.as_str()) { TypeKind::Scalar } else { TypeKind::Unknown };
        let name = FullName::new(written.trim_start_matches('.'));
        Self { written, span, name, kind, is_kubernetes_rest: false, file: None, imports: Vec::new() }
    }
}

#[derive(Debug)]
pub struct Extend {
    pub scope: FullName,
    pub extendee: TypeRef,
    pub fields: Vec<Field>,
}

#[derive(Debug, Default)]
pub struct Enum {
    pub name: FullName,
    pub name_span: Span,
    pub values: Vec<EnumValue>,
    pub reserved: Reserved,
    pub options: Options,
}

#[derive(Debug)]
pub struct EnumValue {
    pub name: String,
    pub name_span: Span,
    pub number: i32,
}

#[derive(Debug)]
pub struct Service {
    pub methods: Vec<Method>,
}

#[derive(Debug)]
pub struct Method {
    pub name: FullName,
    pub name_span: Span,
    pub request: Payload,
    pub response: Payload,
    pub options: Options,
    pub statement: Span,
}

#[derive(Debug)]
pub struct Payload {
    pub ty: TypeRef,
    pub is_stream: bool,
}
