//! The parser's place in the tokens, and the moves that every part of the grammar makes.

use super::lexer::{Lexer, Token};
use crate::base::limits;
use crate::base::source::Span;

pub(super) type Parsed<T> = Result<T, SyntaxError>;

#[derive(Clone)]
pub(super) enum SyntaxError {
    Expected(&'static str, Span),
    TooDeep(Span),
}

impl SyntaxError {
    pub fn span(&self) -> &Span {
        let (Self::Expected(_, span) | Self::TooDeep(span)) = self;
        span
    }
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub token: Token,
    pub span: Span,
    pub comments: Vec<Span>,
    /// Between `if`, `for` or `switch` and its block, where `name {` does not start a literal.
    pub is_in_header: bool,
    /// In an outline. Generated tables would fill the memory, and only their types matter.
    pub skips_literals: bool,
    /// The mistakes that were passed over. `None` for a parser that stops at the first.
    pub mistakes: Option<Vec<Mistake>>,
    lexer: Lexer<'a>,
    previous_end: usize,
    depth: usize,
}

pub(super) struct Mistake {
    pub error: SyntaxError,
    /// The text that is missing from the tree because of it.
    pub dropped: Span,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        let mut parser = Self {
            text,
            token: Token::End,
            span: offset..offset,
            comments: Vec::new(),
            is_in_header: false,
            skips_literals: false,
            mistakes: None,
            lexer: Lexer::new(text, offset),
            previous_end: offset,
            depth: 0,
        };
        parser.advance();
        parser
    }

    /// Returns the span of the token that it leaves.
    pub fn advance(&mut self) -> Span {
        self.previous_end = self.span.end;
        loop {
            match self.lexer.next() {
                (Token::Comment, span) => self.comments.push(span),
                (token, span) => {
                    self.token = token;
                    return std::mem::replace(&mut self.span, span);
                }
            }
        }
    }

    /// The tokens after the current one.
    pub fn ahead(&self) -> impl Iterator<Item = Token> + use<'a> {
        let mut lexer = self.lexer;
        let tokens = std::iter::repeat_with(move || lexer.next().0);
        tokens.filter(|token| *token != Token::Comment).take_while(|token| *token != Token::End)
    }

    pub fn peek(&self) -> Token {
        self.ahead().next().unwrap_or(Token::End)
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let is_there = self.token == token;
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn expect(&mut self, token: Token, description: &'static str) -> Parsed<Span> {
        if self.token == token { Ok(self.advance()) } else { self.expected(description) }
    }

    pub fn expected<T>(&self, description: &'static str) -> Parsed<T> {
        Err(SyntaxError::Expected(description, self.span.clone()))
    }

    pub fn name(&mut self) -> Parsed<Span> {
        self.expect(Token::Name, "a name")
    }

    /// From `start` to the end of the last token that was taken.
    pub fn since(&self, start: usize) -> Span {
        start..self.previous_end
    }

    /// Go lets the semicolon go before a closing bracket.
    pub fn end_of_line(&mut self) -> Parsed<()> {
        if self.eat(Token::Semicolon) || matches!(self.token, Token::CloseParen | Token::CloseBrace) {
            return Ok(());
        }
        self.expected("the end of the line")
    }

    /// Counts a level of the tree, until the enclosing [`Self::nested`] ends.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::GO_DEPTH { Err(SyntaxError::TooDeep(self.span.clone())) } else { Ok(()) }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deepen()?;
        let parsed = parse(self)?;
        self.depth = depth;
        Ok(parsed)
    }

    /// Parses what stands within brackets, which lift the limits of a header.
    pub fn enclosed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let was_in_header = std::mem::replace(&mut self.is_in_header, false);
        let parsed = parse(self)?;
        self.is_in_header = was_in_header;
        Ok(parsed)
    }

    /// From the opening bracket at hand to `close`: items with commas between them, and perhaps after the last.
    pub fn list<T>(&mut self, close: Token, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.advance();
        self.enclosed(|parser| {
            let mut items: Vec<T> = Vec::new();
            while !parser.eat(close) {
                items.extend(parser.indented_item(|parser| {
                    let item: T = item(parser)?;
                    if parser.token != close {
                        parser.expect(Token::Comma, "a comma or the closing bracket")?;
                    }
                    Ok(item)
                })?);
            }
            Ok(fitted(items))
        })
    }

    /// From the opening bracket at hand to `close`: one item on each line.
    pub fn lines<T>(&mut self, close: Token, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.advance();
        let mut items: Vec<T> = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.end_of_line()?;
        }
        Ok(fitted(items))
    }

    /// A statement, an element or an argument. One that fails is dropped if it starts an indented line.
    pub fn indented_item<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.item_or_drop(item, |before| !before.is_empty() && before.trim_start().is_empty())
    }

    /// A declaration of the top level. One that fails is dropped.
    pub fn top_item<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.item_or_drop(item, |_| true)
    }

    /// Brackets cannot be trusted around a mistake, so the indentation says where its item ends.
    fn item_or_drop<T>(
        &mut self,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
        may_drop_after: fn(&str) -> bool,
    ) -> Parsed<Option<T>> {
        let (start, depth, is_in_header) = (self.span.start, self.depth, self.is_in_header);
        let error: SyntaxError = match item(self) {
            Ok(item) => return Ok(Some(item)),
            Err(error) => error,
        };
        let line_start: usize = self.text[..start].rfind('\n').map_or(0, |end| end + 1);
        let Some(mistakes) = &mut self.mistakes else { return Err(error) };
        let is_recoverable: bool = matches!(error, SyntaxError::Expected(..))
            && mistakes.len() < limits::SYNTAX_MISTAKES
            && start < self.text.len()
            && may_drop_after(&self.text[line_start..start]);
        if !is_recoverable {
            return Err(error);
        }
        let end: usize = end_of_hanging_lines(self.text, line_start);
        mistakes.push(Mistake { error, dropped: start..end });
        self.comments.truncate(self.comments.partition_point(|comment| comment.start < end));
        (self.depth, self.is_in_header) = (depth, is_in_header);
        (self.lexer, self.span) = (Lexer::new(self.text, end), end..end);
        self.advance();
        Ok(None)
    }

    /// Passes over the block that opens here, and keeps only its comments.
    pub fn skip_block(&mut self) -> Parsed<()> {
        let mut open: usize = 1;
        while open > 0 {
            (self.token, self.span) = self.lexer.next_brace();
            match self.token {
                Token::OpenBrace => open += 1,
                Token::CloseBrace => open -= 1,
                Token::Comment => self.comments.push(self.span.clone()),
                _ => return self.expected("`}`"),
            }
        }
        self.advance();
        Ok(())
    }
}

/// Most lists of a tree have one item, and a `Vec` grows to four at once.
pub(super) fn fitted<T>(mut items: Vec<T>) -> Vec<T> {
    items.shrink_to_fit();
    items
}

/// The end of the line at `start` and of those that hang from it: the ones that are indented further, and
/// closing brackets that are indented alike.
fn end_of_hanging_lines(text: &str, start: usize) -> usize {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut lines = text[start..].split_inclusive('\n');
    let first: &str = lines.next().unwrap_or_default();
    let hangs = |line: &&str| {
        let is_closer: bool = line.trim_start().starts_with(['}', ')', ']']);
        line.trim().is_empty()
            || indentation(line) > indentation(first)
            || (indentation(line) == indentation(first) && is_closer)
    };
    start + first.len() + lines.take_while(hangs).map(str::len).sum::<usize>()
}
