//! What the tokens before a place call for.

use super::options::OptionPath;
use crate::base::source::{Source, Span};
use crate::schema::lexer::{Token, tokens};

pub struct Site {
    /// What has been typed of the name, and what a suggestion replaces.
    pub span: Span,
    pub expected: Expected,
    /// The keywords that may stand here too, between blanks.
    pub(super) keywords: &'static str,
    /// Where the name of the innermost message or enum starts.
    pub(super) owner: Option<usize>,
}

pub enum Expected {
    Keyword,
    /// One of these, between blanks.
    Constant(&'static str),
    Import,
    Number,
    FieldType,
    MapKey,
    Message,
    Option(OptionPath),
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Block {
    File,
    Message,
    Oneof,
    Extend,
    Enum,
    Service,
    Rpc,
}

/// The text before the place.
struct Reading<'a> {
    source: &'a Source,
    /// The blocks that are open, each with the `owner` that counts in it.
    blocks: Vec<(Block, Option<usize>)>,
    /// The tokens of the statement that is not finished.
    statement: Vec<Span>,
    /// How many `[` of that statement are open, and how many `{`.
    brackets: usize,
    braces: usize,
}

impl Site {
    /// `None` in a comment, and wherever a new name is due.
    pub fn at(source: &Source, offset: usize) -> Option<Self> {
        let before: &str = source.text.get(..offset)?;
        let start: usize = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_').len();
        let mut reading =
            Reading { source, blocks: Vec::new(), statement: Vec::new(), brackets: 0, braces: 0 };
        for (token, span) in tokens(&source.text).take_while(|(_, span)| span.start < start) {
            let text: &str = source.slice(&span);
            let ends_with_line: bool = text.starts_with("//") || token == Token::Invalid;
            let is_inside: bool = match ends_with_line {
                true => !source.slice(&(span.start..offset)).contains('\n'),
                false => offset < span.end,
            };
            match token {
                Token::Comment if is_inside => return None,
                Token::Comment => {}
                Token::Invalid if text.starts_with("/*") => return None,
                _ if is_inside && text.starts_with(['"', '\'']) => return reading.in_string(&span, offset),
                _ => reading.take(span),
            }
        }
        reading.start_anew_at(start);
        reading.site(start..offset)
    }
}

impl<'a> Reading<'a> {
    fn texts(&self) -> Vec<&'a str> {
        self.statement.iter().map(|span| self.source.slice(span)).collect()
    }

    fn block(&self) -> (Block, Option<usize>) {
        self.blocks.last().copied().unwrap_or((Block::File, None))
    }

    fn end_statement(&mut self) {
        self.statement.clear();
        (self.brackets, self.braces) = (0, 0);
    }

    /// A line above may be half typed too, so a statement goes on in the next line only inside brackets.
    fn start_anew_at(&mut self, offset: usize) {
        let is_new_line = |last: &Span| self.source.slice(&(last.end..offset)).contains('\n');
        if self.brackets + self.braces == 0 && self.statement.last().is_some_and(is_new_line) {
            self.end_statement();
        }
    }

    fn take(&mut self, span: Span) {
        let text: &str = self.source.slice(&span);
        if text.starts_with(|first: char| first.is_ascii_alphabetic()) && text != "returns" {
            self.start_anew_at(span.start);
        }
        let is_option = self.statement.first().is_some_and(|first| self.source.slice(first) == "option");
        match text {
            "{" if is_option || self.brackets > 0 => self.braces += 1,
            "}" if self.braces > 0 => self.braces -= 1,
            "[" => self.brackets += 1,
            "]" => self.brackets = self.brackets.saturating_sub(1),
            "{" => return self.open_block(),
            "}" => {
                self.blocks.pop();
                return self.end_statement();
            }
            ";" if self.braces == 0 => return self.end_statement(),
            _ => {}
        }
        self.statement.push(span);
    }

    fn open_block(&mut self) {
        let texts: Vec<&str> = self.texts();
        let name_after = |keyword: &str| {
            let index: usize = texts.iter().position(|text| *text == keyword)?;
            Some(self.statement.get(index + 1)?.start)
        };
        let block: (Block, Option<usize>) = match texts[..] {
            ["oneof", ..] => (Block::Oneof, self.block().1),
            ["extend", ..] => (Block::Extend, None),
            ["service", ..] => (Block::Service, None),
            ["rpc", ..] => (Block::Rpc, None),
            [.., "enum", _] => (Block::Enum, name_after("enum")),
            _ => (Block::Message, name_after("message").or_else(|| name_after("group"))),
        };
        self.blocks.push(block);
        self.end_statement();
    }

    fn in_string(&self, string: &Span, offset: usize) -> Option<Site> {
        let expected: Expected = match self.texts()[..] {
            [.., "import"] | [.., "import", "public" | "weak" | "option"] => Expected::Import,
            ["syntax", "="] => Expected::Constant("proto3 proto2"),
            ["edition", "="] => Expected::Constant("2024 2023"),
            _ => return None,
        };
        let is_in_path = |it: char| it.is_alphanumeric() || "_-./".contains(it);
        let rest: &str = self.source.after(offset);
        let end: usize = offset + rest.len() - rest.trim_start_matches(is_in_path).len();
        Some(Site { span: string.start + 1..end, expected, keywords: "", owner: None })
    }

    fn site(&self, word: Span) -> Option<Site> {
        let ((block, owner), texts) = (self.block(), self.texts());
        // A type's name is replaced whole, with the parts before its last dot.
        let mut dotted: Span = word.clone();
        let mut head: &[&str] = &texts;
        for (span, text) in self.statement.iter().zip(&texts).rev() {
            if span.end != dotted.start
                || !text.starts_with(|it: char| it.is_ascii_alphabetic() || "._".contains(it))
            {
                break;
            }
            (dotted.start, head) = (span.start, &head[..head.len() - 1]);
        }
        if let Some((holder, tokens)) = self.option(&texts) {
            let path = OptionPath::read(holder, tokens)?;
            let span: Span = if path.names_extension() { dotted } else { word };
            return Some(Site { span, expected: Expected::Option(path), keywords: "", owner });
        }
        let (expected, keywords) = expected(block, head)?;
        Some(Site { span: dotted, expected, keywords, owner })
    }

    /// In an option: the message that holds those of its declaration, and the tokens of this one.
    fn option<'t>(&self, texts: &'t [&'a str]) -> Option<(&'static str, &'t [&'a str])> {
        let (block, _) = self.block();
        if let ["option", tokens @ ..] = texts {
            let holder: &str = match block {
                Block::File => "FileOptions",
                Block::Message | Block::Extend => "MessageOptions",
                Block::Oneof => "OneofOptions",
                Block::Enum => "EnumOptions",
                Block::Service => "ServiceOptions",
                Block::Rpc => "MethodOptions",
            };
            return Some((holder, tokens));
        }
        if self.brackets == 0 {
            return None;
        }
        let holder: &str = match (block, texts) {
            (Block::Enum, _) => "EnumValueOptions",
            (_, ["extensions", ..]) => "ExtensionRangeOptions",
            _ => "FieldOptions",
        };
        let (mut depth, mut start): (isize, usize) = (0, 0);
        for (index, text) in texts.iter().enumerate() {
            depth += isize::from(matches!(*text, "[" | "{")) - isize::from(matches!(*text, "]" | "}"));
            if depth == 1 && matches!(*text, "[" | ",") {
                start = index + 1;
            }
        }
        Some((holder, &texts[start..]))
    }
}

/// What may follow the tokens `head` of a statement, and which keywords may.
fn expected(block: Block, head: &[&str]) -> Option<(Expected, &'static str)> {
    let has_fields: bool = matches!(block, Block::Message | Block::Oneof | Block::Extend);
    Some(match (block, head) {
        (Block::File, []) => {
            (Expected::Keyword, "message enum service import option package syntax edition extend")
        }
        (Block::Message, []) => (
            Expected::FieldType,
            "repeated optional map oneof message enum option reserved extensions extend",
        ),
        (Block::Oneof, []) => (Expected::FieldType, "option"),
        (Block::Extend, []) => (Expected::FieldType, "repeated optional"),
        (Block::Enum, []) => (Expected::Keyword, "option reserved"),
        (Block::Service, []) => (Expected::Keyword, "rpc option"),
        (Block::Rpc, []) => (Expected::Keyword, "option"),
        (Block::File, ["syntax", "="]) => (Expected::Constant("\"proto3\" \"proto2\""), ""),
        (Block::File, ["edition", "="]) => (Expected::Constant("\"2024\" \"2023\""), ""),
        (_, ["extend"]) | (Block::Service, [.., "(", "stream"]) => (Expected::Message, ""),
        (Block::Service, [.., "("]) => (Expected::Message, "stream"),
        (Block::Service, [.., ")"]) if !head.contains(&"returns") => (Expected::Keyword, "returns"),
        (_, ["map", "<"]) if has_fields => (Expected::MapKey, ""),
        (_, ["repeated" | "optional" | "required"] | ["map", "<", _, ","]) if has_fields => {
            (Expected::FieldType, "")
        }
        (Block::Message | Block::Oneof | Block::Enum, [.., "="]) => (Expected::Number, ""),
        _ => return None,
    })
}
