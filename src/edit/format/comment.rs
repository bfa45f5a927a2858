//! The text of a comment, shaped for its place.

const TAB_WIDTH: usize = 8;
const END: &str = "*/";

/// The comment as `/* … */` on one line, so that code can follow it. A `//` comment that has one of those
/// marks in its text has no such form.
pub fn within_line(comment: &str) -> Option<String> {
    match comment.strip_prefix("//") {
        Some(text) if text.contains("/*") || text.contains(END) => None,
        Some(text) => Some(format!("/*{} */", text.trim_end())),
        None => Some(comment.split('\n').map(str::trim).collect::<Vec<&str>>().join(" ")),
    }
}

/// The lines that follow the first one of a block comment, indented from where it opens. Lines that all
/// start with one mark have it under the opening star, and others start under the first line's text.
pub fn later_lines(rest: &str) -> Vec<String> {
    let text_lines = || rest.split('\n').filter(|line| line.trim() != END);
    let first_mark = text_lines().next().and_then(mark_of);
    let shared_mark = first_mark.filter(|_| text_lines().all(|line| mark_of(line) == first_mark));
    let indented = text_lines().map(split_indentation).filter(|(_, text)| !text.is_empty());
    let margin = indented.map(|(width, _)| width).min().unwrap_or_default();

    let shaped = |line: &str| match (line.trim(), shared_mark) {
        ("", _) => String::new(),
        (END, Some(b'*')) => format!(" {END}"),
        (END, _) => END.to_owned(),
        (text, Some(_)) => format!(" {text}"),
        (_, None) => format!("   {}", without_margin(line, margin).trim_end()),
    };
    rest.split('\n').map(shaped).collect()
}

/// The byte that starts the line, unless it is that of a letter or a digit.
fn mark_of(line: &str) -> Option<u8> {
    line.trim().bytes().next().filter(|&byte| !char::from(byte).is_alphanumeric())
}

/// The width of the blanks that start a line, and the rest of it.
fn split_indentation(line: &str) -> (usize, &str) {
    let text = line.trim_start_matches([' ', '\t']);
    (line[..line.len() - text.len()].chars().fold(0, column_after), text)
}

/// Removes `margin` columns of blanks. What is left of a tab that crosses the margin becomes spaces.
fn without_margin(line: &str, margin: usize) -> String {
    let (mut column, mut rest) = (0, line.chars());
    while column < margin
        && let Some(blank) = rest.next()
    {
        column = column_after(column, blank);
    }
    " ".repeat(column.saturating_sub(margin)) + rest.as_str()
}

fn column_after(column: usize, blank: char) -> usize {
    if blank == '\t' { (column + 1).next_multiple_of(TAB_WIDTH) } else { column + 1 }
}
