//! The grammar of statements.

use super::lexer::Token;
use super::parser::{Parsed, Parser, SyntaxError, fitted};
use super::tree::{Block, CaseClause, Expr, ExprKind, For, IfArm, Operator, Range, Stmt, StmtKind, Switch};

/// What stands between `for` and the first semicolon or the block.
enum Clause {
    Plain(Option<Stmt>),
    Range { targets: Vec<Expr>, defines: bool },
}

impl Parser<'_> {
    pub fn block(&mut self) -> Parsed<Block> {
        let start = self.expect(Token::OpenBrace, "`{`")?.start;
        let statements = self.statements(Vec::new())?;
        self.expect(Token::CloseBrace, "`}`")?;
        Ok(Block { span: self.since(start), statements })
    }

    fn statements(&mut self, mut statements: Vec<Stmt>) -> Parsed<Vec<Stmt>> {
        while !matches!(self.token, Token::CloseBrace | Token::Case | Token::Default | Token::End) {
            if self.eat(Token::Semicolon) {
                continue;
            }
            statements.extend(self.indented_item(Self::whole_statement)?);
        }
        Ok(fitted(statements))
    }

    fn whole_statement(&mut self) -> Parsed<Stmt> {
        let start = self.span.start;
        let kind = self.nested(Self::statement)?;
        let statement = Stmt { span: self.since(start), kind };
        if !matches!(statement.kind, StmtKind::Label(_)) {
            self.end_of_line()?;
        }
        Ok(statement)
    }

    fn statement(&mut self) -> Parsed<StmtKind> {
        Ok(match self.token {
            Token::Var | Token::Const | Token::Type => StmtKind::Declare(self.declarations()?),
            Token::OpenBrace => StmtKind::Block(self.block()?),
            Token::If => self.if_statement()?,
            Token::For => self.for_statement()?,
            Token::Switch => self.switch_statement()?,
            Token::Select => {
                self.advance();
                StmtKind::Select(self.cases(true)?)
            }
            Token::Return => {
                self.advance();
                let is_bare = matches!(self.token, Token::Semicolon | Token::CloseBrace);
                StmtKind::Return(if is_bare { Vec::new() } else { self.expressions()? })
            }
            Token::Go => {
                self.advance();
                StmtKind::Go(self.expression()?)
            }
            Token::Defer => {
                self.advance();
                StmtKind::Defer(self.expression()?)
            }
            Token::Jump(jump) => {
                self.advance();
                StmtKind::Jump(jump, (self.token == Token::Name).then(|| self.advance()))
            }
            _ => match self.simple_statement()?.kind {
                StmtKind::Expr(Expr { kind: ExprKind::Name, span }) if self.eat(Token::Colon) => {
                    StmtKind::Label(span)
                }
                kind => kind,
            },
        })
    }

    fn simple_statement(&mut self) -> Parsed<Stmt> {
        let start = self.span.start;
        let targets = self.expressions()?;
        let kind = self.after_targets(targets)?;
        Ok(Stmt { span: self.since(start), kind })
    }

    fn after_targets(&mut self, mut targets: Vec<Expr>) -> Parsed<StmtKind> {
        if self.eat(Token::Define) {
            return Ok(StmtKind::Define { targets, values: self.expressions()? });
        }
        if self.eat(Token::Assign) {
            return Ok(StmtKind::Assign { targets, operator: None, values: self.expressions()? });
        }
        if let Token::AssignWith(operator) = self.token {
            self.advance();
            return Ok(StmtKind::Assign { targets, operator: Some(operator), values: self.expressions()? });
        }
        let Some(only) = targets.pop().filter(|_| targets.is_empty()) else {
            return self.expected("`=` or `:=`");
        };
        if self.eat(Token::Operator(Operator::Arrow)) {
            return Ok(StmtKind::Send { channel: Box::new(only), value: Box::new(self.expression()?) });
        }
        Ok(if self.eat(Token::Step) { StmtKind::Step(only) } else { StmtKind::Expr(only) })
    }

    fn header_part(&mut self) -> Parsed<Option<Stmt>> {
        if matches!(self.token, Token::Semicolon | Token::OpenBrace) {
            return Ok(None);
        }
        self.simple_statement().map(Some)
    }

    /// After `if` or `switch`: the statement before the semicolon, and the one before the block.
    fn header(&mut self) -> Parsed<(Option<Stmt>, Option<Stmt>)> {
        self.advance();
        self.is_in_header = true;
        let first = self.header_part()?;
        let parts = if self.eat(Token::Semicolon) { (first, self.header_part()?) } else { (None, first) };
        self.is_in_header = false;
        Ok(parts)
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let mut arms: Vec<IfArm> = Vec::new();
        loop {
            let start = self.span.start;
            let (init, condition) = self.header()?;
            let Some(condition) = as_expression(condition)? else { return self.expected("a condition") };
            let body = self.block()?;
            arms.push(IfArm { span: self.since(start), init: init.map(Box::new), condition, body });
            if !self.eat(Token::Else) {
                return Ok(StmtKind::If { arms: fitted(arms), otherwise: None });
            }
            if self.token != Token::If {
                return Ok(StmtKind::If { arms: fitted(arms), otherwise: Some(self.block()?) });
            }
        }
    }

    fn switch_statement(&mut self) -> Parsed<StmtKind> {
        let (init, last) = self.header()?;
        let (binding, subject) = match last {
            Some(Stmt { kind: StmtKind::Define { mut targets, mut values }, .. }) => {
                (targets.pop().map(|target| target.span), values.pop())
            }
            last => (None, as_expression(last)?),
        };
        Ok(StmtKind::Switch(Box::new(Switch { init, binding, subject, cases: self.cases(false)? })))
    }

    fn cases(&mut self, is_select: bool) -> Parsed<Vec<CaseClause>> {
        self.expect(Token::OpenBrace, "`{`")?;
        let mut cases: Vec<CaseClause> = Vec::new();
        while !self.eat(Token::CloseBrace) {
            let start = self.span.start;
            let (mut values, mut statements): (Vec<Expr>, Vec<Stmt>) = (Vec::new(), Vec::new());
            if !self.eat(Token::Default) {
                self.expect(Token::Case, "`case`, `default` or `}`")?;
                if is_select {
                    statements.push(self.simple_statement()?);
                } else {
                    values = self.expressions()?;
                }
            }
            let colon = self.expect(Token::Colon, "`:`")?;
            let statements = self.statements(statements)?;
            let end = statements.last().map_or(colon.end, |last| last.span.end.max(colon.end));
            cases.push(CaseClause { span: start..end, values, statements });
        }
        Ok(cases)
    }

    fn for_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        self.is_in_header = true;
        let first = match self.clause()? {
            Clause::Plain(first) => first,
            Clause::Range { targets, defines } => {
                let subject = self.expression()?;
                self.is_in_header = false;
                return Ok(StmtKind::Range(Box::new(Range {
                    targets,
                    defines,
                    subject,
                    body: self.block()?,
                })));
            }
        };
        let (init, condition, post) = if self.eat(Token::Semicolon) {
            let condition = self.header_part()?;
            self.expect(Token::Semicolon, "`;`")?;
            (first, condition, self.header_part()?)
        } else {
            (None, first, None)
        };
        self.is_in_header = false;
        let condition = as_expression(condition)?;
        Ok(StmtKind::For(Box::new(For { init, condition, post, body: self.block()? })))
    }

    fn clause(&mut self) -> Parsed<Clause> {
        if self.eat(Token::Range) {
            return Ok(Clause::Range { targets: Vec::new(), defines: false });
        }
        if matches!(self.token, Token::Semicolon | Token::OpenBrace) {
            return Ok(Clause::Plain(None));
        }
        let start = self.span.start;
        let targets = self.expressions()?;
        if matches!(self.token, Token::Define | Token::Assign) && self.peek() == Token::Range {
            let defines = self.token == Token::Define;
            self.advance();
            self.advance();
            return Ok(Clause::Range { targets, defines });
        }
        let kind = self.after_targets(targets)?;
        Ok(Clause::Plain(Some(Stmt { span: self.since(start), kind })))
    }
}

fn as_expression(statement: Option<Stmt>) -> Parsed<Option<Expr>> {
    match statement {
        None => Ok(None),
        Some(Stmt { kind: StmtKind::Expr(expr), .. }) => Ok(Some(expr)),
        Some(Stmt { span, .. }) => Err(SyntaxError::Expected("an expression", span)),
    }
}
