//! Keeps the header that a project puts in front of generated Go code.
//!
//! The plugins also copy the comments at the top of the `.proto` there. Those must follow the
//! source, so the two kinds are told apart.

use std::collections::HashMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::output::Output;
use crate::golang::split_preamble;
use crate::toolchain::Toolchain;

pub fn keep(batches: &mut [Vec<Output<'_>>], root: &Utf8Path, toolchain: &Toolchain) {
    let is_go = |output: &Output<'_>| output.file.path.extension() == Some("go");
    let is_lost = |output: &&Output<'_>| {
        is_go(output) && output.file.old.as_ref().is_none_or(|old| preamble(old).is_none())
    };
    let lost: Vec<&Utf8Path> =
        batches.iter().flatten().filter(is_lost).map(|output| output.file.path.as_path()).collect();
    // Outside a git checkout there is nothing to recover.
    let committed = committed(lost, root, toolchain).unwrap_or_default();

    for outputs in batches {
        let header = |output: &Output<'_>| {
            let mut versions = output.file.old.iter().chain(committed.get(&output.file.path));
            Some(
                project_header(&versions.find_map(|old| preamble(old))?, &preamble(&output.file.new)?)
                    .to_owned(),
            )
        };
        let headers: Vec<Option<String>> =
            outputs.iter().map(|output| header(output).filter(|_| is_go(output))).collect();
        // A new file gets the header only if all of the others agree on one.
        let known: Vec<&String> = headers.iter().flatten().collect();
        let shared = known.first().copied().filter(|first| known.iter().all(|header| header == first));
        for (output, header) in outputs.iter_mut().zip(&headers).filter(|(output, _)| is_go(output)) {
            if let Some(header) = header.as_ref().or(shared).filter(|header| !header.is_empty()) {
                output.file.new.splice(0..0, header.bytes());
            }
        }
    }
}

fn committed(
    mut paths: Vec<&Utf8Path>,
    root: &Utf8Path,
    toolchain: &Toolchain,
) -> Result<HashMap<Utf8PathBuf, Vec<u8>>> {
    if paths.is_empty() {
        return Ok(HashMap::new());
    }
    paths.sort_unstable();
    let head = toolchain.revision(root, "HEAD")?;
    let mut entries = head.list(".go")?;
    entries.retain(|entry| paths.binary_search(&entry.path.as_path()).is_ok());
    let contents = head.read(&entries)?;
    Ok(entries.into_iter().map(|entry| entry.path).zip(contents).collect())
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
    // The source's comments have changed. As many licences as it now has were its own before.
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
    is_licence(block)
        || ["//go:build", "// +build", "//nolint", "//lint:"]
            .iter()
            .any(|directive| block.starts_with(directive))
}

fn is_licence(block: &str) -> bool {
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
