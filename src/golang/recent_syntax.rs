//! Parses Go that is newer than the grammar. The parser is given a copy of the same length with
//! such syntax respelled, so every span still fits the real text.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::base::limits;

/// `None` if time ran out.
pub fn parse(text: &str) -> Option<Tree> {
    let deadline = Instant::now() + limits::GO_PARSE_TIME;
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
    let mut parse = |bytes: &[u8]| {
        let mut in_time = |_: &ParseState| {
            if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut in_time);
        parser.parse_with_options(
            &mut |offset, _| bytes.get(offset..).unwrap_or_default(),
            None,
            Some(options),
        )
    };

    let mut copy = [text, "\n"].concat().into_bytes();
    hide_method_type_parameters(text, &mut copy);
    let mut tree = parse(&copy)?;
    // Go 1.26's `new(expr)` parses under any other name, and `new([]T)` under its own only. One
    // error can spill onto a neighbour, so the second round takes back what the first got wrong.
    for _ in 0..2 {
        let failed: Vec<usize> = text
            .match_indices("new(")
            .map(|(at, _)| at)
            .filter(|&at| tree.root_node().has_error() && !is_clean_call(&tree, at))
            .collect();
        if failed.is_empty() {
            break;
        }
        failed.into_iter().for_each(|at| copy[at + 1] ^= b'e' ^ b'E');
        tree = parse(&copy)?;
    }
    Some(tree)
}

/// Also true where `new(` is part of a comment, a string or a longer name.
fn is_clean_call(tree: &Tree, at: usize) -> bool {
    let name = at..at + "new".len();
    tree.root_node().descendant_for_byte_range(name.start, name.end).is_some_and(|node| {
        let is_call =
            || node.parent().is_some_and(|call| !call.has_error() && call.kind() == "call_expression");
        !node.is_error() && (node.byte_range() != name || is_call())
    })
}

/// Go 1.27's `func (r T) Name[P any](…)`.
fn hide_method_type_parameters(text: &str, copy: &mut [u8]) {
    for (at, _) in text.match_indices("\nfunc (") {
        let line = text[at + 1..].lines().next().unwrap_or_default();
        let Some((_, after_receiver)) = line.split_once(") ") else { continue };
        let parameters =
            after_receiver.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        if !parameters.starts_with('[') {
            continue;
        }
        let mut depth: usize = 0;
        for byte in &mut copy[at + 1 + line.len() - parameters.len()..] {
            depth = (depth + usize::from(*byte == b'[')).saturating_sub(usize::from(*byte == b']'));
            *byte = b' ';
            if depth == 0 {
                break;
            }
        }
    }
}
