//! Keeps the header that a project puts in front of generated Go code.
//!
//! The plugins also copy the comments at the top of the `.proto` there. Those must follow the
//! source, so the two kinds are told apart.

use camino::Utf8Path;

use super::files::Output;
use crate::base::source::Source;
use crate::golang::generated::comment_words;
use crate::golang::{Build, split_preamble};
use crate::targets::Plugin;

/// `targets` has the outputs of each target, and `committed` gives the base's copy of a file.
pub fn keep(targets: &mut [Vec<Output<'_>>], committed: impl Fn(&Utf8Path) -> Option<Vec<u8>>) {
    for outputs in targets {
        let header = |output: &Output<'_>| {
            let at_base = || preamble(&committed(&output.file.path)?);
            let old = (output.file.old.as_deref().and_then(preamble))
                .or_else(at_base)
                .or_else(|| leading_licence(output.file.old.as_ref()?))?;
            // A build constraint is the project's if the base has it too, and if any build can meet it.
            let is_kept = |block: &&str| {
                !is_constraint(block)
                    || (Build::of(&Source::new("", (*block).to_owned())) != Build::Never
                        && at_base().is_none_or(|committed| committed.contains(block)))
            };
            Some(blocks(project_header(&old, &preamble(&output.file.new)?)).filter(is_kept).collect())
        };
        let headers: Vec<Option<String>> =
            outputs.iter().map(|output| output.is_go().then(|| header(output))?).collect();
        let shared = shared_header(headers.iter().flatten());
        for (output, header) in outputs.iter_mut().zip(&headers).filter(|(output, _)| output.is_go()) {
            if let Some(header) = header.as_ref().or(shared.as_ref()) {
                output.file.new.splice(0..0, header.bytes());
            }
        }
    }
}

/// A new file gets a licence only if all of the others agree on it. A build constraint is each file's own.
fn shared_header<'a>(headers: impl Iterator<Item = &'a String>) -> Option<String> {
    let mut licences =
        headers.map(|header| blocks(header).filter(|block| !is_constraint(block)).collect::<String>());
    licences.next().filter(|first| licences.all(|licence| licence == *first))
}

/// Whether the verdict on a file can hang on what the base's copy says.
pub fn has_constraint(content: &[u8]) -> bool {
    preamble(content).is_some_and(|preamble| blocks(&preamble).any(is_constraint))
}

/// The licence at the top of a file that has no "Code generated" line, with a blank line after it.
fn leading_licence(content: &[u8]) -> Option<String> {
    let text = content.utf8_chunks().next()?.valid().replace("\r\n", "\n");
    let comments = text.split_once("\npackage ")?.0;
    let first = blocks(comments).next().filter(|block| is_licence(block))?;
    Some(format!("{}\n\n", first.trim_end()))
}

/// Whether two headers, each up to its package clause, differ only in licences and in what `plugin` cannot match.
pub fn differ_in_form_only(old: &str, new: &str, plugin: &Plugin) -> bool {
    let words = |header: &str| -> Option<Vec<String>> {
        let (before, from_marker) = split_preamble(header)?;
        let mut after = blocks(from_marker);
        let marker = after.next()?;
        let is_plain = |block: &&str| {
            !is_worth_keeping(block) || is_constraint(block) || (!is_licence(block) && new.contains(block))
        };
        let lines = blocks(before).chain(after).filter(is_plain).chain([marker]).flat_map(str::lines);
        // A version that had to be worked out need not be the one that the old header records.
        let is_own_version =
            |line: &&str| plugin.inferred.version && line.contains(&format!("{} v", plugin.header()));
        Some(lines.filter(|line| !is_own_version(line)).flat_map(comment_words).map(str::to_owned).collect())
    };
    words(old).is_some_and(|old| Some(old) == words(new))
}

/// What comes before the "Code generated" line, with LF endings and only our side of a conflict.
fn preamble(content: &[u8]) -> Option<String> {
    let text = content.utf8_chunks().next()?.valid();
    let (mut kept, mut is_theirs) = (String::new(), false);
    for line in split_preamble(text)?.0.lines() {
        match line.get(..7) {
            Some("<<<<<<<" | ">>>>>>>") => is_theirs = false,
            Some("|||||||" | "=======")
                if kept.matches("/*").count() == kept.matches("*/").count() || line.len() == 7 =>
            {
                is_theirs = true
            }
            _ if is_theirs => {}
            _ => kept.extend([line, "\n"]),
        }
    }
    Some(kept)
}

/// The start of `old` that the plugin did not write, given that it now writes `generated`.
fn project_header<'a>(old: &'a str, generated: &str) -> &'a str {
    if let Some(header) = old.strip_suffix(generated).filter(|header| blocks(header).any(is_worth_keeping)) {
        return header;
    }
    // The source's comments have changed. The plugin copies them last, so the last licences of `old`,
    // as many as `generated` has, came from the source. What stands before them is the project's.
    let mut copied = blocks(generated).filter(|block| is_licence(block)).count();
    let mut end = old.len();
    for block in blocks(old).collect::<Vec<_>>().into_iter().rev() {
        if copied > 0 && block.starts_with("//") && is_licence(block) {
            copied -= 1;
        } else if is_worth_keeping(block) {
            break;
        }
        end -= block.len();
    }
    &old[..end]
}

/// Comments that blank lines set apart, each with the blank lines after it.
fn blocks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let body = if text.starts_with("/*") { text.find("*/").unwrap_or(0) } else { 0 };
        let after = text[body..].split_once("\n\n").map_or("", |(_, after)| after.trim_start_matches('\n'));
        let block = &text[..text.len() - after.len()];
        text = after;
        (!block.is_empty()).then_some(block)
    })
}

fn is_worth_keeping(block: &str) -> bool {
    is_licence(block) || is_constraint(block) || block.starts_with("//nolint") || block.starts_with("//lint:")
}

fn is_constraint(block: &str) -> bool {
    block.starts_with("//go:build") || block.starts_with("// +build")
}

pub fn is_licence(block: &str) -> bool {
    let block = block.to_lowercase();
    ["copyright", "licen", "©", "all rights reserved"].iter().any(|word| block.contains(word))
}

#[cfg(test)]
mod tests {
    use super::{preamble, project_header};

    const PROJECT: &str = "/*\nCopyright The Project.\n\nSome terms.\n*/\n\n";

    #[test]
    fn the_project_licence_stays_while_the_source_comments_change() {
        let old = format!("{PROJECT}// Copyright 2020\n\n// Old remark.\n\n");
        assert_eq!(project_header(&old, "// Copyright 2020\n\n// Old remark.\n\n"), PROJECT);
        assert_eq!(project_header(&old, "// Copyright 2026\n\n"), PROJECT);
    }

    #[test]
    fn a_licence_copied_from_the_source_follows_the_source() {
        assert_eq!(project_header("// Copyright 2020\n\n", "// SPDX-License-Identifier: MIT\n\n"), "");
    }

    #[test]
    fn a_stray_byte_in_the_code_does_not_lose_the_licence() {
        let content =
            [PROJECT.as_bytes(), b"// Code generated by protoc-gen-go.\npackage a // caf\xe9\n"].concat();
        assert_eq!(preamble(&content).as_deref(), Some(PROJECT));
    }

    #[test]
    fn a_remark_typed_above_the_code_is_an_edit() {
        assert_eq!(project_header("// my note\n\n", ""), "");
        assert_eq!(project_header("//go:build linux\n\n", ""), "//go:build linux\n\n");
    }
}
