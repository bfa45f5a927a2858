//! The message's side of a cure: the field to add for an option, and a field as Go code sees it.

use std::collections::HashSet;

use crate::base::allow::MARKER;
use crate::base::fix::NewField;
use crate::base::names::folded;
use crate::drift::{Comparison, GoOption, Shape};
use crate::edit::peers::Container;
use crate::golang::typed::{GoType, Program};
use crate::golang::{Api, GoCode, GoField, GoFields, go_scalar, has_presence};
use crate::kubernetes::{self, Generator, Replacement, is_rest};
use crate::schema::{Field, FreeNames, FullName, Scalar, Scopes, Syntax, TypeKind, well_known};

/// A field that exists, or is about to.
#[derive(Clone)]
pub struct Wire {
    pub name: String,
    pub(super) go: GoField,
    pub(super) api: Api,
    pub(super) element: Element,
    /// The full name of its type.
    pub(super) type_name: FullName,
    pub(super) container: Container,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Element {
    Scalar(Scalar),
    /// `google.protobuf.Duration` or `Timestamp`.
    WellKnown(Replacement),
    /// Kubernetes' `Duration` or `Time`.
    Rest(Replacement),
    /// These two cross by way of the project's own functions.
    Enum,
    Message,
    Other,
}

impl Element {
    fn of(name: &FullName, kind: TypeKind, api: Api) -> Self {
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
}

impl Wire {
    pub fn of(comparison: &Comparison<'_>, program: &Program<'_>, field: &Field) -> Option<Self> {
        let Comparison { file, message, .. } = comparison;
        let fields: GoFields = program.generated.code(file).fields(file, message);
        let is_plain = field.oneof.is_none()
            && !field.options.0.iter().any(|setting| setting.name.starts_with("(gogoproto."));
        Some(Self {
            name: field.name().to_owned(),
            go: fields.get(field)?.clone(),
            api: fields.api,
            element: if is_plain {
                Element::of(&field.ty.name, field.ty.kind, fields.api)
            } else {
                Element::Other
            },
            type_name: field.ty.name.clone(),
            container: Container::of(field),
        })
    }
}

/// The type of a field that can hold an option.
struct FieldType {
    label: &'static str,
    key: Option<Scalar>,
    element: ElementType,
}

struct ElementType {
    written: String,
    name: FullName,
    kind: TypeKind,
}

impl ElementType {
    /// For one value of `option`, which has this `shape`.
    fn of(comparison: &Comparison<'_>, option: &GoOption<'_>, shape: &Shape) -> Option<Self> {
        Self::like_sibling(comparison, option).or_else(|| Self::namesake(comparison, option, shape)).or_else(
            || {
                let name: &str = shape.proto_type()?;
                let kind: TypeKind = Scalar::named(name).map_or(TypeKind::Message, TypeKind::Scalar);
                Some(Self { written: comparison.file.spelling(name), name: FullName::new(name), kind })
            },
        )
    }

    /// The enum or the message that already carries another option of the same Go type.
    fn like_sibling(comparison: &Comparison<'_>, option: &GoOption<'_>) -> Option<Self> {
        let own = option.go.ty.core_name()?;
        let siblings = comparison.options.iter().filter(|other| other.go.ty.core_name() == Some(own));
        let ty = siblings.filter_map(|other| Some(&other.field?.ty)).find(|ty| {
            matches!(ty.kind, TypeKind::Enum | TypeKind::Message)
                && !is_rest(ty)
                && ty.name.within(well_known::PACKAGE).is_none()
        })?;
        Some(Self { written: ty.written.clone(), name: ty.name.clone(), kind: ty.kind })
    }

    /// The message or the enum, in this file, that has the name of the Go type.
    fn namesake(comparison: &Comparison<'_>, option: &GoOption<'_>, shape: &Shape) -> Option<Self> {
        let Comparison { file, message, .. } = comparison;
        let written: &str = &option.go.ty.core_name()?.name;
        [&message.name, &file.package].into_iter().map(|scope| scope.join(written)).find_map(|name| {
            let kind: TypeKind = match shape {
                Shape::Struct(..) => file.message(name.as_str()).map(|_| TypeKind::Message)?,
                Shape::Integer { .. } | Shape::Text { .. } => {
                    file.enumeration(name.as_str()).map(|_| TypeKind::Enum)?
                }
                _ => return None,
            };
            Some(Self { written: written.to_owned(), name, kind })
        })
    }

    /// Whether protoc-gen-go holds it by a pointer if it can be unset.
    fn can_be_pointer(&self) -> bool {
        self.kind == TypeKind::Enum
            || matches!(self.kind, TypeKind::Scalar(scalar) if scalar != Scalar::Bytes)
    }
}

impl FieldType {
    fn of(comparison: &Comparison<'_>, option: &GoOption<'_>) -> Option<Self> {
        let (single, syntax) =
            (|shape: &Shape| ElementType::of(comparison, option, shape), comparison.file.syntax);
        Some(match &option.shape {
            Shape::List(element) => Self { label: "repeated ", key: None, element: single(element)? },
            Shape::Map(key, value) => {
                let is_allowed = matches!(**key, Shape::Integer { .. } | Shape::Text { .. } | Shape::Bool);
                Self { label: "", key: Some(key.scalar().filter(|_| is_allowed)?), element: single(value)? }
            }
            shape => {
                let element: ElementType = single(shape)?;
                let is_nullable =
                    matches!(option.go.ty, GoType::Pointer(_)) && element.kind != TypeKind::Message;
                let is_optional = syntax == Syntax::Proto2 || (syntax == Syntax::Proto3 && is_nullable);
                Self { label: if is_optional { "optional " } else { "" }, key: None, element }
            }
        })
    }

    fn written(&self) -> String {
        match self.key {
            Some(key) => format!("map<{key}, {}>", self.element.written),
            None => format!("{}{}", self.label, self.element.written),
        }
    }

    fn container(&self) -> Container {
        match self.key {
            Some(key) => Container::Map(go_scalar(key)),
            None if self.label == "repeated " => Container::List,
            None => Container::None,
        }
    }
}

/// The label and the type of a field that can hold `option`.
pub fn field_shape(comparison: &Comparison<'_>, option: &GoOption<'_>) -> Option<String> {
    FieldType::of(comparison, option).map(|ty| ty.written())
}

/// Names the new fields of one message, so that no two clash.
pub struct Planner<'c> {
    comparison: &'c Comparison<'c>,
    names: FreeNames,
    option_names: HashSet<String>,
    code: &'c GoCode,
    fields: GoFields,
}

impl<'c> Planner<'c> {
    pub fn new(comparison: &'c Comparison<'c>, program: &'c Program<'_>) -> Self {
        let Comparison { file, message, .. } = comparison;
        let (mut names, code) = (Scopes::of(file).free_names(message), program.generated.code(file));
        // The peers that the same run may add take their names first.
        if message.fields.iter().any(|field| is_rest(&field.ty)) {
            kubernetes::planned_peers(file, message, Generator::of(file), &mut names);
        }
        let option_names = comparison.options.iter().map(|option| folded(&option.go.name)).collect();
        Self { comparison, names, option_names, code, fields: code.fields(file, message) }
    }

    /// The field that `option` had when the code was generated, and that has had another name since.
    pub fn renamed_field(&self, option: &GoOption<'_>) -> Option<&'c Field> {
        let Comparison { file, message, .. } = self.comparison;
        let number: i32 = self.code.number_of(file, message, &option.go.name)?;
        message.fields.iter().find(|field| field.number == number)
    }

    /// The field that would carry `option`, unless its type needs a person or its name is taken.
    pub fn new_field(&mut self, option: &GoOption<'_>) -> Option<(NewField, Wire)> {
        let (ty, api) = (FieldType::of(self.comparison, option)?, self.fields.api);
        // protoc refuses to run gogo on a proto3 file that has an `optional` field.
        if api == Api::Gogo && self.comparison.file.syntax == Syntax::Proto3 && ty.label == "optional " {
            return None;
        }
        let own: &str = &option.go.name;
        // As a peer is named, unless another option has that name.
        let stem: Option<&str> = own.strip_suffix("Time").filter(|_| matches!(option.shape, Shape::Duration));
        let is_free = |name: &String| !self.option_names.contains(&folded(name));
        let renamed: Option<String> = stem.map(|stem| format!("{stem}Duration")).filter(is_free);
        let name: String =
            renamed.iter().map(String::as_str).chain([own]).find_map(|name| self.names.take(name))?;

        let (container, is_message) = (ty.container(), ty.element.kind == TypeKind::Message);
        let is_optional = container == Container::None
            && (ty.label == "optional " || has_presence(self.comparison.file, None));
        let has_presence = is_optional || (is_message && container == Container::None);
        let go: GoField = self.fields.add(&name, has_presence, is_optional && ty.element.can_be_pointer())?;
        let field = NewField {
            shape: ty.written(),
            name: name.clone(),
            comment: option.doc.iter().filter(|line| !line.starts_with(MARKER)).cloned().collect(),
            import: well_known::file_of(ty.element.name.as_str()),
            ..NewField::default()
        };
        let element = Element::of(&ty.element.name, ty.element.kind, api);
        Some((field, Wire { name, go, api, element, type_name: ty.element.name, container }))
    }
}
