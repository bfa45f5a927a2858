//! How the facets of one declaration differ: its type, its number, each part of each option.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::schema::{Entries, Value};

#[derive(Serialize)]
pub struct Detail {
    /// Such as `type`, or `(buf.validate.field).int32.gte`.
    pub what: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Detail {
    pub fn new(what: &str, old: Option<String>, new: Option<String>) -> Self {
        Self { what: what.to_owned(), old, new }
    }

    pub fn is_deprecation(&self) -> bool {
        self.what == "deprecated" && self.new.is_some()
    }
}

pub fn details(old: &Entries, new: &Entries) -> Vec<Detail> {
    let mut found: Vec<Detail> = Vec::new();
    if old != new {
        compare("", old, new, &mut found);
    }
    found
}

fn compare(path: &str, old: &Entries, new: &Entries, found: &mut Vec<Detail>) {
    let keys: BTreeSet<&str> = old.0.iter().chain(&new.0).map(|(key, _)| key.as_str()).collect();
    for key in keys {
        let what = format!("{path}{}", key.replace('[', "(").replace(']', ")"));
        let [before, after] = [old, new].map(|side| side.all(key).collect::<Vec<&Value>>());
        let nothing = Entries::default();
        if let (Some(old), Some(new)) = (message(&before, &nothing), message(&after, &nothing))
            && old != new
        {
            compare(&format!("{what}."), old, new, found);
            continue;
        }
        // Of a list, only the values that differ.
        let mut gone = before.iter().filter(|it| !after.contains(it)).map(|it| shown(it));
        let mut come = after.iter().filter(|it| !before.contains(it)).map(|it| shown(it));
        let pairs = std::iter::repeat_with(|| (gone.next(), come.next()));
        let pairs = pairs.take_while(|(old, new)| old.is_some() || new.is_some());
        found.extend(pairs.map(|(old, new)| Detail::new(&what, old, new)));
    }
}

/// The one message among `values`. No value counts as an empty one.
fn message<'a>(values: &[&'a Value], nothing: &'a Entries) -> Option<&'a Entries> {
    match values {
        [] => Some(nothing),
        [only] => only.entries(),
        _ => None,
    }
}

fn shown(value: &Value) -> String {
    match (value, value.plain()) {
        (Value::Text(_), Some(text)) => format!("{text:?}"),
        _ => value.to_string(),
    }
}
