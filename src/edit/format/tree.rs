//! Groups tokens into statements and option values. The schema's parser has accepted the statements and
//! bounded their depth, so only their brackets are followed here. It passes over option values, which
//! are read in full.

use std::sync::Arc;

use super::tokens::{Run, TokenId, Tokens};
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::Source;
use crate::schema::Token as Kind;

type Parsed<T> = Result<T, Problem>;

pub struct Statement {
    /// All up to an option's value, a field's options, or the end.
    pub head: Run,
    /// Of an `option` statement.
    pub value: Option<Value>,
    /// Of a field, an enum value or an extension range.
    pub options: Option<Bracketed<Listed<Setting>>>,
    pub end: End,
}

pub enum End {
    Semicolon(TokenId),
    Body(Bracketed<Statement>),
}

pub struct Bracketed<T> {
    pub open: TokenId,
    pub items: Vec<T>,
    pub close: TokenId,
}

pub struct Listed<T> {
    pub item: T,
    /// Every item but the last has one.
    pub comma: Option<TokenId>,
}

/// `name = value`
pub struct Setting {
    /// The name and the `=`.
    pub head: Run,
    pub value: Value,
}

/// `name: value`, in a message value.
pub struct Entry {
    pub name: Run,
    pub colon: Option<TokenId>,
    pub value: Value,
}

pub enum Value {
    /// A word, a number or a string.
    Single(TokenId),
    Negative {
        minus: TokenId,
        number: TokenId,
    },
    /// Two or more strings that are read as one.
    Strings(Run),
    Message(Bracketed<Entry>),
    List(Bracketed<Listed<Value>>),
}

impl Value {
    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::Message(_) | Self::List(_))
    }
}

/// Empty statements, and the separators in message values, are left out of the tree.
pub fn parse(source: &Arc<Source>, tokens: &mut Tokens<'_>) -> Parsed<Vec<Statement>> {
    Parser { source, tokens, next: 0, last_kept: None }.statements("")
}

struct Parser<'p, 'a> {
    source: &'p Arc<Source>,
    tokens: &'p mut Tokens<'a>,
    next: TokenId,
    last_kept: Option<TokenId>,
}

impl<'a> Parser<'_, 'a> {
    fn statements(&mut self, until: &str) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while self.peek() != until {
            if self.peek() == ";" {
                self.leave_out();
            } else {
                statements.push(self.statement()?);
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        if self.peek() == "option" {
            let Setting { head, value } = self.setting()?;
            let end = End::Semicolon(self.expect(";")?);
            return Ok(Statement { head, value: Some(value), options: None, end });
        }
        let head = self.run_until(&[";", "[", "{"]);
        let options = if self.peek() == "[" { Some(self.list(Self::setting)?) } else { None };
        let end = match self.eat("{") {
            Some(open) => End::Body(self.body(open)?),
            None => End::Semicolon(self.expect(";")?),
        };
        Ok(Statement { head, value: None, options, end })
    }

    fn body(&mut self, open: TokenId) -> Parsed<Bracketed<Statement>> {
        let (items, close) = (self.statements("}")?, self.take());
        if items.is_empty()
            && let Some(comment) = self.tokens[open].trailing.take()
        {
            self.tokens[close].leading.insert(0, comment);
        }
        self.tokens[close].pack_comments_apart();
        Ok(Bracketed { open, items, close })
    }

    fn setting(&mut self) -> Parsed<Setting> {
        let name = self.run_until(&["="]);
        let equals = self.expect("=")?;
        Ok(Setting { head: name.start..equals + 1, value: self.value()? })
    }

    fn value(&mut self) -> Parsed<Value> {
        match (self.peek(), self.kind()) {
            ("{", _) => self.message("}").map(Value::Message),
            ("<", _) => self.message(">").map(Value::Message),
            ("-", _) => Ok(Value::Negative { minus: self.take(), number: self.word_or_number()? }),
            (_, Kind::Text) => {
                let first = self.take();
                while self.kind() == Kind::Text {
                    self.take();
                }
                let strings = first..self.next;
                Ok(if strings.len() == 1 { Value::Single(first) } else { Value::Strings(strings) })
            }
            _ => self.word_or_number().map(Value::Single),
        }
    }

    fn message(&mut self, closer: &str) -> Parsed<Bracketed<Entry>> {
        let open = self.take();
        self.tokens.move_comment_inside(open);
        let mut items = Vec::new();
        while self.peek() != closer {
            items.push(self.entry()?);
            if matches!(self.peek(), "," | ";") {
                self.leave_out();
            }
        }
        Ok(Bracketed { open, items, close: self.take() })
    }

    fn entry(&mut self) -> Parsed<Entry> {
        let start = self.next;
        if self.eat("[").is_some() {
            self.word()?;
            while self.eat(".").or_else(|| self.eat("/")).is_some() {
                self.word()?;
            }
            self.expect("]")?;
        } else {
            self.word()?;
        }
        let name = start..self.next;
        let colon = if matches!(self.peek(), "{" | "<" | "[") { None } else { Some(self.expect(":")?) };
        let value = if self.peek() == "[" { Value::List(self.list(Self::value)?) } else { self.value()? };
        Ok(Entry { name, colon, value })
    }

    fn list<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<Bracketed<Listed<T>>> {
        let open = self.take();
        let mut items = Vec::new();
        let mut has_more = self.peek() != "]";
        while has_more {
            let (item, comma) = (read(self)?, self.eat(","));
            has_more = comma.is_some();
            items.push(Listed { item, comma });
        }
        Ok(Bracketed { open, items, close: self.expect("]")? })
    }

    fn run_until(&mut self, ends: &[&str]) -> Run {
        let start = self.next;
        while !self.peek().is_empty() && !ends.contains(&self.peek()) {
            self.take();
        }
        start..self.next
    }

    fn word(&mut self) -> Parsed<TokenId> {
        if self.kind() == Kind::Word { Ok(self.take()) } else { Err(self.expected("a name")) }
    }

    fn word_or_number(&mut self) -> Parsed<TokenId> {
        let is_next = matches!(self.kind(), Kind::Word | Kind::Number);
        if is_next { Ok(self.take()) } else { Err(self.expected("a value")) }
    }

    fn expect(&mut self, text: &str) -> Parsed<TokenId> {
        self.eat(text).ok_or_else(|| self.expected(&format!("`{text}`")))
    }

    fn eat(&mut self, text: &str) -> Option<TokenId> {
        (self.peek() == text).then(|| self.take())
    }

    fn peek(&self) -> &'a str {
        self.tokens[self.next].text
    }

    fn kind(&self) -> Kind {
        self.tokens[self.next].kind
    }

    /// Callers have seen that the next token is not the end of the file.
    fn take(&mut self) -> TokenId {
        let taken = self.next;
        self.last_kept = Some(taken);
        self.next += 1;
        taken
    }

    fn leave_out(&mut self) {
        self.tokens.leave_out(self.next, self.last_kept);
        self.next += 1;
    }

    fn expected(&self, what: &str) -> Problem {
        let (path, found) = (paths::shown(&self.source.path), &self.tokens[self.next]);
        Problem::new(format!("cannot parse {path}: expected {what}, found `{}`", found.text))
            .at(self.source.at(found.offset..found.offset + found.text.len()))
            .help("correct the syntax, then run the command again")
    }
}
