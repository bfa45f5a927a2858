//! Users' text, made safe for a terminal and for Markdown.

use crate::base::names;

/// Users' text on one line, which cannot move the cursor.
pub fn line(text: &str) -> String {
    names::printable(&text.replace(['\t', '\n'], " "))
}

/// A code span, in which Markdown reads no markup, link or mention.
pub fn code(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) =
        ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", line(text))
}

/// A message of ours, which has names in backticks. Any other word that is not plain becomes code too.
pub fn prose(text: &str) -> String {
    let is_plain = |word: &str| {
        word.trim_end_matches([':', ',', ';', '.'])
            .chars()
            .all(|it| it.is_alphanumeric() || "'-→".contains(it))
    };
    let words = |part: &str| {
        let words =
            part.split([' ', '\n']).map(|word| if is_plain(word) { word.to_owned() } else { code(word) });
        words.collect::<Vec<_>>().join(" ")
    };
    // Two spans that touch would be read as one with another fence.
    let mut marked = String::new();
    for (index, part) in text.split('`').enumerate() {
        let next = if index % 2 == 0 { words(part) } else { code(part) };
        marked += if marked.ends_with('`') && next.starts_with('`') { " " } else { "" };
        marked += &next;
    }
    marked
}
