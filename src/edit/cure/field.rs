//! The message's side of a cure: the field to add for an option, and a field as Go code sees it.

use std::collections::HashSet;

use crate::base::allow::MARKER;
use crate::base::fix::NewField;
use crate::base::names::folded;
use crate::drift::{Comparison, GoOption, Shape};
use crate::edit::peers::{Container, has_presence};
use crate::golang::typed::GoType;
use crate::golang::{go_name, go_scalar};
use crate::kubernetes::{self, Generator, Replacement};
use crate::schema::{Field, FreeNames, Scalar, Scopes, Syntax, well_known};

/// Methods of every generated message. The plugin puts a `_` after a field of such a name.
const TAKEN_GO_NAMES: [&str; 6] = ["Descriptor", "Marshal", "ProtoMessage", "Reset", "String", "Unmarshal"];

/// A field that exists, or is about to.
pub struct Wire {
    pub name: String,
    pub(super) element: Element,
    pub(super) container: Container,
    /// Whether the message's struct holds a pointer to the scalar.
    pub(super) is_pointer: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Element {
    Scalar(Scalar),
    /// `google.protobuf.Duration` or `Timestamp`.
    WellKnown(Replacement),
    /// Kubernetes' `Duration` or `Time`.
    Rest(Replacement),
    Other,
}

impl Element {
    fn named(name: &str) -> Self {
        match name.trim_start_matches('.') {
            well_known::DURATION => Self::WellKnown(Replacement::Duration),
            well_known::TIMESTAMP => Self::WellKnown(Replacement::Timestamp),
            "k8s.io.apimachinery.pkg.apis.meta.v1.Duration" => Self::Rest(Replacement::Duration),
            "k8s.io.apimachinery.pkg.apis.meta.v1.Time" => Self::Rest(Replacement::Timestamp),
            other => Scalar::named(other).map_or(Self::Other, Self::Scalar),
        }
    }

    fn can_be_pointer(self) -> bool {
        matches!(self, Self::Scalar(scalar) if scalar != Scalar::Bytes)
    }
}

impl Wire {
    pub fn of(comparison: &Comparison<'_>, field: &Field) -> Self {
        let is_plain = field.oneof.is_none()
            && !field.options.0.iter().any(|setting| setting.name.starts_with("(gogoproto."));
        let element = if is_plain { Element::named(field.ty.name.as_str()) } else { Element::Other };
        let container = Container::of(field);
        let is_pointer = element.can_be_pointer()
            && container == Container::None
            && has_presence(comparison.file, Some(field));
        Self { name: field.name().to_owned(), element, container, is_pointer }
    }

    pub(super) fn go_name(&self) -> String {
        let name: String = go_name(&self.name);
        if TAKEN_GO_NAMES.contains(&name.as_str()) { name + "_" } else { name }
    }
}

/// The type of a field that can hold an option.
struct FieldType {
    label: &'static str,
    key: Option<Scalar>,
    element: String,
}

impl FieldType {
    fn of(comparison: &Comparison<'_>, option: &GoOption<'_>) -> Option<Self> {
        let Comparison { file, message, .. } = comparison;
        let single = |shape: &Shape| match shape {
            Shape::Struct(Some(name), _) => {
                let mut scopes = [&message.name, &file.package].into_iter();
                scopes
                    .any(|scope| file.message(scope.join(&name.name).as_str()).is_some())
                    .then(|| name.name.to_string())
            }
            shape => shape.proto_type().map(|name| file.spelling(name)),
        };
        Some(match &option.shape {
            Shape::List(element) => Self { label: "repeated ", key: None, element: single(element)? },
            Shape::Map(key, value) => {
                let is_allowed = matches!(**key, Shape::Integer { .. } | Shape::Text { .. } | Shape::Bool);
                Self { label: "", key: Some(key.scalar().filter(|_| is_allowed)?), element: single(value)? }
            }
            shape => {
                let element: String = single(shape)?;
                let is_nullable =
                    matches!(option.go.ty, GoType::Pointer(_)) && Scalar::named(&element).is_some();
                let is_optional =
                    file.syntax == Syntax::Proto2 || (file.syntax == Syntax::Proto3 && is_nullable);
                Self { label: if is_optional { "optional " } else { "" }, key: None, element }
            }
        })
    }

    fn written(&self) -> String {
        match self.key {
            Some(key) => format!("map<{key}, {}>", self.element),
            None => format!("{}{}", self.label, self.element),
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
    generator: Generator,
}

impl<'c> Planner<'c> {
    pub fn new(comparison: &'c Comparison<'c>) -> Self {
        let Comparison { file, message, .. } = comparison;
        let (mut names, generator) = (Scopes::of(file).free_names(message), Generator::of(file));
        // The peers that the same run may add take their names first.
        kubernetes::planned_peers(file, message, generator, &mut names);
        let option_names = comparison.options.iter().map(|option| folded(&option.go.name)).collect();
        Self { comparison, names, option_names, generator }
    }

    /// The field that would carry `option`, unless its type needs a person or its name is taken.
    pub fn new_field(&mut self, option: &GoOption<'_>) -> Option<(NewField, Wire)> {
        let ty = FieldType::of(self.comparison, option)?;
        let own: &str = &option.go.name;
        // As a peer is named, unless another option has that name.
        let stem: Option<&str> = own.strip_suffix("Time").filter(|_| matches!(option.shape, Shape::Duration));
        let is_free = |name: &String| !self.option_names.contains(&folded(name));
        let renamed: Option<String> = stem.map(|stem| format!("{stem}Duration")).filter(is_free);
        let name: String =
            renamed.iter().map(String::as_str).chain([own]).find_map(|name| self.names.take(name))?;

        let (element, container) = match Element::named(&ty.element) {
            // gogo may give these types of its own.
            Element::WellKnown(_) if self.generator != Generator::Standard => {
                (Element::Other, ty.container())
            }
            element => (element, ty.container()),
        };
        let has_presence = ty.label == "optional " || has_presence(self.comparison.file, None);
        let is_pointer = element.can_be_pointer() && container == Container::None && has_presence;
        let field = NewField {
            shape: ty.written(),
            name: name.clone(),
            comment: option.doc.iter().filter(|line| !line.starts_with(MARKER)).cloned().collect(),
            import: well_known::file_of(ty.element.trim_start_matches('.')),
            ..NewField::default()
        };
        Some((field, Wire { name, element, container, is_pointer }))
    }
}
