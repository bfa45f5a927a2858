//! How near a recipe's output comes to an old file.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::golang::generated::{Declaration, declarations, imported_packages};

/// The declarations, or in another language the lines, that only one of the two has.
///
/// The old Go may have further comments, as its schema's are not in a descriptor. The header and the
/// descriptor say what went in, and are left out.
pub fn distance(old: &str, new: &str, is_go: bool) -> usize {
    if !is_go {
        let mut surplus: HashMap<&str, isize> = HashMap::new();
        for (text, count) in [(old, 1), (new, -1)] {
            text.lines().for_each(|line| *surplus.entry(line).or_default() += count);
        }
        return surplus.values().map(|count| count.unsigned_abs()).sum::<usize>().max((old != new).into());
    }
    let (old, new) = (declarations(old), declarations(new));
    let mut unmatched: HashMap<&[&str], Vec<&Declaration<'_>>> = HashMap::new();
    for part in code_of(&old).rev() {
        unmatched.entry(&part.code).or_default().push(part);
    }
    let mut distance = 0;
    for part in code_of(&new) {
        let is_head = part.code.first() == Some(&"package");
        let counterpart = unmatched.get_mut(part.code.as_slice()).and_then(Vec::pop);
        distance += usize::from(counterpart.is_none_or(|old| !is_head && !has_comments_of(old, part)));
    }
    distance + unmatched.values().map(Vec::len).sum::<usize>()
}

fn code_of<'p, 'a>(parts: &'p [Declaration<'a>]) -> impl DoubleEndedIterator<Item = &'p Declaration<'a>> {
    parts.iter().filter(|part| !part.code.is_empty() && !part.holds_descriptor())
}

fn has_comments_of(old: &Declaration<'_>, new: &Declaration<'_>) -> bool {
    let mut old_words = old.comment_words().into_iter();
    new.comment_words().into_iter().all(|word| old_words.any(|other| other == word))
}

/// Whether `new` has every comment of `old` that a tool reads, such as `//go:build` and `//nolint`.
pub fn keeps_directives(old: &str, new: &str) -> bool {
    let is_directive = |comment: &&str| {
        let word = comment.split([':', ' ']).next().unwrap_or_default();
        let is_plain = !word.is_empty() && word.chars().all(|letter| letter.is_ascii_lowercase());
        word == "nolint" || (is_plain && comment.starts_with(&format!("{word}:")))
    };
    let comments = old.lines().filter_map(|line| Some(line.split_once("//")?.1.trim_end()));
    comments.filter(is_directive).all(|directive| new.contains(directive))
}

/// Whether `new` is `old` again.
pub fn gives(old: &str, new: &str, is_go: bool) -> bool {
    old == new || (distance(old, new, is_go) == 0 && keeps_directives(old, new))
}

/// What shows that another tool made the old Go, and not a hand that edited this recipe's output.
/// `is_guess` if the recipe's version, or what ran with it, had to be worked out.
pub fn sign_of_other_maker(old_text: &str, new_text: &str, is_guess: bool) -> Option<String> {
    let (old, new) = (declarations(old_text), declarations(new_text));
    let names =
        |parts: &[Declaration<'_>]| parts.iter().flat_map(Declaration::names).collect::<BTreeSet<String>>();
    let (old_names, new_names) = (names(&old), names(&new));
    let (lost, gained) = (&old_names - &new_names, &new_names - &old_names);
    let is_exported = |name: &&String| name.split('.').all(|part| part.starts_with(char::is_uppercase));
    if let Some(name) = lost.iter().find(is_exported).or(lost.first().filter(|_| !gained.is_empty())) {
        return Some(format!("would not declare `{name}`"));
    }
    if let Some(name) =
        gained.iter().find(is_exported).filter(|_| old.iter().any(Declaration::holds_descriptor))
    {
        return Some(format!("would also declare `{name}`"));
    }
    let new_tags: HashSet<&str> = new.iter().flat_map(Declaration::tags).collect();
    if let Some(tag) = old.iter().flat_map(Declaration::tags).find(|tag| !new_tags.contains(tag)) {
        return Some(format!("would not write the tag {tag}"));
    }
    let imports = |text| imported_packages(text).into_iter().collect::<BTreeSet<&str>>();
    let (old_imports, new_imports) = (imports(old_text), imports(new_text));
    if let Some(package) =
        old_imports.difference(&new_imports).next().filter(|_| !new_imports.is_subset(&old_imports))
    {
        return Some(format!("would not import {package}"));
    }
    let old_parts: HashMap<&Vec<&str>, &Declaration<'_>> =
        old.iter().map(|part| (&part.code, part)).collect();
    let is_new =
        |part: &Declaration<'_>| old_parts.get(&part.code).is_none_or(|old| !has_comments_of(old, part));
    (is_guess && code_of(&new).skip(1).any(is_new)).then(|| "writes other code".to_owned())
}
