//! The tokens of a file, each with the comments that belong to it.

use std::ops::{Index, IndexMut, Range};

use crate::schema::{self, Token as Kind};

/// A token's place in [`Tokens`].
pub type TokenId = usize;
/// Tokens that follow one another.
pub type Run = Range<TokenId>;

/// The white space in front of a token or a comment.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Gap {
    None,
    Spaces,
    LineBreak,
    BlankLine,
}

impl Gap {
    fn of(white_space: &str) -> Self {
        match white_space.bytes().filter(|&byte| byte == b'\n').count() {
            0 if white_space.is_empty() => Self::None,
            0 => Self::Spaces,
            1 => Self::LineBreak,
            _ => Self::BlankLine,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Comment<'a> {
    pub text: &'a str,
    pub gap: Gap,
}

pub struct Token<'a> {
    pub kind: Kind,
    /// Empty for the token that stands for the end of the file.
    pub text: &'a str,
    pub offset: usize,
    pub gap: Gap,
    pub leading: Vec<Comment<'a>>,
    pub trailing: Option<Comment<'a>>,
}

impl<'a> Token<'a> {
    /// The one in front of its comments, if it has any.
    pub fn first_gap(&mut self) -> &mut Gap {
        self.leading.first_mut().map_or(&mut self.gap, |comment| &mut comment.gap)
    }

    /// How many of its comments a blank line sets apart from it.
    fn comments_apart(&self) -> usize {
        let gaps = self.leading.iter().map(|comment| comment.gap).chain([self.gap]).enumerate();
        gaps.filter(|(_, gap)| *gap == Gap::BlankLine).last().map_or(0, |(count, _)| count)
    }

    /// Wherever they go, they stay a paragraph of their own.
    pub fn take_comments_apart(&mut self) -> Vec<Comment<'a>> {
        let mut apart: Vec<Comment<'a>> = self.leading.drain(..self.comments_apart()).collect();
        if let Some(first) = apart.first_mut() {
            first.gap = Gap::BlankLine;
        }
        apart
    }

    /// At the end of a body, buf keeps a blank line only above the comments that touch the `}`.
    pub fn pack_comments_apart(&mut self) {
        let count: usize = self.comments_apart();
        for comment in &mut self.leading[..count] {
            comment.gap = comment.gap.min(Gap::LineBreak);
        }
    }
}

/// Never empty: the last token is the end of the file.
pub struct Tokens<'a>(Vec<Token<'a>>);

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut tokens: Vec<Token<'a>> = Vec::new();
        let mut comments: Vec<Comment<'a>> = Vec::new();
        let mut end_of_last = 0;
        let end_of_file = (Kind::Symbol, text.len()..text.len());
        for (kind, span) in schema::tokens(text).chain([end_of_file]) {
            let gap = Gap::of(&text[end_of_last..span.start]);
            let (offset, text) = (span.start, &text[span.clone()]);
            end_of_last = span.end;
            if kind == Kind::Comment {
                comments.push(Comment { text, gap });
                continue;
            }
            if let Some(previous) = tokens.last_mut()
                && first_comment_trails(&comments, gap, text.is_empty())
            {
                previous.trailing = Some(comments.remove(0));
            }
            let leading = std::mem::take(&mut comments);
            tokens.push(Token { kind, text, offset, gap, leading, trailing: None });
        }
        Self(tokens)
    }

    pub fn end_of_file(&self) -> TokenId {
        self.0.len() - 1
    }

    pub fn run(&self, run: &Run) -> &[Token<'a>] {
        &self.0[run.clone()]
    }

    /// Whether a comment stands between a token and the next one that is written.
    pub fn have_comment_between(&self, one: TokenId, next: TokenId) -> bool {
        self[one].trailing.is_some() || !self[next].leading.is_empty()
    }

    /// Puts the comment behind an opening bracket on a line of its own.
    pub fn move_comment_inside(&mut self, open: TokenId) {
        if let Some(comment) = self.0[open].trailing.take() {
            self.0[open + 1].leading.insert(0, Comment { gap: Gap::LineBreak, ..comment });
        }
    }

    /// Hands the comments of a token that will not be written to its neighbours. `before` is the last
    /// token that will be.
    pub fn leave_out(&mut self, id: TokenId, before: Option<TokenId>) {
        let mut comments = std::mem::take(&mut self.0[id].leading);
        let trailing = self.0[id].trailing.take();
        match before {
            Some(before) if self[before].trailing.is_none() => {
                self.0[before].trailing = trailing;
            }
            _ => comments.extend(trailing),
        }
        if !comments.is_empty() {
            let next = &mut self.0[id + 1];
            comments.append(&mut next.leading);
            next.leading = comments;
        }
    }
}

impl<'a> Index<TokenId> for Tokens<'a> {
    type Output = Token<'a>;

    fn index(&self, id: TokenId) -> &Token<'a> {
        &self.0[id]
    }
}

impl IndexMut<TokenId> for Tokens<'_> {
    fn index_mut(&mut self, id: TokenId) -> &mut Self::Output {
        &mut self.0[id]
    }
}

/// Whether the first of the comments between two tokens belongs to the token before. It must start on
/// that token's line, and not be the only thing in front of the next token on its line.
fn first_comment_trails(comments: &[Comment<'_>], last_gap: Gap, is_end_of_file: bool) -> bool {
    let breaks_line = |comment: &Comment<'_>| comment.gap >= Gap::LineBreak || comment.text.contains('\n');
    match comments {
        [] => false,
        [first, ..] if first.gap >= Gap::LineBreak => false,
        [only] => last_gap >= Gap::LineBreak || only.text.starts_with("//"),
        several => last_gap >= Gap::LineBreak || is_end_of_file || several.iter().any(breaks_line),
    }
}
