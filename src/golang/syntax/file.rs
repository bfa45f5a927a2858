//! One parsed Go file.

use std::sync::Arc;

use anyhow::Result;

use super::declarations::Bodies;
use super::lexer::Token;
use super::parser::{Parsed, Parser, SyntaxError};
use super::tree::{Block, Declaration, Function, Import, ImportDeclaration};
use crate::base::problem::Problem;
use crate::base::source::{Location, Source, Span};
use crate::base::{limits, paths};

pub struct GoFile {
    pub source: Arc<Source>,
    /// The name in the `package` clause.
    pub package_name: Span,
    pub imports: Vec<Import>,
    pub import_declarations: Vec<ImportDeclaration>,
    /// The types, variables and constants of the top level.
    pub declarations: Vec<Declaration>,
    pub functions: Vec<Function>,
    pub comments: Vec<Span>,
}

impl GoFile {
    /// Fails on any syntax error.
    pub fn parse(source: Arc<Source>) -> Result<Self> {
        Self::read(&source, Bodies::Parse).map_err(|error| problem(&source, error).into())
    }

    /// Leaves the body of each function until it is asked for. In the code of a schema, the literals of the
    /// top level are its descriptor and tables, and their elements are left out.
    pub fn outline(source: Arc<Source>) -> Result<Self> {
        // Brackets that do not match show up late. The full parse knows where they went wrong.
        Self::read(&source, Bodies::Skip).or_else(|_| Self::parse(source))
    }

    fn read(source: &Arc<Source>, bodies: Bodies) -> Parsed<Self> {
        let mut parser = Parser::new(&source.text, 0);
        parser.skips_literals = bodies == Bodies::Skip && source.path.as_str().ends_with(".pb.go");
        parser.expect(Token::Package, "`package`")?;
        let mut file = Self {
            source: Arc::clone(source),
            package_name: parser.name()?,
            imports: Vec::new(),
            import_declarations: Vec::new(),
            declarations: Vec::new(),
            functions: Vec::new(),
            comments: Vec::new(),
        };
        loop {
            parser.expect(Token::Semicolon, "the end of the line")?;
            match parser.token {
                Token::End => return Ok(Self { comments: parser.comments, ..file }),
                Token::Func => file.functions.push(parser.function(bodies)?),
                Token::Import => {
                    let (start, is_grouped) = (parser.span.start, parser.peek() == Token::OpenParen);
                    file.imports.extend(parser.group(Parser::import)?);
                    file.import_declarations
                        .push(ImportDeclaration { span: parser.since(start), is_grouped });
                }
                _ => file.declarations.extend(parser.declarations()?),
            }
        }
    }

    /// `None` for a function without a body, and in an outline for a body that does not parse.
    pub fn body<'a>(&self, function: &'a Function) -> Option<&'a Block> {
        let parse = || Parser::new(&self.source.text, function.body.as_ref()?.start).block().ok();
        function.block.get_or_init(parse).as_ref()
    }

    pub fn text(&self, span: &Span) -> &str {
        self.source.slice(span)
    }

    pub fn at(&self, span: &Span) -> Location {
        self.source.at(span.clone())
    }

    /// The lines of the comment above a declaration, else of the one beside it.
    pub fn doc(&self, declaration: &Span) -> Vec<String> {
        let above = self.source.comments_above(&self.comments, declaration.start);
        let beside = self.source.comment_beside(&self.comments, declaration.end).filter(|_| above.is_empty());
        let bodies = above.iter().chain(beside).map(|comment| {
            let text = self.text(comment);
            text.strip_prefix("//")
                .unwrap_or_else(|| text.trim_start_matches("/*").trim_end_matches("*/").trim())
        });
        bodies.flat_map(|body| body.split('\n')).map(|line| line.trim().to_owned()).collect()
    }
}

fn problem(source: &Arc<Source>, error: SyntaxError) -> Problem {
    let (cause, span, help) = match error {
        SyntaxError::Expected(what, span) => {
            (format!("expected {what}"), span, "correct it; `gofmt -e` on the file gives Go's own message")
        }
        SyntaxError::TooDeep(span) => (
            format!("nesting is over the limit of {} levels", limits::GO_DEPTH),
            span,
            "simplify the file, or list it under `exclude` in protowarden.toml",
        ),
    };
    let end = span.end.min(span.start + source.after(span.start).trim_end().len());
    let message = format!("cannot parse {}: {cause}", paths::shown(&source.path));
    source.conflict().unwrap_or_else(|| Problem::new(message).at(source.at(span.start..end)).help(help))
}
