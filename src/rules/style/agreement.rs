//! Finds the files of a package or a folder that differ in something they should share.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Scope;
use crate::base::names;
use crate::schema::NamedFile;

/// More values than this are not listed in a message.
const MOST_LISTED: usize = 4;

/// Each file whose `group` has more than one `value`, with those values as a phrase.
pub fn disagreeing<'a>(
    scope: &Scope<'a>,
    group: fn(NamedFile<'a>) -> &'a str,
    value: &dyn Fn(NamedFile<'a>) -> &'a str,
) -> Vec<(NamedFile<'a>, String)> {
    let mut values: FxHashMap<&str, BTreeSet<&str>> = FxHashMap::default();
    for &file in &scope.named_files {
        values.entry(group(file)).or_default().insert(value(file));
    }
    let disagreement = |&file: &NamedFile<'a>| {
        let values = values.get(group(file)).filter(|values| values.len() > 1)?;
        Some((file, phrase(values)))
    };
    scope.named_files.iter().filter_map(disagreement).collect()
}

pub fn package(named: NamedFile<'_>) -> &str {
    named.file.package.as_str()
}

pub fn folder(named: NamedFile<'_>) -> &str {
    named.name.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// The empty value stands for none.
fn phrase(values: &BTreeSet<&str>) -> String {
    let given = values.iter().filter(|value| !value.is_empty());
    let more = if given.clone().count() > MOST_LISTED { ", others" } else { "" };
    let none = if values.contains("") { " and none" } else { "" };
    format!("{}{more}{none}", names::quoted(given.take(MOST_LISTED)))
}
