//! The declarations of one `.proto` file. Nested ones are listed flat, under their full names.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use camino::Utf8Path;

use super::name::{FullName, json_name};
use super::options::Options;
use super::surroundings::Beside;
use super::type_ref::{FileHead, TypeRef};
use crate::base::problem::Problem;
use crate::base::source::{Location, Source, Span};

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
    pub damage: Damage,
    /// Where each custom option, such as `(my.option)`, is set.
    pub custom_options: Vec<usize>,
    /// The extensions and messages that options name, as in `(my.option) = { [my.part]: 1 }`.
    pub option_names: Vec<TypeRef>,
    /// Indices into `messages`, in the order of their names.
    pub(super) messages_by_name: Vec<usize>,
    /// The same for `enums`.
    pub(super) enums_by_name: Vec<usize>,
    pub(super) surroundings: Beside,
}

impl ProtoFile {
    pub fn path(&self) -> &Utf8Path {
        &self.source.path
    }

    /// The Go file that holds its messages.
    pub fn go_code(&self) -> Option<Arc<Source>> {
        self.surroundings.0.as_ref()?.go_code(self.path())
    }

    pub fn go_mod(&self) -> Option<Arc<Source>> {
        self.surroundings.0.as_ref()?.go_mod(self.path())
    }

    pub fn at(&self, span: &Span) -> Location {
        self.source.at(span.clone())
    }

    pub fn message(&self, name: &str) -> Option<&Message> {
        find_named(&self.messages, &self.messages_by_name, name, |message| &message.name)
    }

    pub fn enumeration(&self, name: &str) -> Option<&Enum> {
        find_named(&self.enums, &self.enums_by_name, name, |declared| &declared.name)
    }

    /// Every field and extension, with the message that declares a field.
    pub fn fields(&self) -> impl Iterator<Item = (Option<&Message>, &Field)> {
        let members = self
            .messages
            .iter()
            .flat_map(|message| message.fields.iter().map(move |field| (Some(message), field)));
        members.chain(self.extends.iter().flat_map(|extend| &extend.fields).map(|field| (None, field)))
    }

    /// Each type that a field, an `extend` block or an RPC names.
    pub fn types(&self) -> impl Iterator<Item = &TypeRef> {
        let payloads = self.methods().flat_map(|method| [&method.request.ty, &method.response.ty]);
        let extendees = self.extends.iter().map(|extend| &extend.extendee);
        self.fields().map(|(_, field)| &field.ty).chain(extendees).chain(payloads)
    }

    /// The `package` statement, else the top of the file.
    pub fn at_package(&self) -> Location {
        self.source.at(self.package_statement.clone().unwrap_or_default())
    }

    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.services.iter().flat_map(|service| &service.methods)
    }

    pub fn head(&self) -> FileHead {
        let first_statement = self.syntax_statement.as_ref().or(self.package_statement.as_ref());
        let code_start = first_statement.map_or(0, |span| span.start);
        let above = self.comments.iter().take_while(|comment| comment.start < code_start);
        let comments = above.flat_map(|comment| [self.source.slice(comment), "\n"]).collect();
        FileHead { path: self.path().to_owned(), package: self.package.clone(), comments }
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
}

fn find_named<'a, T>(
    items: &'a [T],
    order: &[usize],
    name: &str,
    name_of: fn(&T) -> &FullName,
) -> Option<&'a T> {
    let is_before = |&index: &usize| items.get(index).is_some_and(|item| name_of(item).as_str() < name);
    let item = items.get(*order.get(order.partition_point(is_before))?)?;
    (name_of(item).as_str() == name).then_some(item)
}

/// The syntax errors of a file, and what was not read because of them.
#[derive(Debug, Default)]
pub struct Damage {
    pub errors: Vec<Problem>,
    /// Where each unread statement starts.
    pub(super) unread: Vec<usize>,
    /// The types that the unread statements may declare, without their scopes.
    pub(super) lost_types: Vec<String>,
    /// An import, the package or the rest of the file is unread.
    pub(super) may_hide_any_type: bool,
}

impl Damage {
    pub fn is_none(&self) -> bool {
        self.errors.is_empty()
    }

    /// Whether a declaration may lack a part that is written.
    pub(super) fn is_in(&self, statement: &Span) -> bool {
        self.unread.iter().any(|start| statement.contains(start))
    }

    pub(super) fn may_hide(&self, ty: &TypeRef) -> bool {
        self.may_hide_any_type
            || ty.written.split('.').any(|part| self.lost_types.iter().any(|it| it == part))
    }
}

#[derive(Debug)]
pub struct Import {
    pub name: String,
    pub is_public: bool,
    pub statement: Span,
    /// Where linking put the file in the schema. `None` if it is not at hand.
    pub(super) slot: Option<usize>,
    /// Whether the name could as well mean another file than the one that linking took.
    pub is_guessed: bool,
}

/// Tells apart messages that share a full name. It stays the same while the message keeps its name and its file.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct MessageId(u64);

impl MessageId {
    pub fn of(message: &Message) -> Self {
        message.id
    }

    pub(super) fn new(file: &Utf8Path, name: &FullName) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one((file.as_str(), name.as_str())))
    }
}

#[derive(Debug, Default)]
pub struct Message {
    pub id: MessageId,
    pub name: FullName,
    pub name_span: Span,
    /// From `{` to `}`.
    pub body: Span,
    /// For a group, that of its field.
    pub statement: Span,
    pub fields: Vec<Field>,
    pub oneofs: Vec<Oneof>,
    pub reserved: Reserved,
    pub extension_ranges: Vec<RangeInclusive<i32>>,
    /// Where each of `extension_ranges` is written.
    pub extension_spans: Vec<Span>,
    /// What the `extensions` statements set.
    pub extension_options: Options,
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
    pub name_span: Span,
    pub options: Options,
    pub statement: Span,
}

#[derive(Debug, Default)]
pub struct Reserved {
    pub numbers: Vec<RangeInclusive<i32>>,
    /// Where each of `numbers` is written.
    pub number_spans: Vec<Span>,
    pub names: Vec<String>,
    /// Where each of `names` is written.
    pub name_spans: Vec<Span>,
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
    pub map_key: Option<TypeRef>,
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

    /// The message that protoc declares for a map's entries.
    pub fn entry_name(&self) -> FullName {
        self.full_name.entry_name()
    }

    /// `element`, repeated or in a map as this field's type is.
    pub fn shaped(&self, element: &str) -> String {
        match &self.map_key {
            Some(key) => format!("map<{}, {element}>", key.written),
            None if self.is_repeated() => format!("repeated {element}"),
            None => element.to_owned(),
        }
    }
}

#[derive(Debug)]
pub struct Extend {
    pub scope: FullName,
    pub extendee: TypeRef,
    pub fields: Vec<Field>,
    pub statement: Span,
}

#[derive(Debug, Default)]
pub struct Enum {
    pub name: FullName,
    pub name_span: Span,
    pub values: Vec<EnumValue>,
    pub reserved: Reserved,
    pub options: Options,
    pub statement: Span,
}

#[derive(Debug)]
pub struct EnumValue {
    pub name: String,
    pub name_span: Span,
    pub number: i32,
    pub number_span: Span,
    pub options: Options,
    pub statement: Span,
}

#[derive(Debug, Default)]
pub struct Service {
    pub name: FullName,
    pub name_span: Span,
    pub methods: Vec<Method>,
    pub options: Options,
    pub statement: Span,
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

impl Method {
    pub fn payload(&self, side: Side) -> &Payload {
        if side == Side::Request { &self.request } else { &self.response }
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Side {
    Request,
    Response,
}

impl fmt::Display for Side {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Request { "request" } else { "response" })
    }
}

#[derive(Debug)]
pub struct Payload {
    pub ty: TypeRef,
    pub is_stream: bool,
}
