//! The text of a file, and places in it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use line_index::{LineCol, LineIndex, TextSize};

use crate::base::problem::Problem;
use crate::base::{limits, paths};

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

    pub fn read(path: &Utf8Path) -> Result<Arc<Self>> {
        let bytes = read_bytes(path, limits::SOURCE_BYTES)
            .with_context(|| format!("cannot read {}", paths::shown(path)))?;
        Self::decode(path, bytes)
    }

    pub fn decode(path: &Utf8Path, bytes: Vec<u8>) -> Result<Arc<Self>> {
        match String::from_utf8(bytes) {
            // To protoc and to Go such a file is one line, which a first comment would hide whole.
            Ok(text) if !text.contains('\n') && text.contains('\r') => {
                let message = format!("{} ends its lines with CR alone", paths::shown(path));
                bail!(Problem::new(message).help("save the file with LF or CRLF line endings"))
            }
            Ok(text) => Ok(Self::new(path, text)),
            Err(error) => {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = memchr::memchr_iter(b'\n', valid).count() + 1;
                let message = format!("{} is not UTF-8 at line {line}", paths::shown(path));
                bail!(Problem::new(message).help("save the file as UTF-8"))
            }
        }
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

    /// An error at the first of git's conflict markers, if the file has any.
    pub fn conflict(self: &Arc<Self>) -> Option<Problem> {
        let mut markers = self.text.match_indices("<<<<<<<");
        let (start, marker) = markers.find(|(start, _)| self.before(*start).is_empty())?;
        let message = format!("{} has an unresolved merge conflict", paths::shown(&self.path));
        let help = "resolve this file first, then run the command again; conflicts in generated \
                    files need no editing, as `protowarden generate` replaces them";
        Some(Problem::new(message).at(self.at(start..start + marker.len())).help(help))
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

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

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", paths::shown(self.path()), self.line())
    }
}

/// The content of a regular file of at most `limit` bytes.
pub fn read_bytes(path: &Utf8Path, limit: u64) -> io::Result<Vec<u8>> {
    // Asked before opening, as opening a pipe would block.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    check_size(metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn check_size(size: u64, limit: u64) -> io::Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it is over the limit of {} MiB; split it, or list it under `exclude` in protowarden.toml",
        limit / limits::MIB
    )))
}
