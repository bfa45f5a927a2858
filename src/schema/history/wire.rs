//! Messages and fields as the encoding sees them: a map is a list of entries, and features are resolved.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::base::finding::Finding;
use crate::base::source::{Location, Span};
use crate::schema::validation::Rules;
use crate::schema::{
    Enum, EnumValue, Field, FullName, Label, Message, NamedFile, ProtoFile, Reserved, Scalar, Schema, Syntax,
    TypeKind, well_known,
};

pub struct WireMessage<'a> {
    pub file: &'a ProtoFile,
    pub name: Cow<'a, FullName>,
    pub name_span: &'a Span,
    /// `None` for a map's entry.
    pub declared: Option<&'a Message>,
    /// In the order of their numbers.
    pub fields: Vec<WireField<'a>>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Cardinality {
    Optional,
    Required,
    Repeated,
    Map,
}

impl Cardinality {
    pub fn name(self) -> &'static str {
        match self {
            Self::Optional => "optional",
            Self::Required => "required",
            Self::Repeated => "repeated",
            Self::Map => "map",
        }
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Role {
    Member,
    Extension,
    MapKey,
    MapValue,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Scalar(Scalar),
    Enum,
    Message,
    Group,
}

#[derive(Clone)]
pub struct WireField<'a> {
    pub file: &'a ProtoFile,
    /// For the key and the value of an entry, the map field.
    pub declared: &'a Field,
    pub role: Role,
    pub number: i32,
    pub cardinality: Cardinality,
    pub kind: Kind,
    pub type_name: Cow<'a, FullName>,
    pub enumeration: Option<&'a Enum>,
    /// The same, or for a map that of its values.
    pub element_enum: Option<&'a Enum>,
    pub oneof: Option<&'a str>,
}

impl<'a> WireMessage<'a> {
    pub fn all_in(schema: &'a Schema, files: &[NamedFile<'a>]) -> Vec<Self> {
        let messages = files.par_iter().flat_map_iter(|&NamedFile { file, .. }| {
            file.messages.iter().map(move |message| (file, message))
        });
        messages
            .flat_map_iter(|(file, message)| {
                let member = |field: &'a Field| WireField::member(schema, file, message, field);
                let mut fields: Vec<WireField<'a>> = message.fields.iter().map(member).collect();
                fields.sort_by_key(|field| field.number);
                let entries =
                    message.fields.iter().filter(|field| field.map_key.is_some()).map(move |field| Self {
                        file,
                        name: Cow::Owned(field.entry_name()),
                        name_span: &field.name_span,
                        declared: None,
                        fields: [Role::MapKey, Role::MapValue]
                            .map(|role| WireField::new(schema, file, field, role))
                            .into(),
                    });
                entries.chain([Self {
                    file,
                    name: Cow::Borrowed(&message.name),
                    name_span: &message.name_span,
                    declared: Some(message),
                    fields,
                }])
            })
            .collect()
    }

    pub fn field(&self, number: i32) -> Option<&WireField<'a>> {
        self.fields.get(self.fields.binary_search_by_key(&number, |field| field.number).ok()?)
    }

    pub fn reserved(&self) -> Option<&'a Reserved> {
        self.declared.map(|message| &message.reserved)
    }

    pub fn location(&self) -> Location {
        self.file.at(self.name_span)
    }

    /// `change` continues a sentence that starts with the message.
    pub fn finding(&self, change: &str) -> Finding {
        Finding::new(&*self.name, self.location(), format!("`{}` {change}", self.name.last()))
    }

    pub fn allows_json(&self) -> bool {
        self.file.allows_json(&self.name, self.declared.map(|message| &message.options))
    }
}

impl<'a> WireField<'a> {
    /// Each with what identifies it: the extended message and the number.
    pub fn extensions_in(schema: &'a Schema, files: &[NamedFile<'a>]) -> Vec<(String, Self)> {
        let extends = files
            .iter()
            .flat_map(|&NamedFile { file, .. }| file.extends.iter().map(move |extend| (file, extend)));
        let keyed = extends.flat_map(|(file, extend)| {
            extend.fields.iter().map(move |field| {
                (
                    format!("{} {}", extend.extendee.name, field.number),
                    Self::new(schema, file, field, Role::Extension),
                )
            })
        });
        keyed.collect()
    }

    pub fn member(schema: &'a Schema, file: &'a ProtoFile, owner: &'a Message, field: &'a Field) -> Self {
        let oneof = owner.oneof_of(field).map(|oneof| oneof.name.as_str());
        Self { oneof, ..Self::new(schema, file, field, Role::Member) }
    }

    fn new(schema: &'a Schema, file: &'a ProtoFile, declared: &'a Field, role: Role) -> Self {
        let encoding = file.feature(&declared.options, "features.message_encoding");
        let is_group = declared.is_group || (encoding == Some("DELIMITED") && declared.map_key.is_none());
        let kind = match declared.ty.kind {
            TypeKind::Scalar(scalar) => Kind::Scalar(scalar),
            TypeKind::Enum => Kind::Enum,
            TypeKind::Unknown if well_known::is_enum(declared.ty.name.as_str()) => Kind::Enum,
            TypeKind::Message | TypeKind::Unknown if is_group => Kind::Group,
            TypeKind::Message | TypeKind::Unknown => Kind::Message,
        };
        let cardinality = match declared.label {
            _ if declared.is_required() => Cardinality::Required,
            Label::Repeated => Cardinality::Repeated,
            _ => Cardinality::Optional,
        };
        let (number, type_name, enumeration) =
            (declared.number, Cow::Borrowed(&declared.ty.name), schema.enum_of(&declared.ty));
        let field = Self {
            file,
            declared,
            role,
            number,
            cardinality,
            kind,
            type_name,
            enumeration,
            element_enum: enumeration,
            oneof: None,
        };
        match (role, &declared.map_key) {
            (_, None) => field,
            (Role::MapKey, Some(key)) => Self {
                number: 1,
                kind: key.scalar().map_or(Kind::Message, Kind::Scalar),
                type_name: Cow::Borrowed(&key.name),
                enumeration: None,
                ..field
            },
            (Role::MapValue, _) => Self { number: 2, ..field },
            _ => Self {
                cardinality: Cardinality::Map,
                kind: Kind::Message,
                type_name: Cow::Owned(declared.entry_name()),
                enumeration: None,
                ..field
            },
        }
    }

    /// What JSON and the text format call it.
    pub fn name(&self) -> &'a str {
        match self.role {
            Role::Member => self.declared.name(),
            Role::Extension => self.declared.full_name.as_str(),
            Role::MapKey => "key",
            Role::MapValue => "value",
        }
    }

    pub fn is_in_map(&self) -> bool {
        matches!(self.role, Role::MapKey | Role::MapValue)
    }

    pub fn feature(&self, name: &str) -> Option<&'a str> {
        self.file.feature(&self.declared.options, name)
    }

    /// Whether a singular field that is not set can be told from one that is set to its default.
    pub fn has_presence(&self) -> bool {
        let is_explicit = match self.file.syntax {
            Syntax::Proto2 => true,
            Syntax::Proto3 => self.declared.label == Label::Optional,
            Syntax::Editions(_) => self.feature("features.field_presence") != Some("IMPLICIT"),
        };
        let is_message = matches!(self.kind, Kind::Message | Kind::Group);
        is_explicit || is_message || self.oneof.is_some() || self.role == Role::Extension
    }

    /// A list or a map is only ever empty.
    pub fn can_be_unset(&self) -> bool {
        matches!(self.cardinality, Cardinality::Optional | Cardinality::Required) && self.has_presence()
    }

    pub fn validation(&self, owner: &WireMessage<'_>) -> Rules {
        let mut rules: Rules = Rules::of_field(self.file, owner.declared, self.declared, self.can_be_unset());
        if let Some(declared) = self.element_enum {
            rules.define(declared);
        }
        rules
    }

    /// Whether a reader refuses a string that is not UTF-8.
    pub fn verifies_utf8(&self) -> bool {
        self.file.syntax != Syntax::Proto2 && self.feature("features.utf8_validation") != Some("NONE")
    }

    pub fn change_of_type(&self, old: &Self) -> Finding {
        let change = format!("changed from {} to {}", old.type_text(), self.type_text());
        self.finding(&self.declared.ty.span, &change)
    }

    pub fn change_of_cardinality(&self, old: &Self) -> Finding {
        let change = format!("changed from {} to {}", old.cardinality.name(), self.cardinality.name());
        self.finding(&self.declared.ty.span, &change)
    }

    fn type_text(&self) -> String {
        format!("{}`{}`", if self.kind == Kind::Group { "the group " } else { "" }, self.type_name)
    }

    /// Whether the type is the same as that of `old`, or an enum that moved and kept its values.
    pub fn keeps_named_type_of(&self, old: &Self) -> bool {
        match (old.enumeration, self.enumeration) {
            _ if old.type_name == self.type_name => true,
            (Some(before), Some(after)) => {
                let is_kept = |value: &EnumValue| {
                    after.values.iter().any(|kept| (&kept.name, kept.number) == (&value.name, value.number))
                };
                before.name.last() == after.name.last() && before.values.iter().all(is_kept)
            }
            _ => false,
        }
    }

    pub fn json_name(&self) -> String {
        if self.role == Role::Member { self.declared.json_name() } else { self.name().to_owned() }
    }

    /// `change` continues a sentence that starts with the field.
    pub fn finding(&self, span: &Span, change: &str) -> Finding {
        let part = if self.is_in_map() { format!("the {} of ", self.name()) } else { String::new() };
        let message = format!("{part}field {} `{}` {change}", self.declared.number, self.declared.name());
        Finding::new(&self.declared.full_name, self.file.at(span), message)
            .anchor(self.file.at(&self.declared.statement))
    }
}
