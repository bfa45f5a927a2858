//! The shape of a file: its declarations as a tree, and the stretches that can be folded away.

use std::cmp::Reverse;
use std::iter::Peekable;

use super::declarations::Declaration;
use super::lexer::{Token, tokens};
use super::model::ProtoFile;
use crate::base::source::Span;

pub struct Branch<'a> {
    pub declaration: Declaration<'a>,
    pub children: Vec<Branch<'a>>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Fold {
    /// From a bracket to its match.
    Block,
    Comment,
    Imports,
}

/// In the order of the text.
pub fn tree(file: &ProtoFile) -> Vec<Branch<'_>> {
    let mut declarations: Vec<Declaration<'_>> = file.all_declarations().collect();
    declarations.sort_by_key(|it| (it.statement.start, Reverse(it.statement.end)));
    branches(&mut declarations.into_iter().peekable(), file.source.text.len())
}

fn branches<'a>(rest: &mut Peekable<impl Iterator<Item = Declaration<'a>>>, end: usize) -> Vec<Branch<'a>> {
    let mut siblings: Vec<Branch<'a>> = Vec::new();
    while let Some(declaration) = rest.next_if(|it| it.statement.start < end) {
        siblings.push(Branch { declaration, children: branches(rest, declaration.statement.end) });
    }
    siblings
}

/// Also those that lie within one line.
pub fn folds(file: &ProtoFile) -> Vec<(Fold, Span)> {
    let source = &file.source;
    let (mut folds, mut open): (Vec<(Fold, Span)>, Vec<usize>) = Default::default();
    for (_, span) in tokens(&source.text).filter(|(token, _)| *token == Token::Symbol) {
        match source.slice(&span) {
            "{" | "[" => open.push(span.start),
            "}" | "]" => folds.extend(open.pop().map(|start| (Fold::Block, start..span.end))),
            _ => {}
        }
    }
    let adjoin = |one: &Span, next: &Span| {
        source.starts_line(one.start)
            && source.starts_line(next.start)
            && source.line_of(next.start) == source.line_of(one.end) + 1
    };
    let runs = file.comments.chunk_by(adjoin).filter_map(|run| Some(run.first()?.start..run.last()?.end));
    folds.extend(runs.map(|run| (Fold::Comment, run)));
    if let (Some(first), Some(last)) = (file.imports.first(), file.imports.last()) {
        folds.push((Fold::Imports, first.statement.start..last.statement.end));
    }
    folds.sort_by_key(|(_, span)| span.start);
    folds
}
