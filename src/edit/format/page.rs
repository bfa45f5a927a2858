//! Writes tokens with their comments, and keeps track of spaces, lines and indentation.

use super::comment;
use super::tokens::{Comment, Gap, TokenId, Tokens};

const INDENT: &str = "  ";

/// Where a token goes, which decides where the comments in front of it go.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Placement {
    /// On the current line, and so do its comments.
    SameLine,
    /// On a new line below its comments. It keeps a blank line in front of it, and one in front of them.
    Paragraph,
    /// On a new line directly below its comments, which keep a blank line in front of them.
    NewLine,
    /// As `Paragraph`, but a block comment that was in front of it on its line stays there.
    Element,
}

/// What follows a token, which decides the form of the comment behind it.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Then {
    MoreCode,
    LineEnd,
}

pub struct Page<'a> {
    pub tokens: &'a Tokens<'a>,
    text: String,
    level: usize,
    /// The brackets opened on this line less those closed. Its sign moves the next line in or out.
    balance: isize,
    /// The last token opened a block, which starts with no blank line.
    is_block_start: bool,
    wants_space: bool,
    /// The line ends in a `//` comment, though the statement goes on.
    wants_break: bool,
    /// There a `(` opens a type, and elsewhere an option's name, which a comment may touch.
    pub is_in_signature: bool,
}

impl<'a> Page<'a> {
    pub fn new(tokens: &'a Tokens<'a>, capacity: usize) -> Self {
        Self {
            tokens,
            text: String::with_capacity(capacity),
            level: 0,
            balance: 0,
            is_block_start: false,
            wants_space: false,
            wants_break: false,
            is_in_signature: false,
        }
    }

    pub fn finish(mut self) -> String {
        self.comments_above(&self.tokens[self.tokens.end_of_file()].leading);
        self.text
    }

    pub fn inline(&mut self, id: TokenId) {
        self.token(id, Placement::SameLine, Then::MoreCode);
    }

    pub fn token(&mut self, id: TokenId, place: Placement, then: Then) {
        self.token_as(self.tokens[id].text, id, place, then);
    }

    /// Writes `text` with the comments of the token `id`.
    pub fn token_as(&mut self, text: &str, id: TokenId, place: Placement, then: Then) {
        let token = &self.tokens[id];
        let (opens, closes) = (matches!(text, "{" | "[" | "(" | "<"), matches!(text, "}" | "]" | ")" | ">"));

        let (above, beside): (&[Comment<'_>], &[Comment<'_>]) = match (place, token.leading.as_slice()) {
            (Placement::SameLine, all) => (&[], all),
            (Placement::Element, all @ [first, ..])
                if first.gap >= Gap::LineBreak && token.gap < Gap::LineBreak =>
            {
                all.split_at(all.len() - 1)
            }
            (_, all) => (all, &[]),
        };
        if place != Placement::SameLine {
            self.comments_above(above);
            let gap: Gap = beside.first().map_or(token.gap, |comment| comment.gap);
            let is_first_in_block = self.is_block_start && above.is_empty();
            if place != Placement::NewLine && gap == Gap::BlankLine && !is_first_in_block {
                self.blank_line();
            }
            self.indent(self.level.saturating_sub(usize::from(closes)));
        }
        let is_spaced: bool = self.wants_space || place == Placement::Element || text == ":";
        for comment in beside {
            self.wants_space |= is_spaced || closes || matches!(text, ";" | ",") || comment.gap != Gap::None;
            self.comment_within_line(comment);
        }
        self.wants_space |= !beside.is_empty() && (is_spaced || token.gap != Gap::None);

        self.write(text);
        self.balance += isize::from(opens) - isize::from(closes);
        self.is_block_start = opens;

        if let Some(comment) = &token.trailing {
            self.space();
            match then {
                Then::MoreCode => self.comment_within_line(comment),
                Then::LineEnd => self.comment(comment.text),
            }
        }
        if then == Then::LineEnd {
            self.end_line();
        }
    }

    /// Asks for a space, which is left out where the line ends or punctuation follows.
    pub fn space(&mut self) {
        self.wants_space = true;
    }

    pub fn write(&mut self, text: &str) {
        if self.wants_break {
            self.line_break();
            self.indent(self.level + 1);
        }
        if std::mem::take(&mut self.wants_space)
            && !self.text.ends_with([' ', '\n'])
            && !text.starts_with([';', ',', ')', ']', '}', '>'])
        {
            self.text.push(' ');
        }
        self.text.push_str(text);
    }

    pub fn end_line(&mut self) {
        self.line_break();
        self.settle_level();
    }

    fn is_at_line_start(&self) -> bool {
        self.text.ends_with('\n')
    }

    /// A file starts with none.
    fn blank_line(&mut self) {
        if !self.text.is_empty() {
            self.end_line();
        }
    }

    /// Lets the brackets that this line has so far take effect, apart from those that follow.
    pub fn settle_level(&mut self) {
        self.level = self.level.saturating_add_signed(std::mem::take(&mut self.balance).signum());
    }

    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.level += 1;
        write(self);
        self.level = self.level.saturating_sub(1);
    }

    /// Indents the line, if it has not begun.
    fn begin_line(&mut self) {
        self.indent(self.level);
    }

    fn indent(&mut self, level: usize) {
        if self.is_at_line_start() {
            self.text.extend(std::iter::repeat_n(INDENT, level));
        }
    }

    fn line_break(&mut self) {
        self.text.push('\n');
        (self.wants_space, self.wants_break) = (false, false);
    }

    fn comments_above(&mut self, comments: &[Comment<'_>]) {
        let mut keeps_gap = !self.is_block_start;
        for comment in comments {
            if keeps_gap && comment.gap == Gap::BlankLine {
                self.blank_line();
            }
            keeps_gap = true;
            self.begin_line();
            self.comment(comment.text);
            self.line_break();
        }
    }

    fn comment(&mut self, text: &str) {
        let Some((first, rest)) = text.split_once('\n') else { return self.write(text.trim_end()) };
        self.write(first.trim_end());
        for line in comment::later_lines(rest) {
            self.end_line();
            if !line.is_empty() {
                self.begin_line();
                self.write(&line);
            }
        }
    }

    fn comment_within_line(&mut self, comment: &Comment<'_>) {
        self.wants_space &= self.is_in_signature || !self.text.ends_with('(');
        if let Some(text) = comment::within_line(comment.text) {
            self.write(&text);
        } else {
            self.write(comment.text.trim_end());
            self.wants_break = true;
        }
    }
}
