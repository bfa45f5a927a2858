//! The conversions that two types tell by themselves: a cast, a pointer, a duration and a time.

use super::Converter;
use crate::drift::Shape;
use crate::edit::cure::types;
use crate::edit::cure::wire::Element;
use crate::edit::peers::{Container, DURATION_PACKAGE, TIMESTAMP_PACKAGE};
use crate::golang::typed::GoType;
use crate::golang::{Api, go_name, go_scalar};
use crate::kubernetes::Replacement;

const META_PACKAGE: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";
const PROTO_PACKAGE: &str = "google.golang.org/protobuf/proto";
const GOGO_PROTO_PACKAGE: &str = "github.com/gogo/protobuf/proto";

impl Converter<'_, '_, '_> {
    pub(super) fn encoded(&mut self, value: &str, ty: &GoType, shape: &Shape) -> Option<String> {
        match self.wire.element {
            _ if self.form.is_some() => None,
            _ if self.is_same(ty) => Some(value.to_owned()),
            Element::Scalar(scalar) if matches!(shape, Shape::Kubernetes(Replacement::String)) => {
                (go_scalar(scalar) == "string").then(|| format!("{value}.String()"))
            }
            Element::Scalar(scalar) => {
                self.can_cast(ty, shape).then(|| format!("{}({value})", go_scalar(scalar)))
            }
            Element::WellKnown(form) => {
                let plain: String = self.plain(value, ty, shape, form)?;
                Some(format!("{}({plain})", self.draft.qualified(package_of(form), "New")))
            }
            Element::Rest(form) => {
                let (plain, member) = (self.plain(value, ty, shape, form)?, member_of(form));
                Some(format!("&{}{{{member}: {plain}}}", self.draft.qualified(META_PACKAGE, member)))
            }
            Element::Enum | Element::Message | Element::Other => None,
        }
    }

    /// `value` as a `time.Duration` or a `time.Time`.
    fn plain(&mut self, value: &str, ty: &GoType, shape: &Shape, form: Replacement) -> Option<String> {
        let (name, member) = (ty.name()?, member_of(form));
        match shape {
            Shape::Kubernetes(own) if *own == form && *name.package == *META_PACKAGE => {
                Some(format!("{value}.{member}"))
            }
            _ if name.is("time", member) => Some(value.to_owned()),
            Shape::Duration if form == Replacement::Duration => {
                Some(format!("{}({value})", self.draft.qualified("time", member)))
            }
            _ => None,
        }
    }

    pub(super) fn decoded(&mut self, value: &str, ty: &GoType, shape: &Shape) -> Option<String> {
        let (form, plain) = match self.wire.element {
            _ if self.form.is_some() => return None,
            _ if self.is_same(ty) => return Some(value.to_owned()),
            Element::Scalar(_) if self.can_cast(ty, shape) => {
                return Some(format!("{}({value})", types::written(self.draft, ty)?));
            }
            Element::WellKnown(form) => (form, format!("{value}.As{}()", member_of(form))),
            Element::Rest(form) => (form, format!("{value}.{}", member_of(form))),
            Element::Scalar(_) | Element::Enum | Element::Message | Element::Other => return None,
        };
        let (name, member) = (ty.name()?, member_of(form));
        match shape {
            Shape::Kubernetes(own) if *own == form && *name.package == *META_PACKAGE => {
                Some(format!("{}{{{member}: {plain}}}", types::written(self.draft, ty)?))
            }
            _ if name.is("time", member) => Some(plain),
            Shape::Duration if form == Replacement::Duration => {
                Some(format!("{}({plain})", types::written(self.draft, ty)?))
            }
            _ => None,
        }
    }

    /// A value as the field holds it: `proto.Int32(value)` if that is a pointer.
    pub(super) fn boxed(&mut self, value: String) -> String {
        let function: String = match self.wire.go_scalar() {
            _ if !self.wire.go.is_pointer => return value,
            Some(scalar) => go_name(scalar),
            None => return format!("{value}.Enum()"),
        };
        // gogo's and golang/protobuf's packages of that name have the same functions.
        let imported = self.draft.package_called("proto").filter(|path| path.ends_with("protobuf/proto"));
        let package: &str = imported.as_deref().unwrap_or(if self.wire.api == Api::Gogo {
            GOGO_PROTO_PACKAGE
        } else {
            PROTO_PACKAGE
        });
        format!("{}({value})", self.draft.qualified(package, &function))
    }

    /// Whether `ty` is the scalar or the enum of the field.
    fn is_same(&self, ty: &GoType) -> bool {
        match (self.wire.element, self.program().unaliased(ty)) {
            (Element::Scalar(scalar), ty) => {
                types::unnamed(&ty).as_deref() == Some(go_scalar(scalar)) && !self.member.has_array()
            }
            (Element::Enum, GoType::Named(name, _)) => self.wire.go_names.contains(&name),
            _ => false,
        }
    }

    /// Whether the message's struct holds one value as a `ty`.
    pub(super) fn is_as_field(&self, ty: &GoType) -> bool {
        let GoType::Pointer(target) = ty else { return self.is_same(ty) && !self.wire.go.is_pointer };
        let is_message = self.wire.element.is_message()
            && self.program().name_of(target).is_some_and(|name| self.wire.go_names.contains(&name));
        is_message || (self.wire.go.is_pointer && self.is_same(target))
    }

    /// A cast to an array panics on too few bytes.
    fn can_cast(&self, ty: &GoType, shape: &Shape) -> bool {
        let is_many = self.wire.container == Container::None
            && matches!(self.member.shape, Shape::List(_) | Shape::Map(..));
        self.wire.go_scalar().is_some_and(|theirs| can_cast(shape, theirs))
            && !is_many
            && !self.member.has_array()
            && !types::is_named_array(self.program(), ty)
    }

    /// The Go type of the whole field.
    pub(super) fn wire_type(&mut self) -> Option<String> {
        let element: String = self.element_type()?;
        Some(match self.wire.container {
            Container::None if self.wire.go.is_pointer => format!("*{element}"),
            Container::None => element,
            Container::List => format!("[]{element}"),
            Container::Map(key) => format!("map[{key}]{element}"),
        })
    }

    pub(super) fn element_type(&mut self) -> Option<String> {
        let name: String = match self.wire.element {
            Element::Scalar(scalar) => go_scalar(scalar).to_owned(),
            Element::Rest(form) => self.draft.qualified(META_PACKAGE, member_of(form)),
            Element::WellKnown(_) | Element::Enum | Element::Message => {
                types::written_name(self.draft, self.wire.go_name(self.draft.body)?)?
            }
            Element::Other => return None,
        };
        Some(if self.wire.element.is_message() { format!("*{name}") } else { name })
    }
}

/// Whether a conversion such as `int32(x)` keeps what the value means. A duration's unit is not known.
pub(super) fn can_cast(shape: &Shape, wire: &str) -> bool {
    match shape {
        Shape::Bool => wire == "bool",
        Shape::Integer { .. } => wire.contains("int"),
        Shape::Float { .. } => wire.starts_with("float"),
        Shape::Text { .. } | Shape::Bytes => wire == "string" || wire == "[]byte",
        _ => false,
    }
}

fn package_of(form: Replacement) -> &'static str {
    if form == Replacement::Duration { DURATION_PACKAGE } else { TIMESTAMP_PACKAGE }
}

fn member_of(form: Replacement) -> &'static str {
    if form == Replacement::Duration { "Duration" } else { "Time" }
}
