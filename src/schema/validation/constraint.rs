//! One demand on a value, such as `int32.gte = 10`.

use std::ops::RangeInclusive;

use super::cel::is_same_cel;
use super::scale::{Datum, Scale};
use super::texts::{ANYTHING, Texts, Unit};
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
/// The formats of a string that a pattern describes.
const PATTERNS: [(&str, &str); 3] = [
    ("uuid", "^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$"),
    ("tuuid", "^[[:xdigit:]]{32}$"),
    ("ulid", "^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$"),
];
const FLAGS: [&str; 7] = ["uri_ref", "unique", "defined_only", "no_sparse", "finite", "lt_now", "gt_now"];

#[derive(PartialEq)]
pub struct Constraint {
    /// The key that sets it, or the first of a range's two.
    pub key: String,
    pub written: String,
    pub test: Test,
}

#[derive(PartialEq)]
pub enum Test {
    Within(RangeInclusive<i128>),
    /// `gt: 10, lt: 5` takes what lies outside 5 to 10.
    Outside(RangeInclusive<i128>),
    Among(Vec<i128>),
    NotAmong(Vec<i128>),
    Size(Unit, RangeInclusive<i128>),
    /// A pattern, a prefix, a list of texts and the like.
    OneOf(Texts),
    NoneOf(Texts),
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
            let numbers =
                || group.iter().map(|(_, value)| scale.number(value)).collect::<Option<Vec<i128>>>();
            let texts = || group.iter().map(|(_, value)| text_of(value)).collect::<Option<Vec<&[u8]>>>();
            let test = match key.as_str() {
                "const" | "in" if scale == Scale::Text => {
                    texts().map(|it| Test::OneOf(Texts::around("", it, "")))
                }
                "not_in" if scale == Scale::Text => texts().map(|it| Test::NoneOf(Texts::around("", it, ""))),
                "const" | "in" => numbers().map(Test::Among),
                "not_in" => numbers().map(Test::NotAmong),
                key if is_bound(key) => range(scale, group),
                key if is_flag(key) && value.truth() == Some(false) => return None,
                key => Test::read(kind, key, value),
            };
            let written: Vec<String> = group.chunk_by(|one, next| one.0 == next.0).map(written).collect();
            let written = format!("{kind} {{{}}}", written.join(", "));
            Some(Self {
                key: key.clone(),
                test: test.unwrap_or_else(|| Test::Unknown(written.clone())),
                written,
            })
        };
        groups.filter_map(constraint).collect()
    }

    pub fn new(key: &str, value: &Value, test: Option<Test>) -> Self {
        let written = format!("{key}: {value}");
        Self { key: key.to_owned(), test: test.unwrap_or(Test::Unknown(written.clone())), written }
    }
}

impl Test {
    fn read(kind: &str, key: &str, value: &Value) -> Option<Self> {
        let around = |before: &str, after: &str| Some(Texts::around(before, [text_of(value)?], after));
        let unit = if kind == "string" && !key.ends_with("bytes") { Unit::Characters } else { Unit::Bytes };
        let most = *Scale::Count.range().end();
        Some(match key {
            "min_items" | "min_pairs" => Self::Within(value.integer()?..=most),
            "max_items" | "max_pairs" => Self::Within(0..=value.integer()?),
            "min_len" | "min_bytes" => Self::Size(unit, value.integer()?..=most),
            "max_len" | "max_bytes" => Self::Size(unit, 0..=value.integer()?),
            "len" | "len_bytes" => Self::Size(unit, value.integer()?..=value.integer()?),
            "prefix" => Self::OneOf(around("", ANYTHING)?),
            "suffix" => Self::OneOf(around(ANYTHING, "")?),
            "contains" => Self::OneOf(around(ANYTHING, ANYTHING)?),
            "not_contains" => Self::NoneOf(around(ANYTHING, ANYTHING)?),
            "pattern" => Self::OneOf(Texts::matching(value.plain()?)?),
            "within" => Self::Near(Scale::Time.number(value)?),
            "well_known_regex" => Self::Flag(value.plain()?.trim_start_matches("KNOWN_REGEX_").to_owned()),
            key if is_flag(key) => {
                match PATTERNS.iter().find(|(format, _)| *format == key && kind == "string") {
                    Some((_, pattern)) => Self::OneOf(Texts::matching(pattern)?),
                    None => Self::Flag(key.to_owned()),
                }
            }
            _ => return None,
        })
    }

    /// `None` if that cannot be told here.
    pub fn accepts(&self, datum: &Datum) -> Option<bool> {
        Some(match (self, datum) {
            (Self::Among(numbers), Datum::Number(number)) => numbers.contains(number),
            (Self::NotAmong(numbers), Datum::Number(number)) => !numbers.contains(number),
            (Self::Within(range), Datum::Number(number)) => range.contains(number),
            (Self::Outside(range), Datum::Number(number)) => !range.contains(number),
            (Self::Size(unit, range), Datum::Text(text)) => range.contains(&unit.size_of(text)),
            (Self::OneOf(texts), Datum::Text(text)) => texts.has(text)?,
            (Self::NoneOf(texts), Datum::Text(text)) => !texts.has(text)?,
            (Self::Flag(flag), Datum::Text(text)) if text.is_empty() => !is_format(flag),
            (Self::Flag(flag), Datum::Number(0)) => flag != "gt_now",
            _ => return None,
        })
    }

    /// Whether all that passes this test passes `other`, as far as the two alone show.
    pub fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Flag(one), Self::Flag(other)) => is_narrower(one, other),
            (Self::Size(unit, one), Self::Size(same, other)) if unit == same => {
                other.contains(one.start()) && other.contains(one.end())
            }
            (Self::Among(one), Self::Among(other)) => one.iter().all(|number| other.contains(number)),
            (Self::Near(one), Self::Near(other)) => one <= other,
            (Self::Cel(one), Self::Cel(other)) => is_same_cel(one, other),
            (Self::Choice { fields, is_required }, Self::Choice { fields: others, is_required: must }) => {
                let has_all = |all: &[String], some: &[String]| some.iter().all(|it| all.contains(it));
                has_all(fields, others) && (!must || (*is_required && has_all(others, fields)))
            }
            _ => self == other,
        }
    }

    /// The numbers at which its answer changes, and those next to them.
    pub fn landmarks(&self) -> Vec<i128> {
        let numbers: &[i128] = match self {
            Self::Within(range) | Self::Outside(range) => &[*range.start(), *range.end()],
            Self::Among(numbers) | Self::NotAmong(numbers) => numbers,
            _ => &[],
        };
        numbers.iter().copied().chain(numbers.iter().flat_map(|it| [it - 1, it + 1])).collect()
    }
}

/// Entries of one key.
fn written(entries: &[&(String, Value)]) -> String {
    let values: Vec<String> = entries.iter().map(|(_, value)| value.to_string()).collect();
    let (open, close) = if values.len() > 1 { ("[", "]") } else { ("", "") };
    format!("{}: {open}{}{close}", entries.first().map_or("", |(key, _)| key), values.join(", "))
}

fn text_of(value: &Value) -> Option<&[u8]> {
    if let Value::Text(text) = value { Some(text) } else { None }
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
