//! What a Go type amounts to on the wire, and which proto types can hold it.
//! `docs/drift.md` has the same table for people.

use std::sync::Arc;

use anyhow::Result;

use crate::base::limits;
use crate::golang::typed::{Basic, GoType, Program, StructType, TypeName};
use crate::kubernetes::{Replacement, is_rest};
use crate::schema::{Field, Message, ProtoFile, Scalar, Schema, TypeKind, TypeRef, well_known};

#[derive(Clone, Debug)]
pub enum Shape {
    Bool,
    /// `bits` is `None` for `int` and `uint`.
    Integer {
        bits: Option<u8>,
        is_signed: bool,
        is_named: bool,
    },
    Float {
        bits: u8,
    },
    Text {
        is_named: bool,
    },
    Bytes,
    Duration,
    Time,
    /// A Kubernetes type, and what carries it.
    Kubernetes(Replacement),
    List(Box<Shape>),
    Map(Box<Shape>, Box<Shape>),
    /// Unnamed for `struct { … }`.
    Struct(Option<TypeName>, Arc<StructType>),
    /// A function, a channel or a complex number.
    Unsendable,
    Interface,
    Unknown,
}

/// Whether a proto type can hold a Go type.
pub enum Fit<'a> {
    Yes,
    /// All but the upper half of an `int` or a `uint`, which programs rarely use.
    Narrowed,
    /// Not as it is, but a function turns one into the other.
    Translated,
    No(Loss),
    Unknown,
    /// That depends on their fields, which are compared next.
    Nested(Option<TypeName>, Arc<StructType>, &'a ProtoFile, &'a Message),
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Loss {
    /// Large or precise numbers are cut.
    Digits,
    /// Go gets the number back, but other languages read it with the wrong sign.
    Sign,
    /// The types are of different kinds.
    Kind,
}

/// Looks up the types that a shape is made of.
#[derive(Clone, Copy)]
pub struct Shapes<'p> {
    pub program: &'p Program<'p>,
    /// Whether a type's module may be downloaded, or read from outside the checkout.
    pub may_fetch: bool,
}

impl Shapes<'_> {
    pub fn of(self, ty: &GoType) -> Result<Shape> {
        self.within(ty, None, &mut { limits::GO_TYPE_DEPTH })
    }

    /// `name` is the defined type whose declaration led here. `names_left` ends a recursive type.
    fn within(self, ty: &GoType, name: Option<&TypeName>, names_left: &mut usize) -> Result<Shape> {
        let mut inner = |ty: &GoType| self.within(ty, None, names_left);
        let is_named = name.is_some();
        Ok(match ty {
            GoType::Basic(Basic::Bool) => Shape::Bool,
            GoType::Basic(Basic::String) => Shape::Text { is_named },
            GoType::Basic(Basic::Integer { bits, is_signed }) => {
                Shape::Integer { bits: *bits, is_signed: *is_signed, is_named }
            }
            GoType::Basic(Basic::Float { bits }) => Shape::Float { bits: *bits },
            GoType::Pointer(target) => inner(target)?,
            GoType::List(element) => match inner(element)? {
                Shape::Integer { bits: Some(8), is_signed: false, is_named: false } => Shape::Bytes,
                element => Shape::List(Box::new(element)),
            },
            GoType::Map(key, value) => Shape::Map(Box::new(inner(key)?), Box::new(inner(value)?)),
            GoType::Struct(fields) => Shape::Struct(name.cloned(), Arc::clone(fields)),
            GoType::Function(_) | GoType::Channel(_) | GoType::Basic(Basic::Complex) => Shape::Unsendable,
            GoType::Interface(_) | GoType::Basic(Basic::Error) => Shape::Interface,
            GoType::Unknown | GoType::Parameter(_) | GoType::Tuple(_) => Shape::Unknown,
            GoType::Named(named, arguments) => {
                if let Some(shape) = Shape::well_known(named) {
                    return Ok(shape);
                }
                let Some(rest) = names_left.checked_sub(1) else { return Ok(Shape::Unknown) };
                *names_left = rest;
                if self.may_fetch && !self.program.generated.declares(named) {
                    self.program.require(named)?;
                }
                let Some((ty, is_alias)) = self.program.definition(named, arguments) else {
                    return Ok(Shape::Unknown);
                };
                self.within(&ty, name.or(Some(named).filter(|_| !is_alias)), names_left)?
            }
        })
    }
}

impl Shape {
    /// Types that are known by name, so that their packages are never read.
    fn well_known(TypeName { package, name }: &TypeName) -> Option<Self> {
        let in_machinery = package.strip_prefix("k8s.io/apimachinery/pkg/");
        let is_opaque = in_machinery.is_some()
            || package.starts_with("k8s.io/api/")
            || package.starts_with("google.golang.org/protobuf/");
        Some(match (in_machinery.unwrap_or(package), &**name) {
            ("time", "Duration") => Self::Duration,
            ("time", "Time") => Self::Time,
            ("encoding/json", "RawMessage") => Self::Bytes,
            ("apis/meta/v1", "Duration") => Self::Kubernetes(Replacement::Duration),
            ("apis/meta/v1", "Time" | "MicroTime") => Self::Kubernetes(Replacement::Timestamp),
            ("api/resource", "Quantity") | ("util/intstr", "IntOrString") => {
                Self::Kubernetes(Replacement::String)
            }
            _ if is_opaque => Self::Unknown,
            _ => return None,
        })
    }

    /// A number that is no enum, so that no choice among constants can stand for it.
    pub fn is_quantity(&self) -> bool {
        matches!(self, Self::Integer { is_named: false, .. } | Self::Float { .. } | Self::Duration)
    }

    pub fn fit<'a>(&self, field: &Field, schema: &'a Schema) -> Fit<'a> {
        match (self, &field.map_key) {
            (Self::Unknown | Self::Interface, _) => Fit::Unknown,
            (Self::Map(key, value), Some(proto_key)) => match key.fit_one(proto_key, schema) {
                Fit::No(loss) => Fit::No(loss),
                _ => value.fit_one(&field.ty, schema),
            },
            (Self::List(element), None) if field.is_repeated() => element.fit_one(&field.ty, schema),
            // A map whose key protobuf does not allow travels as a list of entries.
            (Self::Map(..), None) if field.is_repeated() && !field.ty.is_scalar() => Fit::Unknown,
            (_, None) if !field.is_repeated() => self.fit_one(&field.ty, schema),
            _ => Fit::No(Loss::Kind),
        }
    }

    fn fit_one<'a>(&self, ty: &TypeRef, schema: &'a Schema) -> Fit<'a> {
        // A REST type holds what its replacement does.
        let replacement = Replacement::of(ty).filter(|carrier| *carrier != Replacement::Bytes);
        let name = replacement.map_or(ty.name.as_str(), |carrier| carrier.type_name());
        let well_known = ty.name.within(well_known::PACKAGE);
        let wrapped = well_known.and_then(|name| Scalar::named(&name.strip_suffix("Value")?.to_lowercase()));
        let has_options =
            |fields: &StructType| fields.fields.iter().any(|field| field.is_exported() || field.is_embedded);
        match self {
            Self::Unsendable => return Fit::No(Loss::Kind),
            Self::Unknown | Self::Interface => return Fit::Unknown,
            Self::Struct(_, fields) if !has_options(fields) => return Fit::Unknown,
            _ if matches!(well_known, Some("Any" | "Value" | "Struct" | "ListValue")) => return Fit::Unknown,
            _ if matches!(name, well_known::DURATION | well_known::TIMESTAMP) => {
                return if self.proto_type() == Some(name) { Fit::Yes } else { Fit::No(Loss::Kind) };
            }
            _ => {}
        }
        if let Some(scalar) = Scalar::named(name).or(wrapped) {
            return self.fit_scalar(scalar);
        }
        match (self, schema.message_of(ty)) {
            (Self::Integer { is_named: true, .. } | Self::Text { is_named: true }, _)
                if ty.kind == TypeKind::Enum =>
            {
                Fit::Yes
            }
            _ if ty.kind == TypeKind::Enum => self.fit_scalar(Scalar::Int32),
            (Self::Struct(..), _) if is_rest(ty) => Fit::Unknown,
            (Self::Struct(name, fields), Some((file, message))) => {
                Fit::Nested(name.clone(), Arc::clone(fields), file, message)
            }
            // A message of one field is a wrapper, as around a list within a list.
            (_, Some((_, message))) => match message.fields.as_slice() {
                [only] if only.ty.is_scalar() => self.fit(only, schema),
                [_] => Fit::Unknown,
                _ => Fit::No(Loss::Kind),
            },
            (_, None) => Fit::Unknown,
        }
    }

    fn fit_scalar<'a>(&self, scalar: Scalar) -> Fit<'a> {
        match (self, integer(scalar)) {
            (Self::Integer { bits: None, .. }, Some((32, _))) => Fit::Narrowed,
            (Self::Integer { bits, is_signed, .. }, Some(wire)) => {
                fit_integer((bits.unwrap_or(64), *is_signed), wire)
            }
            (Self::Duration, Some(wire)) => fit_integer((64, true), wire),
            (Self::Float { .. }, Some(_)) => Fit::No(Loss::Digits),
            _ => match (self, scalar) {
                (Self::Float { .. }, Scalar::Double) => Fit::Yes,
                (Self::Float { bits: 64 }, Scalar::Float) => Fit::No(Loss::Digits),
                (Self::Text { .. } | Self::Struct(..) | Self::Kubernetes(_), Scalar::Bytes) => Fit::Yes,
                _ if self.scalar() == Some(scalar) => Fit::Yes,
                _ => Fit::No(Loss::Kind),
            },
        }
    }

    /// The scalar that is best for one value of this shape.
    pub fn scalar(&self) -> Option<Scalar> {
        Some(match *self {
            Self::Bool => Scalar::Bool,
            Self::Integer { bits: Some(..=32), is_signed: true, .. } => Scalar::Int32,
            Self::Integer { bits: Some(..=32), .. } => Scalar::Uint32,
            Self::Integer { is_signed: true, .. } => Scalar::Int64,
            Self::Integer { .. } => Scalar::Uint64,
            Self::Float { bits: 32 } => Scalar::Float,
            Self::Float { .. } => Scalar::Double,
            Self::Text { .. } | Self::Kubernetes(Replacement::String) => Scalar::String,
            Self::Bytes | Self::Kubernetes(Replacement::Bytes) => Scalar::Bytes,
            _ => return None,
        })
    }

    /// The name of the scalar or well-known type that is best for one value of this shape.
    pub fn proto_type(&self) -> Option<&'static str> {
        match self {
            Self::Duration => Some(well_known::DURATION),
            Self::Time => Some(well_known::TIMESTAMP),
            Self::Kubernetes(carrier) => Some(carrier.type_name()),
            _ => self.scalar().map(Scalar::name),
        }
    }
}

/// The bits of an integer type, and whether it is signed.
fn integer(scalar: Scalar) -> Option<(u8, bool)> {
    match scalar {
        Scalar::Int32 | Scalar::Sint32 | Scalar::Sfixed32 => Some((32, true)),
        Scalar::Int64 | Scalar::Sint64 | Scalar::Sfixed64 => Some((64, true)),
        Scalar::Uint32 | Scalar::Fixed32 => Some((32, false)),
        Scalar::Uint64 | Scalar::Fixed64 => Some((64, false)),
        _ => None,
    }
}

fn fit_integer<'a>((bits, is_signed): (u8, bool), (wire_bits, is_wire_signed): (u8, bool)) -> Fit<'a> {
    if bits > wire_bits {
        Fit::No(Loss::Digits)
    } else if is_signed == is_wire_signed || (is_wire_signed && bits < wire_bits) {
        Fit::Yes
    } else {
        Fit::No(Loss::Sign)
    }
}
