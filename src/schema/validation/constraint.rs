//! One demand on a value, such as `int32.gte = 10`.

use std::ops::RangeInclusive;

use super::cel::is_same_cel;
use super::pattern;
use super::scale::{Datum, Scale};
use crate::schema::options::{Entries, Value};

/// Formats, each with one that takes all that it does.
const WIDER_FORMATS: [(&str, &str); 10] = [
    ("ipv4", "ip"),
    ("ipv6", "ip"),
    ("ip", "address"),
    ("hostname", "address"),
    ("uri", "uri_ref"),
    ("ipv4_prefix", "ip_prefix"),
    ("ipv6_prefix", "ip_prefix"),
    ("ip_prefix", "ip_with_prefixlen"),
    ("ipv4_with_prefixlen", "ip_with_prefixlen"),
    ("ipv6_with_prefixlen", "ip_with_prefixlen"),
];
/// The other formats that the empty text does not have.
const FORMATS: [&str; 8] =
    ["email", "uuid", "tuuid", "ulid", "address", "host_and_port", "ip_with_prefixlen", "HTTP_HEADER_NAME"];
const FLAGS: [&str; 7] = ["uri_ref", "unique", "defined_only", "no_sparse", "finite", "lt_now", "gt_now"];

pub struct Constraint {
    /// The keys that set it. A range has two.
    pub keys: Vec<String>,
    pub written: String,
    pub test: Test,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Unit {
    Characters,
    Bytes,
}

#[derive(Debug, PartialEq)]
pub enum Test {
    Within(RangeInclusive<i128>),
    /// `gt: 10, lt: 5` takes what lies outside 5 to 10.
    Outside(RangeInclusive<i128>),
    Among(Vec<Datum>),
    NotAmong(Vec<Datum>),
    Size(Unit, RangeInclusive<i128>),
    Prefix(Vec<u8>),
    Suffix(Vec<u8>),
    Contains(Vec<u8>),
    Lacks(Vec<u8>),
    Pattern(String),
    /// Such as `email` or `unique`.
    Flag(String),
    /// At most this long before or after now.
    Near(i128),
    /// At most one of a message's fields is set, or exactly one.
    Choice {
        fields: Vec<String>,
        is_required: bool,
    },
    Cel(String),
    /// A key or a value that is not known here, as it is written.
    Unknown(String),
}

impl Constraint {
    /// Those of `rules`, which stand under the key `kind`. The caller has taken the keys that are none.
    pub fn all_in(kind: &str, scale: Scale, rules: &Entries) -> Vec<Self> {
        let is_bound = |key: &str| matches!(key, "gt" | "gte" | "lt" | "lte");
        let (bounds, others): (Vec<_>, Vec<_>) = rules.0.iter().partition(|(key, _)| is_bound(key));
        let groups = others.chunk_by(|one, next| one.0 == next.0).chain([bounds.as_slice()]);
        let constraint = |group: &[&(String, Value)]| {
            let (key, value) = group.first()?;
            let data = || group.iter().map(|(_, value)| scale.read(value)).collect::<Option<Vec<Datum>>>();
            let test = match key.as_str() {
                "const" | "in" => data().map(Test::Among),
                "not_in" => data().map(Test::NotAmong),
                key if is_bound(key) => range(scale, group),
                key if is_flag(key) && value.truth() == Some(false) => return None,
                key => Test::read(kind, key, value),
            };
            let written: Vec<String> = group.iter().map(|(key, value)| format!("{key}: {value}")).collect();
            let written = format!("{kind} {{{}}}", written.join(", "));
            let keys = group.iter().map(|(key, _)| key.clone()).collect();
            Some(Self { keys, test: test.unwrap_or_else(|| Test::Unknown(written.clone())), written })
        };
        groups.filter_map(constraint).collect()
    }

    pub fn new(key: &str, value: &Value, test: Option<Test>) -> Self {
        let written = format!("{key}: {value}");
        Self { keys: vec![key.to_owned()], test: test.unwrap_or(Test::Unknown(written.clone())), written }
    }
}

impl Test {
    fn read(kind: &str, key: &str, value: &Value) -> Option<Self> {
        let text = || if let Value::Text(text) = value { Some(text.clone()) } else { None };
        let unit = if kind == "string" && !key.ends_with("bytes") { Unit::Characters } else { Unit::Bytes };
        let most = *Scale::Count.range().end();
        Some(match key {
            "min_items" | "min_pairs" => Self::Within(value.integer()?..=most),
            "max_items" | "max_pairs" => Self::Within(0..=value.integer()?),
            "min_len" | "min_bytes" => Self::Size(unit, value.integer()?..=most),
            "max_len" | "max_bytes" => Self::Size(unit, 0..=value.integer()?),
            "len" | "len_bytes" => Self::Size(unit, value.integer()?..=value.integer()?),
            "prefix" => Self::Prefix(text()?),
            "suffix" => Self::Suffix(text()?),
            "contains" => Self::Contains(text()?),
            "not_contains" => Self::Lacks(text()?),
            "pattern" => Self::Pattern(value.plain()?.to_owned()),
            "within" => Self::Near(Scale::Time.number(value)?),
            "well_known_regex" => Self::Flag(value.plain()?.trim_start_matches("KNOWN_REGEX_").to_owned()),
            key if is_flag(key) => Self::Flag(key.to_owned()),
            _ => return None,
        })
    }

    /// `None` if that cannot be told here.
    pub fn accepts(&self, datum: &Datum) -> Option<bool> {
        Some(match (self, datum) {
            (Self::Among(data), _) => data.contains(datum),
            (Self::NotAmong(data), _) => !data.contains(datum),
            (Self::Within(range), Datum::Number(number)) => range.contains(number),
            (Self::Outside(range), Datum::Number(number)) => !range.contains(number),
            (Self::Size(unit, range), Datum::Text(text)) => range.contains(&unit.size_of(text)),
            (Self::Prefix(part), Datum::Text(text)) => text.starts_with(part),
            (Self::Suffix(part), Datum::Text(text)) => text.ends_with(part),
            (Self::Contains(part), Datum::Text(text)) => contains(text, part),
            (Self::Lacks(part), Datum::Text(text)) => !contains(text, part),
            (Self::Pattern(pattern), Datum::Text(text)) => pattern::matches(pattern, text)?,
            (Self::Flag(flag), Datum::Text(text)) if text.is_empty() => !is_format(flag),
            (Self::Flag(flag), Datum::Number(0)) => flag != "gt_now",
            _ => return None,
        })
    }

    /// Whether all that passes this test passes `other`, as far as the two alone show.
    pub fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Prefix(text), Self::Prefix(part)) => text.starts_with(part),
            (Self::Suffix(text), Self::Suffix(part)) => text.ends_with(part),
            (_, Self::Contains(part)) => self.needed_text().is_some_and(|text| contains(text, part)),
            (Self::Lacks(part), Self::Lacks(text)) => contains(text, part),
            (Self::Flag(one), Self::Flag(other)) => is_narrower(one, other),
            (Self::Near(one), Self::Near(other)) => one <= other,
            (Self::Cel(one), Self::Cel(other)) => is_same_cel(one, other),
            (Self::Choice { fields, is_required }, Self::Choice { fields: others, is_required: must }) => {
                let has_all = |all: &[String], some: &[String]| some.iter().all(|it| all.contains(it));
                has_all(fields, others) && (!must || (*is_required && has_all(others, fields)))
            }
            _ => self == other,
        }
    }

    /// What every text that passes has in it.
    pub fn needed_text(&self) -> Option<&[u8]> {
        if let Self::Prefix(text) | Self::Suffix(text) | Self::Contains(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// The values at which its answer changes, and those next to them.
    pub fn landmarks(&self) -> Vec<Datum> {
        let data: Vec<Datum> = match self {
            Self::Within(it) | Self::Outside(it) => [*it.start(), *it.end()].map(Datum::Number).into(),
            Self::Among(data) | Self::NotAmong(data) => data.clone(),
            _ => Vec::new(),
        };
        let numbers = data.iter().filter_map(|it| if let Datum::Number(it) = it { Some(it) } else { None });
        let neighbours: Vec<Datum> = numbers.flat_map(|it| [it - 1, it + 1]).map(Datum::Number).collect();
        [data, neighbours].concat()
    }
}

impl Unit {
    pub fn size_of(self, text: &[u8]) -> i128 {
        let is_counted = |byte: &&u8| self == Self::Bytes || !(0x80..0xc0).contains(*byte);
        text.iter().filter(is_counted).count() as i128
    }
}

fn range(scale: Scale, bounds: &[&(String, Value)]) -> Option<Test> {
    let (mut least, mut most, mut written) = (*scale.range().start(), *scale.range().end(), (None, None));
    for (key, value) in bounds {
        let (bound, step) = (scale.number(value)?, i128::from(!key.ends_with('e')));
        if key.starts_with('g') {
            (least, written.0) = (bound + step, Some(bound));
        } else {
            (most, written.1) = (bound - step, Some(bound));
        }
    }
    let is_reversed = matches!(written, (Some(lower), Some(upper)) if lower > upper);
    Some(if is_reversed { Test::Outside(most + 1..=least - 1) } else { Test::Within(least..=most) })
}

fn is_format(key: &str) -> bool {
    FORMATS.contains(&key) || WIDER_FORMATS.iter().any(|(format, _)| *format == key)
}

fn is_flag(key: &str) -> bool {
    is_format(key) || FLAGS.contains(&key)
}

fn is_narrower(flag: &str, other: &str) -> bool {
    flag == other || WIDER_FORMATS.iter().any(|(format, wider)| *format == flag && is_narrower(wider, other))
}

fn contains(text: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(text, part).is_some()
}
