//! Reads the binary encoding of a message into the values that the text format would give.

use std::collections::BTreeMap;

use prost::encoding::{WireType, decode_key, decode_varint};

use super::layouts::{BUILT_IN, Layouts, Member};
use crate::base::limits;
use crate::schema::Scalar;
use crate::schema::options::{Entries, Value};

/// How the key of a field starts when no layout has its number: `[unknown.field_50001]`.
const UNKNOWN: &str = "[unknown.field_";

#[derive(Clone, Copy)]
enum Encoded<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

pub struct Decoder<'a> {
    pub declared: &'a Layouts,
    pub has_met_unknown: bool,
}

impl<'a> Decoder<'a> {
    /// `None` if `bytes` are no message.
    pub fn message(&mut self, owner: &str, mut bytes: &[u8], depth: usize) -> Option<Entries> {
        // Each level of nested declarations may end in options that are as deep again.
        if depth > 2 * limits::PROTO_DEPTH {
            return None;
        }
        let mut fields: BTreeMap<i32, Vec<Encoded<'_>>> = BTreeMap::new();
        while !bytes.is_empty() {
            let (number, wire_type) = decode_key(&mut bytes).ok()?;
            fields.entry(number.cast_signed()).or_default().push(take(&mut bytes, wire_type)?);
        }
        let mut entries: Vec<(String, Value)> = Vec::new();
        for (number, encoded) in fields {
            let known = self.member(owner, number).and_then(|member| {
                let values = self.values(member, &encoded, depth)?;
                Some(values.into_iter().map(|value| (member.name.clone(), value)))
            });
            match known {
                Some(known) => entries.extend(known),
                None => entries.extend(encoded.iter().map(|it| (self.unknown_key(number), raw(*it)))),
            }
        }
        Some(Entries(entries))
    }

    fn member(&self, owner: &str, number: i32) -> Option<&'a Member> {
        self.declared.member(owner, number).or_else(|| BUILT_IN.member(owner, number))
    }

    fn unknown_key(&mut self, number: i32) -> String {
        self.has_met_unknown = true;
        format!("{UNKNOWN}{number}]")
    }

    fn values(&mut self, member: &Member, encoded: &[Encoded<'_>], depth: usize) -> Option<Vec<Value>> {
        let scalar = Scalar::named(&member.ty);
        let is_packable =
            scalar.is_some() || self.declared.is_enum(&member.ty) || BUILT_IN.is_enum(&member.ty);
        let (mut values, mut messages): (Vec<Value>, Vec<&[u8]>) = (Vec::new(), Vec::new());
        for &one in encoded {
            match (one, scalar) {
                (Encoded::Bytes(_), Some(Scalar::String | Scalar::Bytes)) => values.push(raw(one)),
                (Encoded::Bytes(mut packed), _) if is_packable => {
                    while !packed.is_empty() {
                        let Encoded::Number(bits) = take(&mut packed, wire_type(scalar))? else {
                            return None;
                        };
                        values.push(self.number(&member.ty, bits)?);
                    }
                }
                (Encoded::Bytes(bytes), _) => messages.push(bytes),
                (Encoded::Number(bits), _) => values.push(self.number(&member.ty, bits)?),
            }
        }
        // `(rule).min = 1, (rule).max = 2` may be encoded as two messages, which mean one.
        let merged: Vec<u8>;
        if !member.is_repeated && messages.len() > 1 {
            merged = messages.concat();
            messages = vec![&merged];
        }
        for bytes in messages {
            values.push(Value::Aggregate(self.message(&member.ty, bytes, depth + 1)?));
        }
        Some(values)
    }

    fn number(&self, ty: &str, bits: u64) -> Option<Value> {
        let Some(scalar) = Scalar::named(ty) else {
            return self.member(ty, bits as i32).map(|value| Value::Word(value.name.clone()));
        };
        let text = match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            Scalar::Float => format!("{:?}", f32::from_bits(bits as u32)).to_lowercase(),
            Scalar::Double => format!("{:?}", f64::from_bits(bits)).to_lowercase(),
            Scalar::Int32 | Scalar::Sfixed32 => (bits as i32).to_string(),
            Scalar::Int64 | Scalar::Sfixed64 => bits.cast_signed().to_string(),
            Scalar::Sint32 | Scalar::Sint64 => {
                ((bits >> 1).cast_signed() ^ -(bits & 1).cast_signed()).to_string()
            }
            Scalar::Uint32 | Scalar::Uint64 | Scalar::Fixed32 | Scalar::Fixed64 => bits.to_string(),
            Scalar::String | Scalar::Bytes => return None,
        };
        Some(if text.ends_with(char::is_alphabetic) { Value::Word(text) } else { Value::Number(text) })
    }
}

fn take<'a>(bytes: &mut &'a [u8], wire_type: WireType) -> Option<Encoded<'a>> {
    Some(match wire_type {
        WireType::Varint => Encoded::Number(decode_varint(bytes).ok()?),
        WireType::ThirtyTwoBit => {
            Encoded::Number(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?).into())
        }
        WireType::SixtyFourBit => Encoded::Number(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)),
        WireType::LengthDelimited => {
            let length = usize::try_from(decode_varint(bytes).ok()?).ok()?;
            Encoded::Bytes(bytes.split_off(..length)?)
        }
        WireType::StartGroup | WireType::EndGroup => return None,
    })
}

fn wire_type(scalar: Option<Scalar>) -> WireType {
    match scalar {
        Some(Scalar::Float | Scalar::Fixed32 | Scalar::Sfixed32) => WireType::ThirtyTwoBit,
        Some(Scalar::Double | Scalar::Fixed64 | Scalar::Sfixed64) => WireType::SixtyFourBit,
        _ => WireType::Varint,
    }
}

fn raw(encoded: Encoded<'_>) -> Value {
    match encoded {
        Encoded::Number(bits) => Value::Number(bits.to_string()),
        Encoded::Bytes(bytes) => Value::Text(bytes.to_vec()),
    }
}
