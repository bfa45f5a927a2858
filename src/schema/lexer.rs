//! Splits a `.proto` file into tokens.

use logos::{Lexer, Logos};

use crate::base::source::Span;

#[derive(Clone, Copy, Debug, Eq, Logos, PartialEq)]
#[logos(skip r"[ \t\r\n\x0b\x0c]+")]
pub enum Token {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"0[xX][0-9A-Fa-f]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?[fF]?")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*"|'([^'\\\n]|\\[^\n])*'"#)]
    Text,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"[;{}\[\]()<>=,.:/+-]")]
    Symbol,
    /// A stray character, or a string or comment that never ends.
    Invalid,
}

pub fn tokens(text: &str) -> impl Iterator<Item = (Token, Span)> {
    Token::lexer(text).spanned().map(|(token, span)| (token.unwrap_or(Token::Invalid), span))
}

fn line_comment(lexer: &mut Lexer<'_, Token>) {
    let rest = lexer.remainder();
    let line = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
    lexer.bump(line.strip_suffix('\r').unwrap_or(line).len());
}

fn block_comment(lexer: &mut Lexer<'_, Token>) -> bool {
    lexer.remainder().find("*/").map(|end| lexer.bump(end + "*/".len())).is_some()
}
