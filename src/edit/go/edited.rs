//! The text of a Go file after some edits, parsed again.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::base::fix::TextEdit;
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};
use crate::golang::syntax::GoFile;

pub struct Edited {
    pub file: GoFile,
    pub edited_ranges: EditedRanges,
}

/// Where new text stands, in order. A removal leaves an empty span.
#[derive(Default)]
pub struct EditedRanges(pub(super) Vec<Span>);

impl Edited {
    pub fn of(file: &GoFile, mut edits: Vec<TextEdit>, earlier_ranges: &EditedRanges) -> Result<Self> {
        let source: &Source = &file.source;
        let newline = if source.after(0).ends_with("\r\n") { "\r\n" } else { "\n" };
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        let (mut text, mut done) = (String::new(), 0);
        let mut edited_ranges: Vec<Span> = Vec::new();
        for edit in &edits {
            text += source.slice(&(done..edit.span.start.max(done)));
            let start: usize = text.len();
            text += &edit.text.replace("\r\n", "\n").replace('\n', newline);
            edited_ranges.push(start..text.len());
            done = done.max(edit.span.end);
        }
        text += source.slice(&(done..source.text.len()));

        let moved =
            |offset: usize| match edits.partition_point(|edit| edit.span.start < offset).checked_sub(1) {
                Some(last) => edited_ranges[last].end + offset.saturating_sub(edits[last].span.end),
                None => offset,
            };
        let earlier: Vec<Span> =
            earlier_ranges.0.iter().map(|range| moved(range.start)..moved(range.end)).collect();
        edited_ranges.extend(earlier);
        edited_ranges.sort_by_key(|range| range.start);

        let new: Arc<Source> = Source::new(&source.path, source.encode(&text));
        let file = GoFile::parse(new).with_context(|| {
            let path: String = paths::shown(&source.path);
            Problem::new(format!("the edit would break {path}, so nothing was written"))
                .help("make this change by hand, and report the file's layout as a bug")
        })?;
        Ok(Self { file, edited_ranges: EditedRanges(edited_ranges) })
    }

    pub fn then(&self, edits: Vec<TextEdit>) -> Result<Option<Self>> {
        (!edits.is_empty()).then(|| Self::of(&self.file, edits, &self.edited_ranges)).transpose()
    }
}

impl EditedRanges {
    /// Whether an edit was made in `span` or at its edge.
    pub fn touch(&self, span: &Span) -> bool {
        let next: usize = self.0.partition_point(|range| range.start < span.start);
        let mut near = self.0.iter().skip(next.saturating_sub(1)).take(2);
        near.any(|range| range.start <= span.end && span.start <= range.end)
    }
}
