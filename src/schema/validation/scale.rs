//! The values that validation rules speak of. Every ordered one is a whole number here, so that "the next
//! value" means the same for an `int32`, a `double` and a duration.

use std::ops::RangeInclusive;

use crate::schema::options::Value;

const LONGEST_SHOWN: usize = 40;
const NANOS: i128 = 1_000_000_000;
/// Ten thousand years, in either direction.
const LONGEST_TIME: i128 = 315_576_000_001 * NANOS - 1;

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Datum {
    Number(i128),
    Text(Vec<u8>),
}

/// The end of a search for a value.
#[derive(PartialEq)]
pub enum Found {
    Value(Datum),
    /// There is none.
    Nothing,
    GaveUp,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Scale {
    Whole {
        least: i128,
        most: i128,
    },
    Bool,
    Float,
    Double,
    /// A duration or a timestamp, in nanoseconds.
    Time,
    /// Of the items of a list, or the pairs of a map.
    Count,
    Text,
}

impl Scale {
    /// `kind` is the key that the rules stand under, such as `int32` or `repeated`.
    pub fn of(kind: &str) -> Option<Self> {
        let whole = |least: i64, most: u64| Self::Whole { least: least.into(), most: most.into() };
        Some(match kind {
            "int32" | "sint32" | "sfixed32" | "enum" => whole(i32::MIN.into(), i32::MAX as u64),
            "int64" | "sint64" | "sfixed64" => whole(i64::MIN, i64::MAX as u64),
            "uint32" | "fixed32" => whole(0, u32::MAX.into()),
            "uint64" | "fixed64" => whole(0, u64::MAX),
            "bool" => Self::Bool,
            "float" => Self::Float,
            "double" => Self::Double,
            "duration" | "timestamp" => Self::Time,
            "repeated" | "map" => Self::Count,
            "string" | "bytes" | "any" | "field_mask" => Self::Text,
            _ => return None,
        })
    }

    pub fn range(self) -> RangeInclusive<i128> {
        let around_zero = |most: i128| -most..=most;
        match self {
            Self::Whole { least, most } => least..=most,
            Self::Bool => 0..=1,
            Self::Float => around_zero(f32::INFINITY.to_bits().into()),
            Self::Double => around_zero(f64::INFINITY.to_bits().into()),
            Self::Time => around_zero(LONGEST_TIME),
            Self::Count | Self::Text => 0..=u64::MAX.into(),
        }
    }

    pub fn zero(self) -> Datum {
        if self == Self::Text { Datum::Text(Vec::new()) } else { Datum::Number(0) }
    }

    pub fn read(self, value: &Value) -> Option<Datum> {
        match (self, value) {
            (Self::Text, Value::Text(text)) => Some(Datum::Text(text.clone())),
            (Self::Text, _) => None,
            _ => self.number(value).map(Datum::Number),
        }
    }

    pub fn number(self, value: &Value) -> Option<i128> {
        // Floats of one sign are in the order of their bits.
        let float = || value.float().filter(|float| !float.is_nan());
        let signed = |float: f64, bits: u64| if float < 0.0 { -i128::from(bits) } else { bits.into() };
        match self {
            Self::Bool => value.truth().map(i128::from),
            Self::Float => float().map(|it| signed(it, (it as f32).abs().to_bits().into())),
            Self::Double => float().map(|it| signed(it, it.abs().to_bits())),
            Self::Time => {
                value.entries()?.0.iter().try_fold(0, |sum: i128, (key, part)| match key.as_str() {
                    "seconds" => sum.checked_add(part.integer()? * NANOS),
                    "nanos" => sum.checked_add(part.integer()?),
                    _ => None,
                })
            }
            Self::Whole { .. } | Self::Count | Self::Text => value.integer(),
        }
    }

    pub fn show(self, datum: &Datum) -> String {
        let number = match datum {
            Datum::Number(number) => *number,
            Datum::Text(text) if text.len() > LONGEST_SHOWN => {
                return format!("a text of {} bytes", text.len());
            }
            Datum::Text(text) => return format!("{:?}", String::from_utf8_lossy(text)),
        };
        let (sign, size) = (if number < 0 { "-" } else { "" }, number.abs());
        match self {
            Self::Bool => (number != 0).to_string(),
            Self::Float => format!("{sign}{:?}", f32::from_bits(size as u32)),
            Self::Double => format!("{sign}{:?}", f64::from_bits(size as u64)),
            Self::Time => {
                let seconds = format!("{sign}{}.{:09}", size / NANOS, size % NANOS);
                format!("{}s", seconds.trim_end_matches('0').trim_end_matches('.'))
            }
            Self::Count => format!("a count of {number}"),
            Self::Whole { .. } | Self::Text => number.to_string(),
        }
    }
}
