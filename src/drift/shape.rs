//! What a Go type amounts to on the wire, and which proto types can hold it.
//! `docs/drift.md` has the same table for people.

use std::sync::Arc;

use anyhow::Result;

use crate::base::limits;
use crate::golang::{GoType, Packages, StructField, TypeName};
use crate::kubernetes::{Replacement, is_rest};
use crate::schema::{Field, Message, ProtoFile, Schema, TypeKind, TypeRef, well_known};

#[derive(Clone, Debug)]
pub enum Shape {
    Bool,
    Integer {
        bits: u8,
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
    Struct(Option<TypeName>, Arc<[StructField]>),
    /// A function, a channel or a complex number.
    Unsendable,
    Unknown,
}

/// Whether a proto type can hold a Go type.
pub enum Fit<'a> {
    Yes,
    No,
    Unknown,
    /// That depends on their fields, which are compared next.
    Nested(Option<TypeName>, Arc<[StructField]>, &'a ProtoFile, &'a Message),
}

impl Shape {
    pub fn of(ty: &GoType, packages: &Packages<'_>) -> Result<Self> {
        Self::within(ty, None, packages, &mut { limits::GO_TYPE_DEPTH })
    }

    /// `name` is the defined type whose declaration led here. `names_left` ends a recursive type.
    fn within(
        ty: &GoType,
        name: Option<&TypeName>,
        packages: &Packages<'_>,
        names_left: &mut usize,
    ) -> Result<Self> {
        let mut inner = |ty: &GoType| Self::within(ty, None, packages, names_left);
        Ok(match ty {
            GoType::Basic(basic) => Self::basic(basic, name.is_some()),
            GoType::Pointer(target) => inner(target)?,
            GoType::List(element) => match inner(element)? {
                Self::Integer { bits: 8, is_signed: false, is_named: false } => Self::Bytes,
                element => Self::List(Box::new(element)),
            },
            GoType::Map(key, value) => Self::Map(Box::new(inner(key)?), Box::new(inner(value)?)),
            GoType::Struct(fields) => Self::Struct(name.cloned(), Arc::clone(fields)),
            GoType::Behaviour => Self::Unsendable,
            GoType::Any => Self::Unknown,
            GoType::Named(named, arguments) => {
                if let Some(shape) = Self::well_known(named) {
                    return Ok(shape);
                }
                let Some(rest) = names_left.checked_sub(1) else { return Ok(Self::Unknown) };
                *names_left = rest;
                let Some(declaration) = packages.declaration(named, arguments)? else {
                    return Ok(Self::Unknown);
                };
                Self::within(
                    &declaration.ty,
                    name.or(Some(named).filter(|_| !declaration.is_alias)),
                    packages,
                    names_left,
                )?
            }
        })
    }

    fn basic(name: &str, is_named: bool) -> Self {
        let bits = |digits: &str| digits.parse().unwrap_or(64);
        match (name, name.split_once("int"), name.strip_prefix("float")) {
            ("bool", ..) => Self::Bool,
            ("string", ..) => Self::Text { is_named },
            ("byte", ..) => Self::basic("uint8", is_named),
            ("rune", ..) => Self::basic("int32", is_named),
            (_, Some((sign, digits)), _) => {
                Self::Integer { bits: bits(digits), is_signed: sign.is_empty(), is_named }
            }
            (_, _, Some(digits)) => Self::Float { bits: bits(digits) },
            _ => Self::Unsendable,
        }
    }

    /// Types that are known by name, so that their packages are never read.
    fn well_known(TypeName { package, name }: &TypeName) -> Option<Self> {
        let in_machinery = package.strip_prefix("k8s.io/apimachinery/pkg/");
        Some(match (in_machinery.unwrap_or(package), name.as_str()) {
            ("time", "Duration") => Self::Duration,
            ("time", "Time") => Self::Time,
            ("encoding/json", "RawMessage") => Self::Bytes,
            ("apis/meta/v1", "Duration") => Self::Kubernetes(Replacement::Duration),
            ("apis/meta/v1", "Time" | "MicroTime") => Self::Kubernetes(Replacement::Timestamp),
            ("api/resource", "Quantity") | ("util/intstr", "IntOrString") => {
                Self::Kubernetes(Replacement::String)
            }
            _ if in_machinery.is_some()
                || package.starts_with("k8s.io/api/")
                || package.starts_with("google.golang.org/protobuf/") =>
            {
                Self::Unknown
            }
            _ => return None,
        })
    }

    pub fn fit<'a>(&self, field: &Field, schema: &'a Schema) -> Fit<'a> {
        match (self, &field.map_key) {
            (Self::Unknown, _) => Fit::Unknown,
            (Self::Map(key, value), Some(proto_key))
                if key.fits_scalar(&proto_key.written) || matches!(**key, Self::Unknown) =>
            {
                value.fit_one(&field.ty, schema)
            }
            (Self::List(element), None) if field.is_repeated() => element.fit_one(&field.ty, schema),
            // A map whose key protobuf does not allow travels as a list of entries.
            (Self::Map(..), None) if field.is_repeated() && !field.ty.is_scalar() => Fit::Unknown,
            (_, None) if !field.is_repeated() => self.fit_one(&field.ty, schema),
            _ => Fit::No,
        }
    }

    fn fit_one<'a>(&self, ty: &TypeRef, schema: &'a Schema) -> Fit<'a> {
        let verdict = |fits: bool| if fits { Fit::Yes } else { Fit::No };
        // A REST type holds what its replacement does.
        let name = Replacement::of(ty)
            .filter(|carrier| *carrier != Replacement::Bytes)
            .map_or(ty.name.as_str(), |carrier| carrier.type_name());
        let wrapped = ty
            .name
            .within(well_known::PACKAGE)
            .and_then(|name| name.strip_suffix("Value"))
            .map(str::to_lowercase);
        match (self, name, schema.message_of(ty)) {
            (Self::Unsendable, ..) => Fit::No,
            (Self::Unknown, ..) => Fit::Unknown,
            (Self::Struct(_, fields), ..)
                if !fields.iter().any(|field| field.is_exported() || field.is_embedded) =>
            {
                Fit::Unknown
            }
            (
                _,
                "google.protobuf.Any"
                | "google.protobuf.Value"
                | "google.protobuf.Struct"
                | "google.protobuf.ListValue",
                _,
            ) => Fit::Unknown,
            (_, well_known::DURATION | well_known::TIMESTAMP, _) => verdict(self.proto_type() == Some(name)),
            _ if ty.is_scalar() || name == "string" => verdict(self.fits_scalar(name)),
            _ if wrapped.is_some() => verdict(self.fits_scalar(&wrapped.unwrap_or_default())),
            _ if ty.kind == TypeKind::Enum => verdict(
                matches!(self, Self::Integer { is_named: true, .. } | Self::Text { is_named: true })
                    || self.fits_scalar("int32"),
            ),
            (Self::Struct(..), ..) if is_rest(ty) => Fit::Unknown,
            (Self::Struct(name, fields), _, Some((file, message))) => {
                Fit::Nested(name.clone(), Arc::clone(fields), file, message)
            }
            // A message of one field is a wrapper, as around a list within a list.
            (_, _, Some((_, message))) => match message.fields.as_slice() {
                [only] if only.ty.is_scalar() => self.fit(only, schema),
                [_] => Fit::Unknown,
                _ => Fit::No,
            },
            (_, _, None) => Fit::Unknown,
        }
    }

    fn fits_scalar(&self, scalar: &str) -> bool {
        let proto_bits: u8 = if scalar.ends_with("32") { 32 } else { 64 };
        let is_proto_signed = scalar.starts_with(['i', 's']);
        match *self {
            Self::Integer { bits, is_signed, .. } if scalar.ends_with(['2', '4']) => {
                match (is_signed, is_proto_signed) {
                    (true, false) => false,
                    (false, true) => bits < proto_bits,
                    _ => bits <= proto_bits,
                }
            }
            Self::Duration => matches!(scalar, "int64" | "sint64" | "sfixed64"),
            Self::Float { bits } => scalar == "double" || (scalar == "float" && bits == 32),
            Self::Text { .. } => matches!(scalar, "string" | "bytes"),
            Self::Struct(..) => scalar == "bytes",
            _ => self.proto_type() == Some(scalar),
        }
    }

    /// The scalar or well-known type that is best for one value of this shape.
    pub fn proto_type(&self) -> Option<&'static str> {
        Some(match *self {
            Self::Bool => "bool",
            Self::Integer { bits: ..=32, is_signed, .. } => {
                if is_signed {
                    "int32"
                } else {
                    "uint32"
                }
            }
            Self::Integer { is_signed, .. } => {
                if is_signed {
                    "int64"
                } else {
                    "uint64"
                }
            }
            Self::Float { bits } => {
                if bits == 32 {
                    "float"
                } else {
                    "double"
                }
            }
            Self::Text { .. } => "string",
            Self::Bytes => "bytes",
            Self::Duration => well_known::DURATION,
            Self::Time => well_known::TIMESTAMP,
            Self::Kubernetes(carrier) => carrier.type_name(),
            _ => return None,
        })
    }
}
