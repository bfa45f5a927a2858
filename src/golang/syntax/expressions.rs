//! The grammar of expressions.

use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::tree::{Closure, Element, Expr, ExprKind, Operator};
use super::types::starts_type;

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.binary(0)
    }

    pub fn expressions(&mut self) -> Parsed<Vec<Expr>> {
        let mut list = vec![self.expression()?];
        while self.eat(Token::Comma) {
            list.push(self.expression()?);
        }
        Ok(list)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        let mut left = self.nested(Self::unary)?;
        while let Token::Operator(first) = self.token
            && let Some(precedence) = first.precedence().filter(|precedence| *precedence > floor)
        {
            let mut rest: Vec<(Operator, Expr)> = Vec::new();
            while let Token::Operator(operator) = self.token
                && operator.precedence() == Some(precedence)
            {
                self.advance();
                rest.push((operator, self.binary(precedence)?));
            }
            left = self.joined(left, rest);
        }
        Ok(left)
    }

    pub fn joined(&self, first: Expr, rest: Vec<(Operator, Expr)>) -> Expr {
        if rest.is_empty() {
            return first;
        }
        Expr { span: self.since(first.span.start), kind: ExprKind::Binary { first: Box::new(first), rest } }
    }

    fn unary(&mut self) -> Parsed<Expr> {
        use Operator::{Ampersand, Arrow, Caret, Minus, Not, Plus, Star};
        let Token::Operator(operator @ (Plus | Minus | Not | Caret | Star | Ampersand | Arrow)) = self.token
        else {
            return self.primary();
        };
        let start = self.advance().start;
        let operand = Box::new(self.nested(Self::unary)?);
        Ok(Expr { span: self.since(start), kind: ExprKind::Unary { operator, operand } })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span.start;
        let mut expr = self.operand()?;
        loop {
            let kind = match self.token {
                Token::Dot => self.selection(Box::new(expr))?,
                Token::OpenParen => self.call(Box::new(expr))?,
                Token::OpenBracket => self.enclosed(|parser| parser.index(Box::new(expr)))?,
                Token::OpenBrace if self.starts_literal(&expr) => self.composite(Some(Box::new(expr)))?,
                _ => return Ok(expr),
            };
            self.deepen()?;
            expr = Expr { span: self.since(start), kind };
        }
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.span.start;
        let kind = match self.token {
            Token::Name => return Ok(Expr { span: self.advance(), kind: ExprKind::Name }),
            Token::Number | Token::Quoted => {
                return Ok(Expr { span: self.advance(), kind: ExprKind::Literal });
            }
            Token::OpenParen => {
                self.advance();
                let inner = self.enclosed(Self::expression)?;
                self.expect(Token::CloseParen, "`)`")?;
                ExprKind::Paren(Box::new(inner))
            }
            Token::Func => {
                self.advance();
                let signature = self.signature()?;
                if self.token == Token::OpenBrace {
                    ExprKind::Closure(Box::new(Closure { signature, body: self.enclosed(Self::block)? }))
                } else {
                    ExprKind::FunctionType(Box::new(signature))
                }
            }
            token if starts_type(token) => return self.ty(),
            _ => return self.expected("an expression"),
        };
        Ok(Expr { span: self.since(start), kind })
    }

    fn selection(&mut self, operand: Box<Expr>) -> Parsed<ExprKind> {
        self.advance();
        if !self.eat(Token::OpenParen) {
            return Ok(ExprKind::Selector { operand, name: self.name()? });
        }
        let ty = if self.eat(Token::Type) { None } else { Some(Box::new(self.ty()?)) };
        self.expect(Token::CloseParen, "`)`")?;
        Ok(ExprKind::Assert { operand, ty })
    }

    fn call(&mut self, callee: Box<Expr>) -> Parsed<ExprKind> {
        let argument = |parser: &mut Self| Ok((parser.expression()?, parser.eat(Token::Ellipsis)));
        let arguments: Vec<(Expr, bool)> = self.list(Token::CloseParen, argument)?;
        let is_spread = arguments.last().is_some_and(|(_, is_spread)| *is_spread);
        let arguments = arguments.into_iter().map(|(argument, _)| argument).collect();
        Ok(ExprKind::Call { callee, arguments, is_spread })
    }

    fn index(&mut self, operand: Box<Expr>) -> Parsed<ExprKind> {
        self.advance();
        let mut parts: Vec<Expr> = Vec::new();
        let mut is_slice = false;
        loop {
            if !matches!(self.token, Token::Colon | Token::CloseBracket) {
                parts.push(self.expression()?);
            }
            if self.eat(Token::Colon) {
                is_slice = true;
            } else if !self.eat(Token::Comma) {
                break;
            }
        }
        if parts.is_empty() && !is_slice {
            return self.expected("an index");
        }
        self.expect(Token::CloseBracket, "`]`")?;
        Ok(if is_slice {
            ExprKind::Slice { operand, bounds: parts }
        } else {
            ExprKind::Index { operand, indices: parts }
        })
    }

    fn starts_literal(&self, ty: &Expr) -> bool {
        match ty.kind {
            ExprKind::ListType(..) | ExprKind::MapType { .. } | ExprKind::StructType(_) => true,
            ExprKind::Name | ExprKind::Selector { .. } | ExprKind::Index { .. } => !self.is_in_header,
            _ => false,
        }
    }

    fn composite(&mut self, ty: Option<Box<Expr>>) -> Parsed<ExprKind> {
        if self.skips_literals {
            self.skip_block()?;
            return Ok(ExprKind::Composite { ty, elements: Vec::new() });
        }
        Ok(ExprKind::Composite { ty, elements: self.list(Token::CloseBrace, Self::element)? })
    }

    fn element(&mut self) -> Parsed<Element> {
        let first = self.element_part()?;
        if self.eat(Token::Colon) {
            return Ok(Element { key: Some(first), value: self.element_part()? });
        }
        Ok(Element { key: None, value: first })
    }

    fn element_part(&mut self) -> Parsed<Expr> {
        if self.token != Token::OpenBrace {
            return self.expression();
        }
        let start = self.span.start;
        let kind = self.nested(|parser| parser.composite(None))?;
        Ok(Expr { span: self.since(start), kind })
    }
}
