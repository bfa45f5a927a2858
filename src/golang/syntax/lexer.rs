//! Splits Go text into tokens, with the semicolons that Go reads at the ends of lines.

use memchr::{memchr, memmem};

use super::tree::{Jump, Operator};
use crate::base::source::Span;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Token {
    Name,
    Number,
    /// A string or a rune.
    Quoted,
    Operator(Operator),
    /// `+=` and its like.
    AssignWith(Operator),
    Assign,
    Define,
    /// `++` or `--`.
    Step,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Dot,
    Ellipsis,
    Colon,
    Semicolon,
    Case,
    Chan,
    Const,
    Default,
    Else,
    For,
    Func,
    If,
    Import,
    Interface,
    Jump(Jump),
    Go,
    Defer,
    Map,
    Package,
    Range,
    Return,
    Select,
    Struct,
    Switch,
    Type,
    Var,
    Comment,
    /// A stray character, or a string or comment that does not end.
    Invalid,
    End,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a [u8],
    offset: usize,
    /// After the last token, the end of a line ends the statement.
    may_end: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self { text: text.as_bytes(), offset, may_end: false }
    }

    pub fn next(&mut self) -> (Token, Span) {
        while let Some(byte) = self.text.get(self.offset)
            && (matches!(byte, b' ' | b'\t' | b'\r') || (*byte == b'\n' && !self.may_end))
        {
            self.offset += 1;
        }
        let (start, rest) = (self.offset, self.rest());
        let (token, length) = first_token(rest);
        let ends_line = match token {
            Token::Comment => rest.starts_with(b"/*") && rest[..length].contains(&b'\n'),
            _ => token == Token::End || rest.starts_with(b"\n"),
        };
        if ends_line && self.may_end {
            self.may_end = false;
            return (Token::Semicolon, start..start);
        }
        if token != Token::Comment {
            self.may_end = can_end_statement(token);
        }
        self.offset += length;
        (token, start..self.offset)
    }

    /// Goes on to the next brace or comment, much faster than token by token.
    pub fn next_brace(&mut self) -> (Token, Span) {
        loop {
            let rest = self.rest();
            let matters = |byte: &u8| matches!(byte, b'{' | b'}' | b'/' | b'"' | b'\'' | b'`');
            self.offset += rest.iter().position(matters).unwrap_or(rest.len());
            self.may_end = false;
            let (token, span) = self.next();
            if !matches!(token, Token::Quoted | Token::Operator(_) | Token::AssignWith(_)) {
                return (token, span);
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.get(self.offset..).unwrap_or_default()
    }
}

fn can_end_statement(token: Token) -> bool {
    let is_operand = matches!(token, Token::Name | Token::Number | Token::Quoted);
    let is_closer = matches!(token, Token::CloseParen | Token::CloseBracket | Token::CloseBrace);
    is_operand || is_closer || matches!(token, Token::Jump(_) | Token::Return | Token::Step)
}

/// The token that `text` starts with, and its length.
fn first_token(text: &[u8]) -> (Token, usize) {
    match text {
        [] => (Token::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Token::Number, number_length(text)),
        [first, ..] if is_in_name(*first) => {
            let length = text.iter().position(|byte| !is_in_name(*byte)).unwrap_or(text.len());
            (keyword(&text[..length]), length)
        }
        [b'/', b'/', ..] => {
            let line = &text[..memchr(b'\n', text).unwrap_or(text.len())];
            (Token::Comment, line.trim_ascii_end().len())
        }
        [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/")
            .map_or((Token::Invalid, 2), |length| (Token::Comment, length + "/**/".len())),
        [b'`', rest @ ..] => {
            memchr(b'`', rest).map_or((Token::Invalid, 1), |length| (Token::Quoted, length + 2))
        }
        [quote @ (b'"' | b'\''), ..] => {
            quoted_length(text, *quote).map_or((Token::Invalid, 1), |length| (Token::Quoted, length))
        }
        _ => punctuation(text),
    }
}

/// Every character outside ASCII counts as a letter.
fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn number_length(text: &[u8]) -> usize {
    let is_hexadecimal = matches!(text, [b'0', b'x' | b'X', ..]);
    let exponent = if is_hexadecimal { b'p' } else { b'e' };
    let continues = |pair: &[u8]| match pair[1] {
        b'+' | b'-' => pair[0].eq_ignore_ascii_case(&exponent),
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'),
    };
    1 + text.windows(2).take_while(|pair| continues(pair)).count()
}

fn quoted_length(text: &[u8], quote: u8) -> Option<usize> {
    let mut offset: usize = 1;
    loop {
        match *text.get(offset)? {
            b'\n' => return None,
            b'\\' => offset += 2,
            byte if byte == quote => return Some(offset + 1),
            _ => offset += 1,
        }
    }
}

fn keyword(word: &[u8]) -> Token {
    match word {
        b"break" => Token::Jump(Jump::Break),
        b"continue" => Token::Jump(Jump::Continue),
        b"goto" => Token::Jump(Jump::Goto),
        b"fallthrough" => Token::Jump(Jump::Fallthrough),
        b"go" => Token::Go,
        b"defer" => Token::Defer,
        b"case" => Token::Case,
        b"chan" => Token::Chan,
        b"const" => Token::Const,
        b"default" => Token::Default,
        b"else" => Token::Else,
        b"for" => Token::For,
        b"func" => Token::Func,
        b"if" => Token::If,
        b"import" => Token::Import,
        b"interface" => Token::Interface,
        b"map" => Token::Map,
        b"package" => Token::Package,
        b"range" => Token::Range,
        b"return" => Token::Return,
        b"select" => Token::Select,
        b"struct" => Token::Struct,
        b"switch" => Token::Switch,
        b"type" => Token::Type,
        b"var" => Token::Var,
        _ => Token::Name,
    }
}

fn punctuation(text: &[u8]) -> (Token, usize) {
    let arithmetic = |operator: Operator, length: usize| match text.get(length) {
        Some(b'=') => (Token::AssignWith(operator), length + 1),
        _ => (Token::Operator(operator), length),
    };
    match text {
        [b'(', ..] => (Token::OpenParen, 1),
        [b')', ..] => (Token::CloseParen, 1),
        [b'[', ..] => (Token::OpenBracket, 1),
        [b']', ..] => (Token::CloseBracket, 1),
        [b'{', ..] => (Token::OpenBrace, 1),
        [b'}', ..] => (Token::CloseBrace, 1),
        [b',', ..] => (Token::Comma, 1),
        [b';', ..] => (Token::Semicolon, 1),
        [b'.', b'.', b'.', ..] => (Token::Ellipsis, 3),
        [b'.', ..] => (Token::Dot, 1),
        [b':', b'=', ..] => (Token::Define, 2),
        [b':', ..] => (Token::Colon, 1),
        [b'=', b'=', ..] => (Token::Operator(Operator::Equal), 2),
        [b'=', ..] => (Token::Assign, 1),
        [b'!', b'=', ..] => (Token::Operator(Operator::NotEqual), 2),
        [b'!', ..] => (Token::Operator(Operator::Not), 1),
        [b'~', ..] => (Token::Operator(Operator::Tilde), 1),
        [b'+', b'+', ..] | [b'-', b'-', ..] => (Token::Step, 2),
        [b'&', b'&', ..] => (Token::Operator(Operator::And), 2),
        [b'|', b'|', ..] => (Token::Operator(Operator::Or), 2),
        [b'<', b'-', ..] => (Token::Operator(Operator::Arrow), 2),
        [b'<', b'<', ..] | [b'>', b'>', ..] => arithmetic(Operator::Shift, 2),
        [b'<' | b'>', b'=', ..] => (Token::Operator(Operator::Order), 2),
        [b'<' | b'>', ..] => (Token::Operator(Operator::Order), 1),
        [b'&', b'^', ..] => arithmetic(Operator::AndNot, 2),
        [b'&', ..] => arithmetic(Operator::Ampersand, 1),
        [b'+', ..] => arithmetic(Operator::Plus, 1),
        [b'-', ..] => arithmetic(Operator::Minus, 1),
        [b'*', ..] => arithmetic(Operator::Star, 1),
        [b'/', ..] => arithmetic(Operator::Slash, 1),
        [b'%', ..] => arithmetic(Operator::Percent, 1),
        [b'|', ..] => arithmetic(Operator::Pipe, 1),
        [b'^', ..] => arithmetic(Operator::Caret, 1),
        _ => (Token::Invalid, 1),
    }
}
