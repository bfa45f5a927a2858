//! Options and their values.

use std::fmt;

use crate::base::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An identifier, with its sign: `true`, `SPEED`, `-inf`.
    Word(String),
    /// As written, with its sign.
    Number(String),
    Text(Vec<u8>),
    /// A message in braces.
    Aggregate(Entries),
    /// Braces that hold something else than the text format.
    Unreadable,
}

/// The fields of a message, in order. A repeated field has an entry for each value, and the key of an
/// extension is `[its.name]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entries(pub Vec<(String, Value)>);

impl Entries {
    pub fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.all(key).last()
    }

    pub fn messages<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Self> {
        self.all(key).filter_map(Value::entries)
    }

    /// A string or a word as it reads. Empty if it is not set.
    pub fn plain(&self, key: &str) -> &str {
        self.get(key).and_then(Value::plain).unwrap_or_default()
    }

    pub fn integer(&self, key: &str) -> Option<i128> {
        self.get(key)?.integer()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).and_then(Value::truth) == Some(true)
    }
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
        self.get(name)?.value.plain()
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.word(name) == Some("true")
    }

    pub fn is_deprecated(&self) -> bool {
        self.is_true("deprecated")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Number(text) => formatter.write_str(text),
            Self::Text(bytes) => write!(formatter, "\"{}\"", bytes.escape_ascii()),
            Self::Aggregate(Entries(entries)) => {
                let entries: Vec<String> = entries.iter().map(|(key, it)| format!("{key}: {it}")).collect();
                write!(formatter, "{{{}}}", entries.join(", "))
            }
            Self::Unreadable => formatter.write_str("{…}"),
        }
    }
}

impl Value {
    pub fn entries(&self) -> Option<&Entries> {
        if let Self::Aggregate(entries) = self { Some(entries) } else { None }
    }

    /// A string or a word as it reads.
    pub fn plain(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            Self::Text(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// A boolean, in any spelling of the text format.
    pub fn truth(&self) -> Option<bool> {
        let (Self::Word(text) | Self::Number(text)) = self else { return None };
        match text.as_str() {
            "true" | "True" | "t" | "1" => Some(true),
            "false" | "False" | "f" | "0" => Some(false),
            _ => None,
        }
    }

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

#[cfg(test)]
mod tests {
    use crate::schema::Schema;

    #[test]
    fn each_spelling_of_the_text_format_is_read_and_other_text_is_no_error() {
        let read = |value: &str| {
            let schema = Schema::of(&[("a.proto", &format!("option (o) = {value};"))]);
            schema.own_files()[0].options.0[0].value.to_string()
        };
        let spellings = "{ a: [1, -2]; b < c: 'x' \"y\" >, [p.e] {} }";
        assert_eq!(read(spellings), r#"{a: 1, a: -2, b: {c: "xy"}, [p.e]: {}}"#);
        assert_eq!(read("{ a = 1 }"), "{…}");
    }
}
