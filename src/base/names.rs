//! Comparing names, and putting them into sentences.

use std::fmt::Display;

/// The form in which `pod_bytes`, `podBytes` and `PodBytes` are one name.
pub fn folded(name: &str) -> String {
    name.chars().filter(|&letter| letter != '_').flat_map(char::to_lowercase).collect()
}

/// Whether the two have the same [`folded`] form.
pub fn fold_alike(one: &str, other: &str) -> bool {
    let [one, other] =
        [one, other].map(|name| name.chars().filter(|&letter| letter != '_').flat_map(char::to_lowercase));
    one.eq(other)
}

/// How well a name matches what someone has typed of it, from the best to the worst.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Likeness {
    Start,
    StartInOtherCase,
    Part,
    /// Its letters are there, in order.
    Scattered,
}

pub fn likeness(typed: &str, name: &str) -> Option<Likeness> {
    let (wanted, known): (String, String) = (folded(typed), folded(name));
    let mut letters = known.chars();
    match known.find(&wanted) {
        Some(0) if name.starts_with(typed) => Some(Likeness::Start),
        Some(0) => Some(Likeness::StartInOtherCase),
        Some(_) => Some(Likeness::Part),
        None => wanted.chars().all(|letter| letters.any(|own| own == letter)).then_some(Likeness::Scattered),
    }
}

/// Up to `most` of `known`, the nearest to `wanted` first.
pub fn nearest<T: AsRef<str>>(wanted: &str, known: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let mut known: Vec<T> = known.into_iter().collect();
    known.sort_by_cached_key(|name| {
        let distance = strsim::osa_distance(&folded(wanted), &folded(name.as_ref()));
        (distance, name.as_ref().to_owned())
    });
    known.dedup_by(|one, other| one.as_ref() == other.as_ref());
    known.truncate(most);
    known
}

/// A question that offers the nearest of `known`, if there is any.
pub fn did_you_mean<T: AsRef<str>>(wanted: &str, known: impl IntoIterator<Item = T>) -> Option<String> {
    let nearest = nearest(wanted, known, 1).pop()?;
    Some(format!("did you mean `{}`?", nearest.as_ref()))
}

/// Names in backticks, between commas.
pub fn quoted(names: impl IntoIterator<Item = impl Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// `name` with its control characters written out, so that it cannot start a line or move the cursor.
pub fn printable(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter.is_control() {
            text.extend(letter.escape_default());
        } else {
            text.push(letter);
        }
    }
    text
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whether `word` is one of `words`, which spaces separate.
pub fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}
