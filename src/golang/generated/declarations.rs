//! A generated file cut into its top-level declarations, in a form that no formatter changes.

use super::descriptor::descriptor_bytes;
use crate::base::source::Source;
use crate::golang::syntax::GoFile;
use crate::golang::syntax::lexer::{Lexer, Token};

#[derive(Default)]
pub struct Declaration<'a> {
    /// With the blank lines and comments above it, and the end of its last line.
    pub text: &'a str,
    /// Its tokens, but for a comma or a semicolon before a closing bracket, which depends on where lines break.
    pub code: Vec<&'a str>,
    pub comments: Vec<&'a str>,
    /// The names that start a line one level down: those of a group, a struct or an interface.
    pub(super) members: Vec<&'a str>,
}

/// Joined, their texts are `text`. The first holds the header and the package clause.
pub fn declarations(text: &str) -> Vec<Declaration<'_>> {
    let mut lexer = Lexer::new(text, 0);
    let (mut all, mut current) = (Vec::new(), Declaration::default());
    let (mut start, mut depth, mut starts_line): (usize, usize, bool) = (0, 0, true);
    loop {
        let (token, span) = lexer.next();
        let written = text.get(span.clone()).unwrap_or_default();
        match token {
            Token::End => break,
            Token::Comment => {
                current.comments.push(written);
                continue;
            }
            Token::Semicolon if depth == 0 && span.is_empty() => {
                let line_end = text.get(span.start..).and_then(|rest| rest.find('\n'));
                let end = line_end.map_or(text.len(), |length| span.start + length + 1);
                current.text = text.get(start..end).unwrap_or_default();
                all.push(std::mem::take(&mut current));
                start = start.max(end);
            }
            Token::Semicolon => current.code.push(";"),
            Token::CloseParen | Token::CloseBrace | Token::CloseBracket => {
                current.code.pop_if(|last| [",", ";"].contains(last));
                current.code.push(written);
            }
            _ => current.code.push(written),
        }
        match token {
            Token::Name if depth == 1 && starts_line => current.members.push(written),
            Token::OpenParen | Token::OpenBrace => depth += 1,
            Token::CloseParen | Token::CloseBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
        starts_line = matches!(token, Token::Semicolon | Token::OpenParen | Token::OpenBrace);
    }
    current.text = text.get(start..).unwrap_or_default();
    all.extend((!current.text.is_empty()).then_some(current));
    all
}

impl<'a> Declaration<'a> {
    pub fn is_import(&self) -> bool {
        self.code.first() == Some(&"import")
    }

    /// What it declares: `Name`, or `Type.Name` for a method or a struct field.
    pub fn names(&self) -> Vec<String> {
        let members = self.members.iter().copied();
        match self.code.as_slice() {
            ["func", "(", rest @ ..] => {
                let mut parts = rest.splitn(2, |word| *word == ")");
                let receiver = parts.next().and_then(<[&str]>::last);
                let method = parts.next().and_then(<[&str]>::first);
                Vec::from_iter(receiver.zip(method).map(|(receiver, method)| format!("{receiver}.{method}")))
            }
            ["const" | "var" | "type", "(", ..] => members.map(str::to_owned).collect(),
            ["type", name, ..] => {
                members.map(|member| format!("{name}.{member}")).chain([(*name).to_owned()]).collect()
            }
            ["func" | "const" | "var", name, ..] => vec![(*name).to_owned()],
            _ => Vec::new(),
        }
    }

    /// The tags of a struct's fields, with their backticks.
    pub fn tags(&self) -> impl Iterator<Item = &'a str> {
        let is_struct = matches!(self.code[..], ["type", _, "struct", ..]);
        self.code.iter().copied().filter(move |word| is_struct && word.starts_with('`'))
    }

    pub fn holds_descriptor(&self) -> bool {
        matches!(self.code.first(), Some(&("var" | "const"))) && descriptor_bytes(self.text).is_some()
    }

    /// Only Go's grammar tells a closing bracket that needs a comma before it from one that does not.
    pub fn parses(&self) -> bool {
        GoFile::parse(Source::new("", format!("package p\n{}", self.text))).is_ok()
    }

    pub fn comment_words(&self) -> Vec<&'a str> {
        self.comments.iter().flat_map(|comment| comment_words(comment)).collect()
    }
}

/// The words of a comment, without the marks of lists, headings and quotes that gofmt rewrites.
pub fn comment_words(comment: &str) -> impl Iterator<Item = &str> {
    let words = comment.split(|letter: char| letter.is_whitespace() || "/`'“”".contains(letter));
    words
        .map(|word| word.trim_end_matches(['.', ')']))
        .filter(|word| !["", "-", "*", "+", "•", "#"].contains(word))
}

/// `text` with each identifier for which `new_name` gives one replaced. Strings and comments stay.
pub fn rename(text: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let (mut lexer, mut renamed, mut copied) = (Lexer::new(text, 0), String::new(), 0);
    loop {
        match lexer.next() {
            (Token::End, _) => return renamed + text.get(copied..).unwrap_or_default(),
            (Token::Name, span) => {
                if let Some(name) = text.get(span.clone()).and_then(&new_name) {
                    renamed.extend([text.get(copied..span.start).unwrap_or_default(), &name]);
                    copied = span.end;
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "// Header.\npackage a\n\nconst V = 1 // why\n\n// T is.\ntype T struct {\n\tA int\n\tb int\n}\n\
                        func (t *T) M(X int) {}\nfunc (t *t) N() {}\nvar (\n\tW = map[int]int{Y: 1}\n)\n// End.\n";

    #[test]
    fn the_declarations_make_up_the_file() {
        let texts: Vec<&str> = declarations(CODE).iter().map(|declaration| declaration.text).collect();
        assert_eq!(texts.concat(), CODE);
        assert_eq!(texts[..2], ["// Header.\npackage a\n", "\nconst V = 1 // why\n"]);
    }

    #[test]
    fn members_are_named_with_their_type() {
        let names: Vec<String> = declarations(CODE).iter().flat_map(Declaration::names).collect();
        assert_eq!(names, ["V", "T.A", "T.b", "T", "T.M", "t.N", "W"]);
    }
}
