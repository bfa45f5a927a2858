//! The value that a reader sees for a field that was not sent.

use std::fmt;

use super::wire::{Cardinality, Kind, Role, WireField};
use crate::schema::{Scalar, Value};

pub enum DefaultValue {
    Text(Vec<u8>),
    /// Booleans and enum values too.
    Integer(i128),
    Float {
        value: f64,
        is_single: bool,
    },
}

impl DefaultValue {
    /// `None` for a field that has none, as it is repeated or a message.
    pub fn of(field: &WireField<'_>) -> Option<Self> {
        let is_declared_here = matches!(field.role, Role::Member | Role::Extension);
        let written = if is_declared_here {
            field.declared.options.get("default").map(|setting| &setting.value)
        } else {
            None
        };
        Some(match (field.kind, written) {
            _ if matches!(field.cardinality, Cardinality::Repeated | Cardinality::Map) => return None,
            (Kind::Message | Kind::Group, _) => return None,
            (_, Some(Value::Text(text))) => Self::Text(text.clone()),
            (Kind::Scalar(Scalar::String | Scalar::Bytes), _) => Self::Text(Vec::new()),
            (Kind::Enum, _) => {
                let mut values = field.enumeration?.values.iter();
                Self::Integer(
                    values
                        .find(|value| written.is_none_or(|name| *name == Value::Word(value.name.clone())))?
                        .number
                        .into(),
                )
            }
            (Kind::Scalar(scalar @ (Scalar::Float | Scalar::Double)), _) => {
                let value = written.map_or(Some(0.0), Value::float)?;
                Self::Float {
                    value: if scalar == Scalar::Float { f64::from(value as f32) } else { value },
                    is_single: scalar == Scalar::Float,
                }
            }
            (_, Some(Value::Word(word))) => Self::Integer((word == "true").into()),
            (_, written) => Self::Integer(written.map_or(Some(0), Value::integer)?),
        })
    }

    fn is_zero(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Integer(value) => *value == 0,
            Self::Float { value, .. } => *value == 0.0,
        }
    }

    /// Lenient about types, as a change of type has its own rule.
    pub fn means_the_same(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.is_zero() && other.is_zero() => true,
            (Self::Text(one), Self::Text(other)) => one == other,
            (Self::Integer(one), Self::Integer(other)) => one == other,
            (
                &Self::Float { value: one, is_single },
                &Self::Float { value: other, is_single: is_other_single },
            ) => {
                (one.is_nan() && other.is_nan())
                    || one == other
                    || (is_single != is_other_single && one as f32 == other as f32)
            }
            (&Self::Integer(whole), &Self::Float { value, .. })
            | (&Self::Float { value, .. }, &Self::Integer(whole)) => {
                value.fract() == 0.0 && value as i128 == whole
            }
            _ => false,
        }
    }
}

impl fmt::Display for DefaultValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(ref text) => write!(formatter, "\"{}\"", text.escape_ascii()),
            Self::Integer(value) => value.fmt(formatter),
            Self::Float { value, is_single: true } => (value as f32).fmt(formatter),
            Self::Float { value, .. } => value.fmt(formatter),
        }
    }
}
