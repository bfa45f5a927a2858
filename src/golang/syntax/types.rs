//! The grammar of types and signatures.

use super::lexer::Token;
use super::parser::{Parsed, Parser, SyntaxError};
use super::tree::{Expr, ExprKind, Operator, Parameter, Signature};
use crate::base::source::Span;

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Expr> {
        if self.token == Token::Name {
            return self.nested(Self::named_type);
        }
        let start = self.span.start;
        let kind = self.nested(Self::unnamed_type)?;
        Ok(Expr { span: self.since(start), kind })
    }

    fn boxed_type(&mut self) -> Parsed<Box<Expr>> {
        self.ty().map(Box::new)
    }

    fn named_type(&mut self) -> Parsed<Expr> {
        let start = self.span.start;
        let mut ty = Expr { span: self.advance(), kind: ExprKind::Name };
        if self.eat(Token::Dot) {
            let kind = ExprKind::Selector { operand: Box::new(ty), name: self.name()? };
            ty = Expr { span: self.since(start), kind };
        }
        if self.token == Token::OpenBracket {
            let indices = self.list(Token::CloseBracket, Self::ty)?;
            ty = Expr { span: self.since(start), kind: ExprKind::Index { operand: Box::new(ty), indices } };
        }
        Ok(ty)
    }

    fn unnamed_type(&mut self) -> Parsed<ExprKind> {
        let token = self.token;
        if !starts_type(token) {
            return self.expected("a type");
        }
        self.advance();
        Ok(match token {
            Token::OpenParen => {
                let inner = self.boxed_type()?;
                self.expect(Token::CloseParen, "`)`")?;
                ExprKind::Paren(inner)
            }
            Token::OpenBracket => {
                let has_length: bool = !self.eat(Token::Ellipsis) && self.token != Token::CloseBracket;
                let length = if has_length { Some(Box::new(self.enclosed(Self::expression)?)) } else { None };
                self.expect(Token::CloseBracket, "`]`")?;
                ExprKind::ListType(self.boxed_type()?, length)
            }
            Token::Map => {
                self.expect(Token::OpenBracket, "`[`")?;
                let key = self.boxed_type()?;
                self.expect(Token::CloseBracket, "`]`")?;
                ExprKind::MapType { key, value: self.boxed_type()? }
            }
            Token::Chan => {
                self.eat(Token::Operator(Operator::Arrow));
                ExprKind::ChannelType(self.boxed_type()?)
            }
            Token::Operator(Operator::Arrow) => {
                self.expect(Token::Chan, "`chan`")?;
                ExprKind::ChannelType(self.boxed_type()?)
            }
            Token::Func => ExprKind::FunctionType(Box::new(self.signature()?)),
            Token::Struct | Token::Interface if self.token != Token::OpenBrace => {
                return self.expected("`{`");
            }
            Token::Struct => ExprKind::StructType(self.lines(Token::CloseBrace, Self::struct_field)?),
            Token::Interface => {
                ExprKind::InterfaceType(self.lines(Token::CloseBrace, Self::interface_element)?)
            }
            _ => ExprKind::Unary { operator: Operator::Star, operand: self.boxed_type()? },
        })
    }

    fn struct_field(&mut self) -> Parsed<Parameter> {
        let start = self.span.start;
        let has_names =
            self.token == Token::Name && (self.peek() == Token::Comma || self.is_name_before_type());
        let names = if has_names { self.names()? } else { Vec::new() };
        let ty = self.ty()?;
        // The tag.
        self.eat(Token::Quoted);
        Ok(Parameter { span: self.since(start), names, ty })
    }

    fn interface_element(&mut self) -> Parsed<Parameter> {
        let start = self.span.start;
        if self.token != Token::Name || self.peek() != Token::OpenParen {
            let ty = self.constraint()?;
            return Ok(Parameter { span: self.since(start), names: Vec::new(), ty });
        }
        let name = self.advance();
        let kind = ExprKind::FunctionType(Box::new(self.signature()?));
        let ty = Expr { span: self.since(name.end), kind };
        Ok(Parameter { span: self.since(start), names: vec![name], ty })
    }

    /// A type, or a union such as `~int | string`.
    fn constraint(&mut self) -> Parsed<Expr> {
        let term = |parser: &mut Self| {
            parser.eat(Token::Operator(Operator::Tilde));
            parser.ty()
        };
        let first = term(self)?;
        let mut rest: Vec<(Operator, Expr)> = Vec::new();
        while self.eat(Token::Operator(Operator::Pipe)) {
            rest.push((Operator::Pipe, term(self)?));
        }
        Ok(self.joined(first, rest))
    }

    pub fn names(&mut self) -> Parsed<Vec<Span>> {
        let mut names = vec![self.name()?];
        while self.eat(Token::Comma) {
            names.push(self.name()?);
        }
        Ok(names)
    }

    pub fn signature(&mut self) -> Parsed<Signature> {
        if self.token != Token::OpenParen {
            return self.expected("`(`");
        }
        let parameters = self.parameters(Token::CloseParen)?;
        let results = match self.token {
            Token::OpenParen => self.parameters(Token::CloseParen)?,
            token if starts_type(token) => {
                let ty = self.ty()?;
                vec![Parameter { span: ty.span.clone(), names: Vec::new(), ty }]
            }
            _ => Vec::new(),
        };
        Ok(Signature { parameters, results })
    }

    /// In `a, b int`, only the `int` shows that `a` is a name and not a type.
    pub fn parameters(&mut self, close: Token) -> Parsed<Vec<Parameter>> {
        let entries = self.list(close, Self::parameter)?;
        if entries.iter().all(|entry| entry.names.is_empty()) {
            return Ok(entries);
        }
        let mut groups: Vec<Parameter> = Vec::with_capacity(entries.len());
        let mut names: Vec<Span> = Vec::new();
        for mut entry in entries {
            if entry.names.is_empty() {
                names.push(entry.span);
                continue;
            }
            if let Some(first) = names.first() {
                entry.span.start = first.start;
                entry.names.splice(..0, names.drain(..));
            }
            groups.push(entry);
        }
        names.pop().map_or(Ok(groups), |name| Err(SyntaxError::Expected("a name and a type", name)))
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let start = self.span.start;
        let is_named = self.token == Token::Name && self.is_name_before_type();
        let names = if is_named { vec![self.advance()] } else { Vec::new() };
        let type_start = self.span.start;
        let ty = if self.eat(Token::Ellipsis) {
            let kind = ExprKind::VariadicType(self.boxed_type()?);
            Expr { span: self.since(type_start), kind }
        } else {
            self.constraint()?
        };
        Ok(Parameter { span: self.since(start), names, ty })
    }

    /// Tells `a [4]int` from the generic type `a[int]`, by what follows the brackets.
    fn is_name_before_type(&self) -> bool {
        let mut ahead = self.ahead();
        match ahead.next() {
            Some(Token::OpenBracket) => skip_brackets(&mut ahead).is_some_and(starts_type),
            Some(Token::Ellipsis | Token::Operator(Operator::Tilde)) => true,
            next => next.is_some_and(starts_type),
        }
    }
}

/// The token after the `]` that closes a `[` that was just taken.
fn skip_brackets(tokens: &mut impl Iterator<Item = Token>) -> Option<Token> {
    let mut open: usize = 1;
    while open > 0 {
        match tokens.next()? {
            Token::OpenBracket => open += 1,
            Token::CloseBracket => open -= 1,
            _ => {}
        }
    }
    tokens.next()
}

pub(super) fn starts_type(token: Token) -> bool {
    let is_keyword =
        matches!(token, Token::Func | Token::Map | Token::Chan | Token::Struct | Token::Interface);
    let is_sign = matches!(token, Token::Operator(Operator::Star | Operator::Arrow));
    is_keyword || is_sign || matches!(token, Token::Name | Token::OpenParen | Token::OpenBracket)
}
