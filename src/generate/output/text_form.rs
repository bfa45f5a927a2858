//! Gives an output that is not Go the form of the old file: its licence, and what a hook has trimmed.

use std::collections::HashSet;

use super::licence::is_licence;
use crate::workspace::generated::{leading_comments, literals};

pub fn like(old: &str, new: &str) -> String {
    let new = with_licence(old, &trimmed_like(old, new));
    // A hook ends each file in one line break, where a plugin may write two or none.
    let has_one_break = old.strip_suffix('\n') == Some(old.trim_end());
    if has_one_break { format!("{}\n", new.trim_end()) } else { new }
}

/// Compilers encode an equal descriptor in different ways.
pub fn differ_only_in_descriptor(old: &str, new: &str) -> bool {
    let code = |text| str::lines(text).filter(|line| !literals::holds_descriptor(line));
    code(old).eq(code(new))
}

/// Without blanks at the ends of its lines, if `old` shows that they are removed.
fn trimmed_like(old: &str, new: &str) -> String {
    let is_padded = |line: &&str| line.ends_with([' ', '\t']);
    let old_lines: HashSet<&str> = old.lines().filter(|line| !line.is_empty()).collect();
    let is_trimmed = !old.lines().any(|line| is_padded(&line))
        && new.lines().filter(is_padded).any(|line| old_lines.contains(line.trim_end()));
    if is_trimmed { new.lines().flat_map(|line| [line.trim_end(), "\n"]).collect() } else { new.to_owned() }
}

/// A script puts the licence at the top, or below a first line such as Python's `coding`.
fn with_licence(old: &str, new: &str) -> String {
    let lines = old.split_inclusive('\n').zip(new.split_inclusive('\n'));
    let shared: usize = lines.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum();
    let (start, rest) = new.split_at(shared);
    let licence = || {
        let comments = leading_comments(old).get(shared..)?;
        let next_line = rest.split_inclusive('\n').next().filter(|line| !line.trim().is_empty())?;
        let added = &comments[..=comments.find(&format!("\n{next_line}"))?];
        is_licence(added).then_some(added)
    };
    [start, licence().unwrap_or_default(), rest].concat()
}

#[cfg(test)]
mod tests {
    use super::like;

    #[test]
    fn a_licence_stays_at_the_top_or_below_the_first_line() {
        for head in ["", "# coding: utf-8\n"] {
            let old = format!("{head}# Copyright The Project.\n\n# Generated.\nold\n");
            assert_eq!(like(&old, &format!("{head}# Generated.\nnew\n")), old.replace("old", "new"));
        }
    }

    #[test]
    fn a_licence_from_the_source_follows_it_and_a_remark_is_an_edit() {
        let new = "// Copyright 2026\n\n// @generated\ncode\n";
        assert_eq!(like(&new.replace("2026", "2020"), new), new);
        assert_eq!(
            like("// my note\n// @generated\ncode\n", "// @generated\ncode\n"),
            "// @generated\ncode\n"
        );
    }

    #[test]
    fn blanks_are_trimmed_only_where_the_old_file_shows_that_they_were() {
        assert_eq!(like(" *\nold\n", " * \nnew \n\n"), " *\nnew\n");
        assert_eq!(like("old\n\n", "// a \nnew\n\n"), "// a \nnew\n\n");
    }
}
