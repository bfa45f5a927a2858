//! Which comments protoc gives to which declaration. protox drops blank lines from block comments
//! and decides some cases differently, so its answer is replaced as a whole.

use std::collections::HashMap;

use crate::base::source::Span;
use crate::schema::{Token, tokens};

#[derive(Debug, Default)]
pub struct Comments {
    pub detached: Vec<String>,
    pub leading: Option<String>,
    pub trailing: Option<String>,
}

/// The comments of each declaration, by the offset of its first token.
pub fn by_declaration(text: &str) -> HashMap<usize, Comments> {
    let mut found = HashMap::new();
    // Comments count only in the gap after a `;`, `{` or `}` that ends a declaration, and at the top.
    let mut gap = Some(Gap { text, after: None, comments: Vec::new() });
    let (mut upcoming, mut start) = (Comments::default(), 0);
    let (mut previous, mut value_depth): (&str, usize) = ("", 0);
    for (token, span) in tokens(text).chain([(Token::Symbol, text.len()..text.len())]) {
        if token == Token::Comment {
            gap.iter_mut().for_each(|gap| gap.comments.push(span.clone()));
            continue;
        }
        if let Some(gap) = gap.take() {
            let mut split = gap.split(&span);
            let ended_declaration = gap.after.is_some_and(|end| end - start > 1 && previous != "}");
            if ended_declaration {
                found.insert(start, Comments { trailing: split.trailing.take(), ..upcoming });
            } else if previous == ";" {
                // An empty statement hands on what stood above it.
                split.detached.splice(0..0, upcoming.detached);
            }
            (upcoming, start) = (split, span.start);
        }
        match &text[span.clone()] {
            "{" if value_depth > 0 || previous == "=" => value_depth += 1,
            "}" if value_depth > 0 => value_depth -= 1,
            ";" | "{" | "}" if value_depth == 0 => {
                gap = Some(Gap { text, after: Some(span.end), comments: Vec::new() })
            }
            _ => {}
        }
        previous = &text[span];
    }
    found
}

/// The blanks and comments between two tokens.
struct Gap<'a> {
    text: &'a str,
    /// Where the token before ends. `None` at the top of the file.
    after: Option<usize>,
    comments: Vec<Span>,
}

/// A block comment, or line comments on consecutive lines.
struct Group {
    content: String,
    span: Span,
    /// It starts on the line of the token before.
    is_beside: bool,
}

impl Gap<'_> {
    /// `trailing` is for the token before the gap, and the rest for the token `next`.
    fn split(&self, next: &Span) -> Comments {
        let mut groups = self.groups();
        let (Some(first), Some(last)) = (groups.first(), groups.last()) else { return Comments::default() };
        let is_scope_end = matches!(&self.text[next.clone()], "" | "}" | "]" | ")");
        // A lone comment with a token on either side of it, on its own lines, is neither's.
        let is_between = groups.len() == 1
            && first.is_beside
            && !next.is_empty()
            && self.newlines(first.span.end, next.start) == 0;
        let leads = !last.is_beside && !is_scope_end && self.newlines(last.span.end, next.start) <= 1;
        let trails =
            self.after.is_some_and(|after| self.newlines(after, first.span.start) <= 1) && !is_between;

        let leading = groups.pop_if(|_| leads);
        let trailing = (trails && !groups.is_empty()).then(|| groups.remove(0));
        let content =
            |group: Option<Group>| group.map(|group| group.content).filter(|content| !content.is_empty());
        Comments {
            detached: groups.into_iter().map(|group| group.content).collect(),
            leading: content(leading),
            trailing: content(trailing),
        }
    }

    fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for span in &self.comments {
            let comment = &self.text[span.clone()];
            let is_beside =
                groups.is_empty() && self.after.is_some_and(|after| self.newlines(after, span.start) == 0);
            let Some(line) = comment.strip_prefix("//") else {
                groups.push(Group { content: block_content(comment), span: span.clone(), is_beside });
                continue;
            };
            let content = [line, if span.end < self.text.len() { "\n" } else { "" }].concat();
            let continues = |group: &&mut Group| {
                !group.is_beside
                    && self.text[group.span.clone()].starts_with("//")
                    && self.newlines(group.span.end, span.start) == 1
            };
            match groups.last_mut().filter(continues) {
                Some(group) => {
                    group.span.end = span.end;
                    group.content += &content;
                }
                None => groups.push(Group { content, span: span.clone(), is_beside }),
            }
        }
        groups
    }

    fn newlines(&self, from: usize, to: usize) -> usize {
        self.text[from..to].matches('\n').count()
    }
}

/// Each line after the first loses its indentation and one `*`.
fn block_content(comment: &str) -> String {
    let mut lines = comment["/*".len()..comment.len() - "*/".len()].split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let rest = lines
        .map(|line| line.trim_start_matches([' ', '\t', '\r', '\x0b', '\x0c']))
        .map(|line| line.strip_prefix('*').unwrap_or(line));
    std::iter::once(first).chain(rest).collect()
}
