//! A message's field as Go code sees it.

use super::form::Level;
use super::types::{self, StructMember};
use crate::drift::Comparison;
use crate::edit::go::Body;
use crate::edit::peers::{Container, DURATION_PACKAGE, TIMESTAMP_PACKAGE};
use crate::golang::typed::{GoType, Program, StructField, TypeName};
use crate::golang::{Api, GoField, GoFields, go_scalar};
use crate::kubernetes::Replacement;
use crate::schema::{Field, FullName, Scalar, TypeKind, well_known};

/// gogo's options that give a field another Go type.
const RETYPING: [&str; 9] = [
    "castkey",
    "casttype",
    "castvalue",
    "customtype",
    "embed",
    "nullable",
    "stdduration",
    "stdtime",
    "wktpointer",
];

/// A field that exists, or is about to.
#[derive(Clone)]
pub struct Wire {
    pub name: String,
    pub(super) go: GoField,
    pub(super) api: Api,
    pub(super) element: Element,
    /// The full name of its type.
    pub(super) type_name: FullName,
    /// The Go types that an enum or a message may have.
    pub(super) go_names: Vec<TypeName>,
    pub(super) container: Container,
    /// It is in a oneof.
    pub(super) is_case: bool,
    /// Its settings of [`RETYPING`].
    pub(super) retyping: Vec<String>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Element {
    Scalar(Scalar),
    /// `google.protobuf.Duration` or `Timestamp`.
    WellKnown(Replacement),
    /// Kubernetes' `Duration` or `Time`.
    Rest(Replacement),
    Enum,
    Message,
    /// Its Go type is not known.
    Other,
}

impl Element {
    pub fn of(name: &FullName, kind: TypeKind, api: Api) -> Self {
        match (name.as_str(), kind) {
            // gogo may give these types of its own.
            (well_known::DURATION | well_known::TIMESTAMP, _) if api == Api::Gogo => Self::Other,
            (well_known::DURATION, _) => Self::WellKnown(Replacement::Duration),
            (well_known::TIMESTAMP, _) => Self::WellKnown(Replacement::Timestamp),
            ("k8s.io.apimachinery.pkg.apis.meta.v1.Duration", _) => Self::Rest(Replacement::Duration),
            ("k8s.io.apimachinery.pkg.apis.meta.v1.Time", _) => Self::Rest(Replacement::Timestamp),
            (_, TypeKind::Scalar(scalar)) => Self::Scalar(scalar),
            (_, TypeKind::Enum) => Self::Enum,
            (_, TypeKind::Message) => Self::Message,
            (_, TypeKind::Unknown) => Self::Other,
        }
    }

    /// The Go type of a duration or a timestamp, which is known without its module.
    pub fn library_type(self) -> Option<TypeName> {
        match self {
            Self::WellKnown(Replacement::Duration) => Some(TypeName::new(DURATION_PACKAGE, "Duration")),
            Self::WellKnown(_) => Some(TypeName::new(TIMESTAMP_PACKAGE, "Timestamp")),
            _ => None,
        }
    }

    /// Whether one value is a pointer to a message.
    pub fn is_message(self) -> bool {
        matches!(self, Self::WellKnown(_) | Self::Rest(_) | Self::Message)
    }
}

impl Wire {
    pub fn of(comparison: &Comparison<'_>, program: &Program<'_>, field: &Field) -> Option<Self> {
        Self::among(&fields_of(comparison, program), program, field)
    }

    /// One for each struct field.
    pub fn of_go_fields(comparison: &Comparison<'_>, program: &Program<'_>) -> Vec<Option<Self>> {
        let fields: GoFields = fields_of(comparison, program);
        comparison.go_fields.iter().map(|go_field| Self::among(&fields, program, go_field.field?)).collect()
    }

    pub(super) fn among(fields: &GoFields, program: &Program<'_>, field: &Field) -> Option<Self> {
        let setting =
            |name: &str| Some(format!("{name}={}", field.options.plain(&format!("(gogoproto.{name})"))?));
        let retyping: Vec<String> = RETYPING.into_iter().filter_map(setting).collect();
        let element: Element = if retyping.is_empty() {
            Element::of(&field.ty.name, field.ty.kind, fields.api)
        } else {
            Element::Other
        };
        let generated = || program.generated.go_names(field.ty.name.as_str()).to_vec();
        Some(Self {
            name: field.name().to_owned(),
            go: fields.get(field)?.clone(),
            api: fields.api,
            element,
            type_name: field.ty.name.clone(),
            go_names: element.library_type().map_or_else(generated, |name| vec![name]),
            container: Container::of(field),
            is_case: field.oneof.is_some(),
            retyping,
        })
    }

    /// Whether one value of each has the same Go type.
    pub(super) fn has_type_of(&self, other: &Self) -> bool {
        let is_same_scalar = self.go_scalar().is_some() && self.go_scalar() == other.go_scalar();
        (is_same_scalar || self.type_name == other.type_name)
            && self.retyping == other.retyping
            && self.is_case == other.is_case
    }

    pub(super) fn go_scalar(&self) -> Option<&'static str> {
        if let Element::Scalar(scalar) = self.element { Some(go_scalar(scalar)) } else { None }
    }

    pub(super) fn is_bytes(&self) -> bool {
        self.element == Element::Scalar(Scalar::Bytes)
    }

    /// The Go type of a map's keys.
    pub(super) fn key(&self) -> Option<&'static str> {
        if let Container::Map(key) = self.container { Some(key) } else { None }
    }

    /// The Go type of its enum or message, where `body` is.
    pub(super) fn go_name(&self, body: &Body<'_>) -> Option<&TypeName> {
        let is_at_hand = |name: &&TypeName| {
            name.package == body.home.package || body.file.imports.iter().any(|it| *it.path == *name.package)
        };
        self.go_names.iter().find(is_at_hand).or(self.go_names.first())
    }

    /// That of a form which converts all of `member`.
    pub(super) fn level(&self, program: &Program<'_>, member: &StructField) -> Option<Level> {
        let mut level: Level = Level::of(program, &member.ty, self.container)?;
        if types::spells_array(member.written_type()) {
            level.go += member.written_type();
        }
        Some(level)
    }

    /// Those of the forms that can convert `member`: all of it, an element, or what either points to.
    pub(super) fn levels(&self, program: &Program<'_>, member: StructMember<'_>) -> Vec<Level> {
        let one: Option<GoType> = match self.container {
            _ if member.has_array() => None,
            Container::None => Some(member.go.ty.clone()),
            _ => types::element_of(program, &member.go.ty),
        };
        let parts = one.iter().flat_map(|one| [one, one.pointee()]);
        let parts = parts.filter_map(|ty| Level::of(program, ty, Container::None));
        self.level(program, member.go).into_iter().chain(parts).collect()
    }
}

fn fields_of(Comparison { file, message, .. }: &Comparison<'_>, program: &Program<'_>) -> GoFields {
    program.generated.code(file).fields(file, message)
}
