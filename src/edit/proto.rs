//! Edits one `.proto` file in its own style, and leaves every other byte as it is.

use std::cell::OnceCell;

use anyhow::{Context, Result};

use crate::base::change::FileChange;
use crate::base::fix::TextEdit;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};
use crate::schema::{self, Field, Message, ProtoFile};

pub struct Editor<'a> {
    file: &'a ProtoFile,
    source: &'a Source,
    newline: &'static str,
    indent_unit: OnceCell<&'a str>,
    /// Those at one place apply in the order given.
    edits: Vec<(Span, String)>,
}

impl<'a> Editor<'a> {
    pub fn new(file: &'a ProtoFile) -> Self {
        let newline = if file.source.after(0).ends_with("\r\n") { "\r\n" } else { "\n" };
        Self { file, source: &file.source, newline, indent_unit: OnceCell::new(), edits: Vec::new() }
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.edits.push((span, text.into()));
    }

    /// Puts comment lines directly above the declaration that starts at `offset`.
    pub fn comment_above(&mut self, offset: usize, comment: &[String]) {
        let indent = self.indent_at(offset);
        let line: String =
            comment.iter().map(|line| [&commented(line), self.newline, &indent].concat()).collect();
        if self.source.starts_line(offset) {
            self.replace(offset..offset, line);
        } else {
            self.replace(self.blanks_before(offset), [self.newline, &indent, &line].concat());
        }
    }

    /// Adds groups of lines at the end of a block of `message`: its own body, or a oneof.
    pub fn append(&mut self, message: &Message, block: &Span, groups: &[Vec<String>]) {
        let (close, text) = (block.end - 1, &self.source.text);
        let is_member = |field: &&Field| {
            block.contains(&field.statement.start) && (field.oneof.is_none() || *block != message.body)
        };
        let members: Vec<usize> =
            message.fields.iter().filter(is_member).map(|field| field.statement.start).collect();
        let outer = leading_blanks(self.source.before(if self.source.starts_line(close) {
            close
        } else {
            block.start
        }));
        let indent = match members.iter().find(|&&start| self.source.starts_line(start)) {
            Some(&start) => self.source.before(start).to_owned(),
            None => [outer, self.indent_unit()].concat(),
        };
        let is_airy = members
            .first()
            .is_some_and(|&first| text[first..close].trim_end().lines().any(|line| line.trim().is_empty()));

        let mut added = String::new();
        for group in groups {
            added += if is_airy { self.newline } else { "" };
            added.extend(group.iter().flat_map(|line| [indent.as_str(), line, self.newline]));
        }
        if self.source.starts_line(close) {
            // Blank lines before the brace stay before it.
            let at = self.source.line_start(self.source.line_of(text[..close].trim_end().len()) + 1);
            self.replace(at..at, added);
        } else {
            self.replace(self.blanks_before(close), [self.newline, &added, outer].concat());
        }
    }

    /// Declares the message `name` at the top level, below the one that is or holds `user`.
    pub fn add_message(&mut self, user: &Message, name: &str, lines: &[String]) {
        let around = self.file.messages.iter().filter(|it| it.statement.contains(&user.statement.start));
        let outermost: &Message = around.min_by_key(|it| it.statement.start).unwrap_or(user);
        let (at, newline) = (self.with_comments(&outermost.statement).end, self.newline);
        let body: String = lines.iter().flat_map(|line| [self.indent_unit(), line, newline]).collect();
        self.replace(at..at, format!("{newline}{newline}message {name} {{{newline}{body}}}"));
    }

    pub fn set_option(&mut self, field: &Field, name: &str, value: &str) {
        let after = |span: &Span| span.end..span.end;
        match (field.options.get(name), field.options.0.last()) {
            (Some(setting), _) => self.replace(setting.value_span.clone(), value),
            (None, Some(last)) => self.replace(after(&last.value_span), format!(", {name} = {value}")),
            (None, None) => self.replace(after(&field.number_span), format!(" [{name} = {value}]")),
        }
    }

    pub fn add_import(&mut self, name: &str) {
        let imports = &self.file.imports;
        if imports.iter().any(|import| import.name == name) {
            return;
        }
        let (statement, newline) = (format!("import \"{name}\";"), self.newline);
        let earlier = imports.iter().rfind(|import| import.name.as_str() < name);
        let header = self.file.package_statement.as_ref().or(self.file.syntax_statement.as_ref());
        let (at, text) = match (earlier, imports.first(), header) {
            (Some(import), ..) => (self.with_comments(&import.statement).end, [newline, &statement].concat()),
            (None, Some(first), _) => {
                // Comments that open the file are its licence, not the first import's.
                let start = self.with_comments(&first.statement).start;
                let opens_file = self.source.text[..start].trim().is_empty();
                (if opens_file { first.statement.start } else { start }, [&statement, newline].concat())
            }
            (None, None, Some(header)) => {
                let at = self.with_comments(header).end;
                let is_first = self.edits.iter().all(|(span, _)| span.start != at);
                (at, [if is_first { newline } else { "" }, newline, &statement].concat())
            }
            (None, None, None) => (0, [&statement, newline].concat()),
        };
        self.replace(at..at, text);
    }

    /// A declaration with the comments above it and beside it.
    pub fn with_comments(&self, declaration: &Span) -> Span {
        let comments: Vec<Span> = self.file.own_comments(declaration);
        let start = comments.first().map_or(declaration.start, |first| first.start.min(declaration.start));
        start..comments.last().map_or(declaration.end, |last| last.end.max(declaration.end))
    }

    /// Puts `lines` in the place of `span`.
    pub fn rewrite(&mut self, span: Span, lines: &[String]) {
        let is_alone = self.source.starts_line(span.start) && self.source.after(span.end).trim().is_empty();
        // What follows a line comment must start a new line.
        let has_comment = lines.iter().any(|line| line.starts_with("//"));
        let new_line: String = [self.newline, leading_blanks(self.source.before(span.start))].concat();
        let mut text: String = lines.join(if is_alone || has_comment { &new_line } else { " " });
        if !is_alone && lines.last().is_some_and(|line| line.starts_with("//")) {
            text += &new_line;
        }
        self.replace(span, text);
    }

    /// The text of the comments inside `block` and outside all of `except`.
    pub fn comments_within(&self, block: &Span, except: &[Span]) -> Vec<String> {
        let is_kept = |comment: &&Span| {
            block.contains(&comment.start) && !except.iter().any(|span| span.contains(&comment.start))
        };
        self.file
            .comments
            .iter()
            .filter(is_kept)
            .map(|comment| self.source.slice(comment).to_owned())
            .collect()
    }

    /// Removes `spans`, given in order, with their lines and any blank line that they leave doubled.
    pub fn remove(&mut self, spans: impl IntoIterator<Item = Span>) {
        let mut merged: Vec<Span> = Vec::new();
        for span in spans {
            match merged
                .last_mut()
                .filter(|last| self.source.slice(&(last.end..span.start)).trim().is_empty())
            {
                Some(last) => last.end = last.end.max(span.end),
                None => merged.push(span),
            }
        }
        for span in merged {
            self.replace(self.with_room(&span), "");
        }
    }

    fn with_room(&self, span: &Span) -> Span {
        let source = self.source;
        let rest_of_line = source.after(span.end);
        if !source.starts_line(span.start) {
            return self.blanks_before(span.start).start..span.end;
        } else if !rest_of_line.trim().is_empty() {
            return span.start..span.end + leading_blanks(rest_of_line).len();
        }
        let lines = source.lines_around(span);
        let (above, below) =
            (source.after(source.line_start(source.line_of(lines.start) - 1)), source.after(lines.end));
        let is_blank = |line: &str| line.trim().is_empty();
        if is_blank(below) && (is_blank(above) || above.trim_end().ends_with('{')) {
            lines.start..lines.end + below.len()
        } else if lines.start > 0 && is_blank(above) && below.trim_start().starts_with('}') {
            lines.start - above.len()..lines.end
        } else {
            lines
        }
    }

    /// The edited file, if it still parses.
    pub fn finish(mut self) -> Result<FileChange> {
        self.edits.sort_by_key(|(span, _)| (span.start, span.end));
        let (old, mut new, mut done) = (&self.source.text, String::new(), 0);
        for (span, text) in &self.edits {
            new.extend([&old[done..span.start.max(done)], text]);
            done = done.max(span.end);
        }
        new += &old[done..];
        let path = &self.source.path;
        schema::parse(&Source::new(path, new.clone())).with_context(|| {
            Problem::new(format!("the edit would break {}, so nothing was written", paths::shown(path)))
                .help("make this change by hand, and report the file's layout as a bug")
        })?;
        Ok(FileChange {
            path: path.clone(),
            old: Some(self.source.encode(old).into_bytes()),
            new: Some(self.source.encode(&new).into_bytes()),
        })
    }

    fn blanks_before(&self, offset: usize) -> Span {
        self.source.text[..offset].trim_end_matches([' ', '\t']).len()..offset
    }

    /// The indentation for a declaration at `offset` once it has a line of its own.
    fn indent_at(&self, offset: usize) -> String {
        let before = self.source.before(offset);
        [leading_blanks(before), if before.contains('{') { self.indent_unit() } else { "" }].concat()
    }

    fn indent_unit(&self) -> &'a str {
        self.indent_unit.get_or_init(|| self.shortest_indent())
    }

    fn shortest_indent(&self) -> &'a str {
        let starts = self
            .file
            .fields()
            .map(|(_, field)| field.statement.start)
            .filter(|&start| self.source.starts_line(start));
        starts
            .map(|start| self.source.before(start))
            .filter(|indent| !indent.is_empty())
            .min_by_key(|indent| indent.len())
            .unwrap_or("  ")
    }
}

/// The edit that adds an import, also to a file that does not parse. `None` if it has that import.
pub fn import_edit(file: &ProtoFile, name: &str) -> Option<TextEdit> {
    let mut editor = Editor::new(file);
    editor.add_import(name);
    editor.edits.pop().map(|(span, text)| TextEdit::new(span, text))
}

pub fn commented(line: &str) -> String {
    format!("// {line}").trim_end().to_owned()
}

fn leading_blanks(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
