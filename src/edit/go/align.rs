//! The columns that gofmt keeps: values after their keys, and comments beside code.

use super::edited::Edited;
use super::layout;
use crate::base::fix::TextEdit;
use crate::base::source::{Source, Span};
use crate::golang::syntax::{Block, Element, Expr, ExprKind, GoFile, Node, Stmt};

/// Keys of up to this length always share a column.
const SHORT_KEY: usize = 40;
/// A longer key starts a new column if it is this many times longer or shorter than those above.
const KEY_RATIO: f64 = 2.5;

/// gofmt keeps a function on one line up to this width, and a closure up to one more.
const ONE_LINE_FUNCTION: usize = 104;

/// Drops the blank lines that removals left, and closes up the literals that they emptied.
pub fn closings(edited: &Edited) -> Vec<TextEdit> {
    let source: &Source = &edited.file.source;
    let mut spans: Vec<Span> = Vec::new();
    edited.file.each_node(&mut |node| {
        if let Node::Expr(expr) = node
            && matches!(&expr.kind, ExprKind::Composite { elements, .. } if elements.is_empty())
            && edited.edited_ranges.touch(&expr.span)
        {
            let close: usize = expr.span.end - 1;
            let before: &str = source.slice(&(expr.span.start..close)).trim_end();
            spans.extend(before.ends_with('{').then(|| expr.span.start + before.len()..close));
        }
    });
    let removals = edited
        .edited_ranges
        .0
        .iter()
        .filter(|range| range.is_empty() && source.before(range.start).is_empty());
    spans.extend(removals.filter_map(|range| layout::stray_blank_lines(source, range.start)));
    spans.into_iter().filter(|span| !span.is_empty()).map(|span| TextEdit::new(span, "")).collect()
}

/// Gives lines of their own to the statements of each function that has outgrown its one line.
pub fn openings(edited: &Edited) -> Vec<TextEdit> {
    let file: &GoFile = &edited.file;
    let declared = file.functions.iter().filter_map(|it| Some((&it.span, file.body(it)?, ONE_LINE_FUNCTION)));
    let mut functions: Vec<(&Span, &Block, usize)> = declared.collect();
    file.each_node(&mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Closure(closure), span }) = node {
            functions.push((span, &closure.body, ONE_LINE_FUNCTION + 1));
        }
    });
    let mut edits: Vec<TextEdit> = Vec::new();
    for (span, block, width) in functions {
        let is_one_line = |span: &Span| file.source.line_of(span.start) == file.source.line_of(span.end);
        let is_too_wide = is_one_line(span) && file.text(span).chars().count() > width;
        if edited.edited_ranges.touch(span) && is_too_wide && !block.statements.is_empty() {
            edits.extend(layout::opened(&file.source, &block.span, &block.statements));
        }
    }
    edits
}

/// Realigns each run of lines that has an edit in it or next to it.
pub fn columns(edited: &Edited) -> Vec<TextEdit> {
    let file: &GoFile = &edited.file;
    let mut lists: Vec<Vec<Row>> = vec![file.imports.iter().map(|import| Row::plain(&import.span)).collect()];
    let mut statements: Vec<Row> = Vec::new();
    file.each_node(&mut |node| match node {
        Node::Expr(expr) => {
            if let ExprKind::Composite { elements, .. } = &expr.kind
                && edited.edited_ranges.touch(&expr.span)
            {
                lists.push(elements.iter().map(Row::of).collect());
            }
        }
        Node::Stmt(Stmt { span, .. }) => {
            if file.source.starts_line(span.start)
                && file.source.line_of(span.start) == file.source.line_of(span.end)
            {
                statements.push(Row::plain(span));
            }
        }
    });
    statements.sort_by_key(|row| row.span.start);
    lists.push(statements);

    let sections = lists.iter().flat_map(|rows| sections(&file.source, rows));
    let is_touched = |section: &&[Row]| {
        let ends = section.first().zip(section.last());
        ends.is_some_and(|(first, last)| {
            edited.edited_ranges.touch(&with_neighbours(&file.source, first.span.start..last.span.end))
        })
    };
    sections.filter(is_touched).flat_map(|section| align(file, section)).collect()
}

/// The lines of `span`, and the one on each side.
fn with_neighbours(source: &Source, span: Span) -> Span {
    source.line_start(source.line_of(span.start) - 1)..source.line_start(source.line_of(span.end) + 2)
}

/// An element, a statement or an import.
struct Row {
    span: Span,
    /// A key, and where its value starts.
    key: Option<(Span, usize)>,
}

impl Row {
    fn plain(span: &Span) -> Self {
        Self { span: span.clone(), key: None }
    }

    fn of(element: &Element) -> Self {
        let key = element.key.as_ref().map(|key| (key.span.clone(), element.value.span.start));
        Self { span: element.span(), key }
    }

    /// What gofmt compares to decide whether two lines share a column.
    fn size(&self) -> Option<usize> {
        self.key.as_ref().map(|(key, _)| key.len())
    }
}

/// The runs of rows that gofmt aligns together.
fn sections<'r>(source: &Source, rows: &'r [Row]) -> Vec<&'r [Row]> {
    let is_one_line = |row: &Row| !source.slice(&row.span).contains('\n');
    let mut sections: Vec<&[Row]> = Vec::new();
    let mut start: usize = 0;
    // The logarithms of the sizes since the last break. A blank line and a comment's line are breaks.
    let (mut sum, mut count): (f64, f64) = (0.0, 0.0);
    for (index, pair) in rows.windows(2).enumerate() {
        let (above, row) = (&pair[0], &pair[1]);
        if let Some(size) = above.size() {
            (sum, count) = (sum + (size as f64).ln(), count + 1.0);
        }
        let is_out_of_scale = above.size().zip(row.size()).is_some_and(|(size_above, size)| {
            let ratio: f64 = size as f64 / (sum / count).exp();
            size.max(size_above) > SHORT_KEY && (ratio >= KEY_RATIO || ratio * KEY_RATIO <= 1.0)
        });
        let gap: &str = source.slice(&(above.span.end..row.span.start));
        let is_apart = gap.matches('\n').count() > 1;
        let is_break = is_out_of_scale || is_apart || !is_one_line(above) || !is_one_line(row);
        let is_below = gap.matches('\n').count() == 1
            && source.starts_line(above.span.start)
            && source.before(above.span.start) == source.before(row.span.start);
        if is_break {
            (sum, count) = (0.0, 0.0);
        }
        if is_break || !is_below {
            sections.push(&rows[start..=index]);
            start = index + 1;
        }
    }
    sections.push(rows.get(start..).unwrap_or_default());
    sections
}

fn align(file: &GoFile, section: &[Row]) -> Vec<TextEdit> {
    let width = |span: &Span| file.text(span).chars().count();
    let key_width: usize =
        section.iter().filter_map(|row| row.key.as_ref()).map(|(key, _)| width(key)).max().unwrap_or(0);
    let mut gaps: Vec<(Span, usize)> = Vec::new();
    // For each row with a comment: the gap before that, and how wide the code will be.
    let mut comments: Vec<Option<(Span, usize)>> = Vec::new();
    for row in section {
        let code_end: usize = row.span.end + usize::from(file.source.after(row.span.end).starts_with(','));
        let code_width: usize = match &row.key {
            Some((key, value)) => {
                gaps.push((key.end + ":".len()..*value, key_width - width(key) + 1));
                key_width + ": ".len() + width(&(*value..code_end))
            }
            None => width(&(row.span.start..code_end)),
        };
        let comment: Option<&Span> = file.source.comment_beside(&file.comments, code_end);
        comments.push(comment.map(|comment| (code_end..comment.start, code_width)));
    }
    for run in comments.split(Option::is_none) {
        let widest: usize = run.iter().flatten().map(|(_, width)| *width).max().unwrap_or(0);
        gaps.extend(run.iter().flatten().map(|(gap, width)| (gap.clone(), widest - width + 1)));
    }
    let is_wrong = |(gap, blanks): &(Span, usize)| {
        gap.len() != *blanks && file.text(gap).trim_matches([' ', '\t']).is_empty()
    };
    gaps.into_iter().filter(is_wrong).map(|(gap, blanks)| TextEdit::new(gap, " ".repeat(blanks))).collect()
}
