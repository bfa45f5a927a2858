//! Lines of Go text: indenting them, and taking a statement or an element out from between others.

use crate::base::fix::TextEdit;
use crate::base::source::{Source, Span};
use crate::golang::syntax::{GoFile, Stmt};

/// The blanks that start the line of `offset`.
pub fn indent_at(source: &Source, offset: usize) -> &str {
    let line: &str = source.after(source.line_start(source.line_of(offset)));
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// `text` with `indent` in front of each line but the first and the empty ones.
pub fn indented(text: &str, indent: &str) -> String {
    let mut lines = text.split('\n');
    let mut result: String = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        result.extend(["\n", if line.is_empty() { "" } else { indent }, line]);
    }
    result
}

/// The text of `span` as it would read at the left margin.
pub fn dedented(source: &Source, span: &Span) -> String {
    spliced(source, span, &[])
}

/// As [`dedented`], with those of `changes` made that lie in `span`. They are in order.
pub fn spliced(source: &Source, span: &Span, changes: &[(Span, String)]) -> String {
    let (mut text, mut done) = (String::new(), span.start);
    for (changed, new) in changes.iter().filter(|(changed, _)| span.contains(&changed.start)) {
        text.extend([source.slice(&(done..changed.start)), new]);
        done = changed.end;
    }
    text += source.slice(&(done..span.end));
    text.replace("\r\n", "\n").replace(&format!("\n{}", indent_at(source, span.start)), "\n")
}

/// Code as it follows a verb in a finding's help: one line in backticks, or several below a colon.
pub fn quoted(lines: &[String]) -> String {
    match lines {
        [line] => format!(" `{line}`"),
        _ => lines.iter().fold(":".to_owned(), |text, line| text + "\n    " + &line.replace('\t', "    ")),
    }
}

/// `head { body }`, on lines of their own.
pub fn block(head: &str, body: &str) -> String {
    format!("{head} {{\n\t{}\n}}", indented(body, "\t"))
}

/// Gives each of the `statements` of a one-line `block` a line of its own.
pub fn opened(source: &Source, block: &Span, statements: &[Stmt]) -> Vec<TextEdit> {
    let outer: &str = indent_at(source, block.start);
    let (mut edits, mut end): (Vec<TextEdit>, usize) = (Vec::new(), block.start + "{".len());
    for statement in statements {
        edits.push(TextEdit::new(end..statement.span.start, format!("\n{outer}\t")));
        end = statement.span.end;
    }
    edits.push(TextEdit::new(end..block.end - "}".len(), format!("\n{outer}")));
    edits
}

/// Where the comments directly above `offset` start, or else `offset`.
pub fn start_of_comments(file: &GoFile, offset: usize) -> usize {
    file.source.comments_above(&file.comments, offset).first().map_or(offset, |comment| comment.start)
}

/// The end of the line, if only a comma and a comment follow `offset` on it.
pub fn end_of_line(file: &GoFile, offset: usize) -> Option<usize> {
    let rest: &str = file.source.after(offset);
    let code_end: usize = offset + usize::from(rest.starts_with(','));
    let end: usize =
        file.source.comment_beside(&file.comments, code_end).map_or(code_end, |comment| comment.end);
    file.source.after(end).trim().is_empty().then_some(end)
}

/// Removes a statement or an element with its line. The comment above it goes too, unless it also
/// heads the code that follows.
pub fn removal(file: &GoFile, span: &Span) -> TextEdit {
    let source: &Source = &file.source;
    let Some(end) = end_of_line(file, span.end).filter(|_| source.starts_line(span.start)) else {
        return TextEdit::new(with_separator(source, span), "");
    };
    let below: &str = source.after(source.lines_around(&(span.start..end)).end).trim();
    let heads_more = !(below.is_empty() || below.starts_with(['}', '/']));
    let start: usize = if heads_more { span.start } else { start_of_comments(file, span.start) };
    TextEdit::new(source.lines_around(&(start..end)), "")
}

/// As [`removal`], for code whose work other code goes on with. Its comments stay.
pub fn removal_keeping_comments(file: &GoFile, span: &Span) -> TextEdit {
    let source: &Source = &file.source;
    let Some(end) = end_of_line(file, span.end).filter(|_| source.starts_line(span.start)) else {
        return TextEdit::new(with_separator(source, span), "");
    };
    let beside: &str = source.slice(&(span.end..end)).trim_start_matches([',', ' ', '\t']);
    if beside.is_empty() {
        TextEdit::new(source.lines_around(&(span.start..end)), "")
    } else {
        TextEdit::new(span.start..end - beside.len(), "")
    }
}

/// `span` and the comma or semicolon that parts it from a neighbour.
fn with_separator(source: &Source, span: &Span) -> Span {
    let after: &str = source.after(span.end);
    let rest: Option<&str> = after.strip_prefix([',', ';']);
    let before: &str = source.slice(&(0..span.start)).trim_end();
    let is_after_comment = source.before(before.len()).contains("//") && source.starts_line(span.start);
    match (rest.map(str::trim_start), before.strip_suffix([',', ';']).filter(|_| !is_after_comment)) {
        (Some(rest), _) if !rest.is_empty() => span.start..span.end + after.len() - rest.len(),
        (_, Some(kept)) => kept.len()..span.end,
        // It ends the line that opens the literal.
        (Some(_), None) => span.start..span.end + ",".len(),
        (None, None) => span.clone(),
    }
}

/// The blank lines that a removal at `offset` left doubled, or next to a brace.
pub fn stray_blank_lines(source: &Source, offset: usize) -> Option<Span> {
    let text: &str = &source.text;
    let (before, after) = (text.get(..offset)?.trim_end(), text.get(offset..)?.trim_start());
    let first: usize = source.line_of(before.len()) + 1;
    let next_code: usize = source.line_of(text.len() - after.len());
    let is_at_brace = before.ends_with(['{', '(']) || after.starts_with(['}', ')']);
    let first_stray: usize = if is_at_brace { first } else { first + 1 };
    (first_stray < next_code).then(|| source.line_start(first_stray)..source.line_start(next_code))
}
