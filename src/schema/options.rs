//! Options and their values.

use crate::base::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An identifier, with its sign: `true`, `SPEED`, `-inf`.
    Word(String),
    /// As written, with its sign.
    Number(String),
    Text(Vec<u8>),
    /// A message in braces.
    Aggregate,
}

#[derive(Debug)]
pub struct Setting {
    /// Without blanks: `deprecated`, `features.json_format`, `(my.option).part`.
    pub name: String,
    pub value: Value,
    pub value_span: Span,
    /// From `option` to `;`, or `name = value` between brackets.
    pub statement: Span,
}

#[derive(Debug, Default)]
pub struct Options(pub Vec<Setting>);

impl Options {
    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.name == name)
    }

    pub fn word(&self, name: &str) -> Option<&str> {
        match &self.get(name)?.value {
            Value::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match &self.get(name)?.value {
            Value::Text(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// A string or a word as it reads, for a comparison or a message.
    pub fn plain(&self, name: &str) -> Option<&str> {
        self.text(name).or_else(|| self.word(name))
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.word(name) == Some("true")
    }

    pub fn is_deprecated(&self) -> bool {
        self.is_true("deprecated")
    }
}

impl Value {
    /// A whole number in any base, a decimal, `inf` or `nan`.
    pub fn float(&self) -> Option<f64> {
        let (Self::Number(text) | Self::Word(text)) = self else { return None };
        self.integer().map(|whole| whole as f64).or(text.parse().ok())
    }

    pub fn integer(&self) -> Option<i128> {
        let Self::Number(written) = self else { return None };
        let (sign, digits) = written.strip_prefix('-').map_or((1, written.as_str()), |rest| (-1, rest));
        let magnitude = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
            [b'0', _, ..] => u64::from_str_radix(digits, 8),
            _ => digits.parse(),
        };
        Some(sign * i128::from(magnitude.ok()?))
    }
}
