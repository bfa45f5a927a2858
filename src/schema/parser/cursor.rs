//! Steps through the tokens of one file, and reads the pieces that declarations are made of.

use std::sync::Arc;

use crate::base::escapes::unescape;
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};
use crate::base::{limits, paths};
use crate::schema::lexer::{Token, tokens};
use crate::schema::options::{Entries, Setting, Value};
use crate::schema::type_ref::TypeRef;

pub type Parsed<T> = Result<T, Problem>;

/// It starts a comment in the text format, so protoc lets it stand inside an option's braces.
const HASH: &str = "#";

pub struct Cursor<'a> {
    pub source: &'a Arc<Source>,
    pub tokens: Vec<(Token, Span)>,
    /// An index into `tokens`.
    pub next: usize,
    /// Whether `tokens` ends before the file does.
    pub is_cut_short: bool,
    pub custom_options: Vec<usize>,
    pub option_names: Vec<TypeRef>,
}

impl<'a> Cursor<'a> {
    /// Also returns the comments, which the cursor passes over.
    pub fn new(source: &'a Arc<Source>) -> (Self, Vec<Span>) {
        let (mut code, mut comments) = (Vec::new(), Vec::new());
        let (mut invalid, mut is_cut_short): (usize, bool) = (0, false);
        for (token, span) in tokens(&source.text) {
            if token == Token::Invalid && source.slice(&span) != HASH {
                invalid += 1;
                // Looking for the end of each string or comment that has none would be quadratic.
                is_cut_short = invalid == limits::SYNTAX_MISTAKES || source.slice(&span).starts_with("/*");
            }
            match token {
                Token::Comment => comments.push(span),
                _ => code.push((token, span)),
            }
            if is_cut_short {
                break;
            }
        }
        let (custom_options, option_names) = (Vec::new(), Vec::new());
        (Self { source, tokens: code, next: 0, is_cut_short, custom_options, option_names }, comments)
    }

    /// The text of the token `ahead` places on; empty past the end of the file.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |(_, span)| self.source.slice(span))
    }

    pub fn kind(&self) -> Option<Token> {
        self.tokens.get(self.next).map(|(token, _)| *token)
    }

    /// Where the next token starts.
    pub fn start(&self) -> usize {
        self.tokens.get(self.next).map_or(self.end(), |(_, span)| span.start)
    }

    /// Where the last token read ends.
    pub fn end(&self) -> usize {
        self.tokens[..self.next].last().map_or(0, |(_, span)| span.end)
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next = self.tokens.len().min(self.next + 1);
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn spanned<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, Span)> {
        let start = self.start();
        Ok((read(self)?, start..self.end()))
    }

    fn take(&mut self, token: Token, what: &str) -> Parsed<&'a str> {
        if self.kind() == Some(token) { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        self.take(Token::Word, "a name")
    }

    /// Words between dots, perhaps with a dot in front.
    pub fn dotted_name(&mut self) -> Parsed<String> {
        let mut name = String::from(if self.eat(".") { "." } else { "" });
        name += self.word()?;
        while self.eat(".") {
            name += ".";
            name += self.word()?;
        }
        Ok(name)
    }

    pub fn type_ref(&mut self) -> Parsed<TypeRef> {
        let (written, span) = self.spanned(Self::dotted_name)?;
        Ok(TypeRef::new(written, span))
    }

    pub fn text(&mut self) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.adjacent_strings()?).into_owned())
    }

    fn adjacent_strings(&mut self) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let quoted = self.take(Token::Text, "a string")?;
            bytes.extend(unescape(&quoted[1..quoted.len() - 1]));
            if self.kind() != Some(Token::Text) {
                return Ok(bytes);
            }
        }
    }

    pub fn integer(&mut self) -> Parsed<i32> {
        let start = self.start();
        let sign = if self.eat("-") { "-" } else { "" };
        let written = Value::Number([sign, self.take(Token::Number, "a number")?].concat());
        let number = written.integer().and_then(|number| i32::try_from(number).ok());
        number.ok_or_else(|| self.error(start..self.end(), "expected a whole number that fits in 32 bits"))
    }

    /// `name = value`, added to `settings`.
    pub fn setting(&mut self, settings: &mut Vec<Setting>) -> Parsed<()> {
        let start = self.start();
        let mut name = String::new();
        loop {
            if self.eat("(") {
                self.custom_options.push(self.start());
                let extension = self.type_ref()?;
                name.extend(["(", &extension.written, ")"]);
                self.option_names.push(extension);
                self.expect(")")?;
            } else {
                name += self.word()?;
            }
            if !self.eat(".") {
                break;
            }
            name.push('.');
        }
        self.expect("=")?;
        let first = self.next;
        let (value, value_span) = self.spanned(Self::value)?;
        if name.starts_with("features") {
            let entries = self.tokens[first..self.next].windows(3);
            settings.extend(entries.filter_map(|entry| self.feature(&name, entry)));
        }
        settings.push(Setting { name, value, value_span, statement: start..self.end() });
        Ok(())
    }

    /// `option name = value;`, added to `settings`.
    pub fn option_statement(&mut self, settings: &mut Vec<Setting>) -> Parsed<()> {
        let (start, first) = (self.start(), settings.len());
        self.expect("option")?;
        self.setting(settings)?;
        self.expect(";")?;
        for setting in &mut settings[first..] {
            setting.statement = start..self.end();
        }
        Ok(())
    }

    /// `features = { key: VALUE }` means what `features.key = VALUE` does.
    fn feature(&self, group: &str, entry: &[(Token, Span)]) -> Option<Setting> {
        let [(Token::Word, key), (_, colon), (Token::Word, value)] = entry else { return None };
        (self.source.slice(colon) == ":").then(|| Setting {
            name: format!("{group}.{}", self.source.slice(key)),
            value: Value::Word(self.source.slice(value).to_owned()),
            value_span: value.clone(),
            statement: key.start..value.end,
        })
    }

    fn value(&mut self) -> Parsed<Value> {
        if self.peek(0) == "{" {
            // A compiler judges what is in the braces, so only their nesting can be an error here.
            let first = self.next;
            self.skip_aggregate()?;
            let end = std::mem::replace(&mut self.next, first);
            let value = self.text_format_value();
            self.next = end;
            return Ok(value.unwrap_or(Value::Unreadable));
        }
        self.scalar_value()
    }

    fn text_format_value(&mut self) -> Option<Value> {
        let close = match self.peek(0) {
            "{" => "}",
            "<" => ">",
            _ => return self.scalar_value().ok(),
        };
        self.advance();
        let mut entries: Vec<(String, Value)> = Vec::new();
        while !self.eat(close) {
            let mut key = self.advance().to_owned();
            while key.starts_with('[') && !key.ends_with(']') && self.kind().is_some() {
                key += self.advance();
            }
            if !key.starts_with(|first: char| first.is_ascii_alphabetic() || "[_".contains(first)) {
                return None;
            }
            self.eat(":");
            if self.eat("[") {
                while !self.eat("]") {
                    entries.push((key.clone(), self.text_format_value()?));
                    self.eat(",");
                }
            } else {
                entries.push((key, self.text_format_value()?));
            }
            if matches!(self.peek(0), "," | ";") {
                self.advance();
            }
        }
        Some(Value::Aggregate(Entries(entries)))
    }

    fn scalar_value(&mut self) -> Parsed<Value> {
        let sign = if self.eat("-") { "-" } else { "" };
        match self.kind() {
            Some(Token::Text) => self.adjacent_strings().map(Value::Text),
            Some(Token::Number) => Ok(Value::Number([sign, self.advance()].concat())),
            Some(Token::Word) => Ok(Value::Word([sign, self.advance()].concat())),
            _ => Err(self.expected("a value")),
        }
    }

    fn skip_aggregate(&mut self) -> Parsed<()> {
        let mut depth: usize = 0;
        loop {
            if matches!(self.kind(), None | Some(Token::Invalid)) && self.peek(0) != HASH {
                return Err(self.expected("`}`"));
            }
            match self.advance() {
                "[" => {
                    depth += 1;
                    self.bracketed_name();
                }
                "{" | "<" => depth += 1,
                "}" | "]" | ">" => depth -= 1,
                _ => {}
            }
            self.check_depth(depth)?;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Notes the name in `[my.extension]` or `[example.com/my.Message]`, if that is what the `[` opened.
    fn bracketed_name(&mut self) {
        let opens_list = self.next.checked_sub(2).is_some_and(|before| {
            self.tokens.get(before).is_some_and(|(_, span)| self.source.slice(span) == ":")
        });
        while !opens_list && self.kind() == Some(Token::Word) {
            let Ok(name) = self.type_ref() else { return };
            if !self.eat("/") {
                return self.option_names.push(name);
            }
        }
    }

    pub fn check_depth(&self, depth: usize) -> Parsed<()> {
        if depth <= limits::PROTO_DEPTH {
            return Ok(());
        }
        let cause = format!("nesting is over the limit of {} levels", limits::PROTO_DEPTH);
        Err(self
            .error(self.end() - 1..self.end(), &cause)
            .help("move the inner declarations to the top of the file"))
    }

    pub fn expected(&self, what: &str) -> Problem {
        let text = self.peek(0);
        let found = match self.kind() {
            None => "the end of the file".to_owned(),
            Some(Token::Invalid) if text.starts_with("/*") => "a comment that is never closed".to_owned(),
            Some(Token::Invalid) if text.starts_with(['"', '\'']) => {
                "a string that is never closed".to_owned()
            }
            Some(Token::Invalid) => format!("the character `{}`", text.escape_default()),
            Some(_) => format!("`{text}`"),
        };
        self.error(self.start()..self.start() + text.len(), &format!("expected {what}, found {found}"))
    }

    pub fn error(&self, span: Span, cause: &str) -> Problem {
        self.source.conflict().unwrap_or_else(|| {
            Problem::new(format!("cannot parse {}: {cause}", paths::shown(&self.source.path)))
                .at(self.source.at(span))
                .help("correct the syntax, then run the command again")
        })
    }
}
