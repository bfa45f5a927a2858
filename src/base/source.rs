//! The text of a file, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use line_index::{LineCol, LineIndex, TextSize};

use crate::base::paths;

/// Byte offsets into [`Source::text`].
pub type Span = Range<usize>;

const BOM: char = '\u{feff}';

pub struct Source {
    pub path: Utf8PathBuf,
    /// Without the byte order mark, so that it shifts no column.
    pub text: String,
    has_bom: bool,
    lines: OnceLock<LineIndex>,
}

impl Source {
    pub fn new(path: impl Into<Utf8PathBuf>, mut text: String) -> Arc<Self> {
        let has_bom = text.starts_with(BOM);
        if has_bom {
            text.remove(0);
        }
        Arc::new(Self { path: path.into(), text, has_bom, lines: OnceLock::new() })
    }

    /// `text` as this file would store it, with its byte order mark.
    pub fn encode(&self, text: &str) -> String {
        if self.has_bom { format!("{BOM}{text}") } else { text.to_owned() }
    }

    pub fn at(self: &Arc<Self>, span: Span) -> Location {
        Location { source: Arc::clone(self), span }
    }

    /// The line of `offset`, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        let offset = TextSize::try_from(self.text.floor_char_boundary(offset)).ok();
        offset.and_then(|offset| self.lines().try_line_col(offset)).map_or(1, |place| place.line as usize + 1)
    }

    /// The line and column of `offset`, counted from 1. A column is a character; a tab is one.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        (self.line_of(offset), self.before(offset).chars().count() + 1)
    }

    /// Where a line starts, counted from 1, or the end of the text if there is no such line.
    pub fn line_start(&self, line: usize) -> usize {
        let line = u32::try_from(line.saturating_sub(1)).ok();
        let start = line.and_then(|line| self.lines().offset(LineCol { line, col: 0 }));
        start.map_or(self.text.len(), usize::from)
    }

    /// The whole lines that `span` touches, with the last one's ending.
    pub fn lines_around(&self, span: &Span) -> Span {
        let last = span.end.saturating_sub(1).max(span.start);
        self.line_start(self.line_of(span.start))..self.line_start(self.line_of(last) + 1)
    }

    /// What stands on the line before `offset`.
    pub fn before(&self, offset: usize) -> &str {
        self.slice(&(self.line_start(self.line_of(offset))..offset))
    }

    /// What stands on the line from `offset` on, with the line's ending.
    pub fn after(&self, offset: usize) -> &str {
        self.slice(&(offset..self.line_start(self.line_of(offset) + 1)))
    }

    pub fn starts_line(&self, offset: usize) -> bool {
        self.before(offset).trim_start().is_empty()
    }

    pub fn slice(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// The run of `comments` on the lines directly above `offset`, each at the start of a line.
    pub fn comments_above<'a>(&self, comments: &'a [Span], offset: usize) -> &'a [Span] {
        let end = comments.partition_point(|comment| comment.end <= offset);
        let (mut first, mut below) = (end, offset);
        for comment in comments[..end].iter().rev() {
            let gap = self.slice(&(comment.end..below));
            let adjoins = gap.trim().is_empty() && gap.matches('\n').count() <= 1;
            if !adjoins || !self.starts_line(comment.start) {
                break;
            }
            (first, below) = (first - 1, comment.start);
        }
        &comments[first..end]
    }

    /// The one of `comments` that follows `offset` on its line, with only blanks between.
    pub fn comment_beside<'a>(&self, comments: &'a [Span], offset: usize) -> Option<&'a Span> {
        let next = comments.get(comments.partition_point(|comment| comment.start < offset))?;
        let gap = self.slice(&(offset..next.start));
        gap.trim_matches([' ', '\t']).is_empty().then_some(next)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        (self.path.as_str(), self.has_bom, &self.text) == (other.path.as_str(), other.has_bom, &other.text)
    }
}

impl Eq for Source {}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Location {
    pub fn path(&self) -> &Utf8Path {
        &self.source.path
    }

    pub fn line(&self) -> usize {
        self.source.line_of(self.span.start)
    }

    pub fn start(&self) -> (usize, usize) {
        self.source.position(self.span.start)
    }

    pub fn end(&self) -> (usize, usize) {
        self.source.position(self.span.end)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span && self.path() == other.path()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", paths::shown(self.path()), self.line())
    }
}
