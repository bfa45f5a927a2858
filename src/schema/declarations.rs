//! A file's named declarations under one shape, for what treats every kind alike.

use std::fmt;

use super::lexer::{Token, tokens};
use super::model::{Field, ProtoFile};
use super::name::FullName;
use super::options::Options;
use crate::base::finding::Subject;
use crate::base::source::{Location, Span};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Element {
    Message,
    Field,
    Extension,
    Oneof,
    Enum,
    EnumValue,
    Service,
    Rpc,
}

impl Element {
    pub const ALL: [Self; 8] = [
        Self::Message,
        Self::Field,
        Self::Extension,
        Self::Oneof,
        Self::Enum,
        Self::EnumValue,
        Self::Service,
        Self::Rpc,
    ];
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Message => "message",
            Self::Field => "field",
            Self::Extension => "extension",
            Self::Oneof => "oneof",
            Self::Enum => "enum",
            Self::EnumValue => "enum value",
            Self::Service => "service",
            Self::Rpc => "RPC",
        })
    }
}

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub file: &'a ProtoFile,
    pub element: Element,
    /// The full name of the package or the declaration that it is written in.
    pub owner: &'a str,
    pub name: &'a str,
    pub name_span: &'a Span,
    pub statement: &'a Span,
    pub options: &'a Options,
}

impl Declaration<'_> {
    pub fn subject(&self) -> Subject {
        Subject::from(&self.full_name())
    }

    pub fn at_name(&self) -> Location {
        self.file.at(self.name_span)
    }

    /// Its statement on one line, without its block: `string owner = 2;`, `message Job`.
    pub fn signature(&self) -> String {
        let statement: &str = self.file.source.slice(self.statement);
        let has_block: bool = statement.ends_with('}');
        let (mut signature, mut end) = (String::new(), 0);
        for (_, span) in tokens(statement).filter(|(token, _)| *token != Token::Comment) {
            if has_block && &statement[span.clone()] == "{" {
                break;
            }
            signature.extend([if span.start > end { " " } else { "" }, &statement[span.clone()]]);
            end = span.end;
        }
        signature
    }

    /// The comment above it, else the one beside it, without the marks.
    pub fn documentation(&self) -> String {
        let ProtoFile { source, comments, .. } = self.file;
        let mut lines: Vec<&str> = self.file.leading_comment(self.statement.start).collect();
        if lines.is_empty()
            && let Some(beside) = source.comment_beside(comments, self.statement.end)
        {
            lines.extend(comment_lines(source.slice(beside)));
        }
        lines.join("\n").trim().to_owned()
    }

    pub fn full_name(&self) -> FullName {
        FullName::inside(self.owner, self.name)
    }

    /// From its first word to its name.
    pub fn head(&self) -> Span {
        self.statement.start..self.name_span.end
    }
}

impl fmt::Display for Declaration<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} `{}`", self.element, self.name)
    }
}

impl ProtoFile {
    pub fn declarations<'a>(&'a self, element: Element) -> Vec<Declaration<'a>> {
        let inside = |owner: &'a str, name, name_span, statement, options| Declaration {
            file: self,
            element,
            owner,
            name,
            name_span,
            statement,
            options,
        };
        let named = |name: &'a FullName, name_span, statement, options| {
            inside(name.parent(), name.last(), name_span, statement, options)
        };
        let field = |it: &'a Field| named(&it.full_name, &it.name_span, &it.statement, &it.options);
        let (messages, enums, services) = (self.messages.iter(), self.enums.iter(), self.services.iter());
        match element {
            Element::Message => {
                messages.map(|it| named(&it.name, &it.name_span, &it.statement, &it.options)).collect()
            }
            Element::Field => messages.flat_map(|message| &message.fields).map(field).collect(),
            Element::Extension => self.extends.iter().flat_map(|extend| &extend.fields).map(field).collect(),
            Element::Oneof => messages
                .flat_map(|message| message.oneofs.iter().map(|oneof| (message.name.as_str(), oneof)))
                .map(|(owner, it)| inside(owner, &it.name, &it.name_span, &it.statement, &it.options))
                .collect(),
            Element::Enum => {
                enums.map(|it| named(&it.name, &it.name_span, &it.statement, &it.options)).collect()
            }
            Element::EnumValue => enums
                .flat_map(|declared| declared.values.iter().map(|value| (declared.name.as_str(), value)))
                .map(|(owner, it)| inside(owner, &it.name, &it.name_span, &it.statement, &it.options))
                .collect(),
            Element::Service => {
                services.map(|it| named(&it.name, &it.name_span, &it.statement, &it.options)).collect()
            }
            Element::Rpc => {
                self.methods().map(|it| named(&it.name, &it.name_span, &it.statement, &it.options)).collect()
            }
        }
    }

    pub fn all_declarations(&self) -> impl Iterator<Item = Declaration<'_>> {
        Element::ALL.into_iter().flat_map(|element| self.declarations(element))
    }

    /// The lines of the comment that a compiler attaches to the statement at `start`, without their marks.
    pub fn leading_comment(&self, start: usize) -> impl Iterator<Item = &str> {
        let above = self.source.comments_above(&self.comments, start);
        let is_block = |comment: &Span| self.source.slice(comment).starts_with("/*");
        // A block comment stands alone, and line comments join up.
        let first = above.iter().rposition(is_block).map_or(0, |block| (block + 1).min(above.len() - 1));
        above[first..].iter().flat_map(|comment| comment_lines(self.source.slice(comment)))
    }
}

fn comment_lines(comment: &str) -> impl Iterator<Item = &str> {
    let block = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/"));
    let body = block.or_else(|| comment.strip_prefix("//")).unwrap_or(comment);
    body.lines().enumerate().map(|(index, line)| {
        let decorated = if index > 0 { line.trim_start().strip_prefix('*') } else { None };
        decorated.unwrap_or(line).trim()
    })
}
