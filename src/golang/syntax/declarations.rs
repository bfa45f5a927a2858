//! The grammar of declarations.

use std::sync::OnceLock;

use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::tree::{Declaration, Function, Import, Operator, Parameter, TypeSpec, ValueSpec};
use super::types::starts_type;

/// How much of a file is parsed at once.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Extent {
    /// The body of each function is left until it is asked for. In the code of a schema, the literals of the
    /// top level are its descriptor and tables, and their elements are left out.
    Outline,
    Whole,
}

impl Parser<'_> {
    /// After the keyword at hand: one item, or several in parentheses.
    pub fn group<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.advance();
        if self.token == Token::OpenParen {
            self.lines(Token::CloseParen, item)
        } else {
            Ok(vec![item(self)?])
        }
    }

    pub fn import(&mut self) -> Parsed<Import> {
        let (text, start) = (self.text, self.span.start);
        let alias = matches!(self.token, Token::Name | Token::Dot).then(|| text[self.advance()].to_owned());
        let path = text[self.expect(Token::Quoted, "an import path")?].trim_matches(['"', '`']).to_owned();
        Ok(Import { alias, path, span: self.since(start) })
    }

    /// A `var`, `const` or `type` declaration.
    pub fn declarations(&mut self) -> Parsed<Vec<Declaration>> {
        match self.token {
            Token::Type => self.group(Self::type_spec),
            Token::Const => {
                let mut group: Vec<Declaration> = self.group(|parser| parser.value_spec(true))?;
                for (iota, declaration) in group.iter_mut().enumerate() {
                    if let Declaration::Value(spec) = declaration {
                        spec.iota = iota;
                    }
                }
                Ok(group)
            }
            Token::Var => self.group(|parser| parser.value_spec(false)),
            _ => self.expected("a declaration"),
        }
    }

    fn value_spec(&mut self, is_constant: bool) -> Parsed<Declaration> {
        let start = self.span.start;
        let names = self.names()?;
        let ty = if starts_type(self.token) { Some(self.ty()?) } else { None };
        let values = if self.eat(Token::Assign) { self.expressions()? } else { Vec::new() };
        Ok(Declaration::Value(ValueSpec { span: self.since(start), is_constant, iota: 0, names, ty, values }))
    }

    fn type_spec(&mut self) -> Parsed<Declaration> {
        let name = self.name()?;
        let is_generic = self.token == Token::OpenBracket && self.opens_type_parameters();
        let type_parameters = if is_generic { self.parameters(Token::CloseBracket)? } else { Vec::new() };
        let is_alias = self.eat(Token::Assign);
        Ok(Declaration::Type(TypeSpec { name, type_parameters, is_alias, ty: self.ty()? }))
    }

    /// Tells `type T[P any] …` from `type T [N]int`. Go reads `[P *C]` and `[P (C)]` as lengths, unless the
    /// brackets hold something that no length can: a type, or a comma of their own.
    fn opens_type_parameters(&self) -> bool {
        let mut ahead = self.ahead().peekable();
        if ahead.next() != Some(Token::Name) {
            return false;
        }
        match ahead.peek() {
            Some(Token::Operator(Operator::Star) | Token::OpenParen) => {}
            Some(Token::Comma | Token::Operator(Operator::Tilde)) => return true,
            other => return other.copied().is_some_and(starts_type),
        }
        let mut depth: usize = 0;
        for token in ahead {
            match token {
                Token::OpenParen => depth += 1,
                Token::CloseParen => depth = depth.saturating_sub(1),
                _ if depth > 0 => {}
                Token::Name | Token::Number | Token::Dot | Token::Quoted => {}
                Token::Operator(sign) if sign != Operator::Tilde => {}
                _ => return token != Token::CloseBracket,
            }
        }
        false
    }

    pub fn function(&mut self, extent: Extent) -> Parsed<Function> {
        let start = self.advance().start;
        let receiver: Option<Parameter> =
            if self.token == Token::OpenParen { self.parameters(Token::CloseParen)?.pop() } else { None };
        let name = self.name()?;
        let is_generic = self.token == Token::OpenBracket;
        let type_parameters = if is_generic { self.parameters(Token::CloseBracket)? } else { Vec::new() };
        let signature = self.signature()?;

        let (has_body, body_start) = (self.token == Token::OpenBrace, self.span.start);
        let mut block = OnceLock::new();
        if has_body {
            match extent {
                Extent::Whole => block = OnceLock::from(Some(self.block()?)),
                Extent::Outline => self.skip_block()?,
            }
        }
        let body = has_body.then(|| self.since(body_start));
        Ok(Function { span: self.since(start), name, receiver, type_parameters, signature, body, block })
    }
}
