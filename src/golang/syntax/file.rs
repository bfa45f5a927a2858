//! One parsed Go file.

use std::sync::Arc;

use anyhow::Result;

use super::declarations::Extent;
use super::lexer::Token;
use super::parser::{Mistake, Parsed, Parser, SyntaxError};
use super::tree::{Block, Declaration, Function, Import, ImportDeclaration};
use crate::base::problem::Problem;
use crate::base::source::{Location, Source, Span};
use crate::base::{limits, paths};

const END_OF_LINE: &str = "the end of the line";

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
    mistakes: Vec<Mistake>,
}

impl GoFile {
    /// Fails on any syntax error.
    pub fn parse(source: Arc<Source>) -> Result<Self> {
        let file = Self::as_typed(source, Extent::Whole);
        file.require_no_mistake().map(|()| file)
    }

    /// Fails on a syntax error outside the bodies of functions.
    pub fn outline(source: Arc<Source>) -> Result<Self> {
        let file = Self::as_typed(source, Extent::Outline);
        file.require_no_mistake().map(|()| file)
    }

    /// Leaves out the statements and declarations that do not parse.
    pub fn as_typed(source: Arc<Source>, extent: Extent) -> Self {
        let mut file = Self {
            source: Arc::clone(&source),
            package_name: 0..0,
            imports: Vec::new(),
            import_declarations: Vec::new(),
            declarations: Vec::new(),
            functions: Vec::new(),
            comments: Vec::new(),
            mistakes: Vec::new(),
        };
        let mut parser = Parser::new(&source.text, 0);
        parser.skips_literals = extent == Extent::Outline && source.path.as_str().ends_with(".pb.go");
        parser.mistakes = (extent == Extent::Whole).then(Vec::new);
        let last_error: Option<SyntaxError> = file.read(&mut parser, extent).err();
        // In an outline, brackets that do not match show up late. The whole parse knows where they went wrong.
        if last_error.is_some() && extent == Extent::Outline {
            return Self::as_typed(Arc::clone(&source), Extent::Whole);
        }
        file.mistakes = parser.mistakes.unwrap_or_default();
        let rest: Span = parser.span.start..source.text.len();
        file.mistakes.extend(last_error.map(|error| Mistake { error, dropped: rest }));
        Self { comments: parser.comments, ..file }
    }

    fn read(&mut self, parser: &mut Parser<'_>, extent: Extent) -> Parsed<()> {
        parser.expect(Token::Package, "`package`")?;
        self.package_name = parser.name()?;
        parser.expect(Token::Semicolon, END_OF_LINE)?;
        while parser.token != Token::End {
            parser.top_item(|parser| self.read_declaration(parser, extent))?;
        }
        Ok(())
    }

    fn read_declaration(&mut self, parser: &mut Parser<'_>, extent: Extent) -> Parsed<()> {
        match parser.token {
            Token::Func => self.functions.push(parser.function(extent)?),
            Token::Import => {
                let (start, is_grouped) = (parser.span.start, parser.peek() == Token::OpenParen);
                self.imports.extend(parser.group(Parser::import)?);
                self.import_declarations.push(ImportDeclaration { span: parser.since(start), is_grouped });
            }
            _ => {
                let count_mistakes = |parser: &Parser<'_>| parser.mistakes.as_ref().map(Vec::len);
                let before: Option<usize> = count_mistakes(parser);
                let declarations: Vec<Declaration> = parser.declarations()?;
                // A table that lacks a row would be taken at its word.
                if count_mistakes(parser) == before {
                    self.declarations.extend(declarations);
                }
            }
        }
        parser.expect(Token::Semicolon, END_OF_LINE).map(drop)
    }

    /// Fails with the first of the file's mistakes.
    pub fn require_no_mistake(&self) -> Result<()> {
        let first: Option<&Mistake> = self.mistakes.iter().min_by_key(|it| it.error.span().start);
        first.map_or(Ok(()), |mistake| Err(problem(&self.source, mistake.error.clone()).into()))
    }

    /// `None` for a function without a body, and for one with a mistake, as what it does is not known.
    pub fn body<'a>(&self, function: &'a Function) -> Option<&'a Block> {
        if self.mistakes.iter().any(|mistake| function.span.contains(&mistake.dropped.start)) {
            return None;
        }
        self.body_as_typed(function)
    }

    /// The statements that parse, whose names still mean what they did.
    pub fn body_as_typed<'a>(&self, function: &'a Function) -> Option<&'a Block> {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// What is left of each function and declaration. A `?` marks a function that is not judged.
    fn kept(code: &str) -> Vec<String> {
        let file = GoFile::as_typed(Source::new("/a.go", format!("package p\n{code}")), Extent::Whole);
        assert!(file.require_no_mistake().is_err());
        let functions = file.functions.iter().map(|function| {
            let mark = if file.body(function).is_some() { "" } else { "?" };
            let statements = file.body_as_typed(function).map_or(0, |body| body.statements.len());
            format!("{}{mark} {statements}", file.text(&function.name))
        });
        let declarations = file.declarations.iter().map(|declaration| match declaration {
            Declaration::Type(spec) => file.text(&spec.name).to_owned(),
            Declaration::Value(spec) => file.text(&spec.names[0]).to_owned(),
        });
        functions.chain(declarations).collect()
    }

    #[test]
    fn a_mistake_costs_its_own_line() {
        assert_eq!(kept("func a() {\n\tx := m.\n\treturn\n}\nfunc b() { c() }\n"), ["a? 1", "b 1"]);
        assert_eq!(kept("func a() {\n\treturn S{\n\t\tA: m.(,\n\t\tB: 1,\n\t}\n}\n"), ["a? 1"]);
        assert_eq!(kept("func a() {\n\tif x. {\n\t\tb()\n\t} else {\n\t\tc()\n\t}\n\td()\n}\n"), ["a? 1"]);
    }

    #[test]
    fn an_open_brace_costs_its_own_function() {
        assert_eq!(kept("func a() {\n\tb()\n\nfunc b() { c() }\ntype T int\n"), ["b 1", "T"]);
    }

    #[test]
    fn a_struct_or_a_table_is_whole_or_absent() {
        assert_eq!(kept("type S struct {\n\tA int\n\tB [\n}\ntype T int\n"), ["T"]);
        assert_eq!(kept("var t = map[A]B{\n\tA1: B1,\n\tA2: ,\n}\nvar u int\n"), ["u"]);
    }

    #[test]
    fn every_beginning_of_a_file_is_read() {
        let code = "package p\r\n// é\ntype S struct{ A int }\nfunc f(s S) *M {\n\tif s.A > 0 {\n\t\treturn &M{\n\t\t\tX: `é`,\n\t\t}\n\t}\n}";
        for (end, _) in code.char_indices() {
            let file = GoFile::as_typed(Source::new("/a.go", code[..end].to_owned()), Extent::Outline);
            assert!(file.functions.iter().all(|function| file.body(function).is_none()), "cut at {end}");
        }
    }
}
