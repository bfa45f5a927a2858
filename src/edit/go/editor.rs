//! Applies patches to one Go file, and leaves it as gofmt would.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{align, imports};
use crate::base::fix::{GoImport, GoPatch, TextEdit};
use crate::base::paths;
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};
use crate::golang::syntax::GoFile;

/// A file after an edit.
pub struct Edited {
    pub file: GoFile,
    /// Where the new text stands, in order. A removal leaves an empty span.
    pub scars: Vec<Span>,
}

/// A patch that overlaps an earlier one is left out whole. `None` if nothing is left to apply.
pub fn apply<'p>(file: &GoFile, patches: impl IntoIterator<Item = &'p GoPatch>) -> Result<Option<Edited>> {
    let mut accepted = Accepted::default();
    let mut wanted: Vec<&GoImport> = Vec::new();
    for patch in patches {
        if accepted.admit(&patch.edits) {
            wanted.extend(&patch.imports);
        }
    }
    let edits: Vec<TextEdit> = accepted.into_edits();
    if edits.is_empty() {
        return Ok(None);
    }
    let mut edited: Edited = Edited::of(file, edits, &[])?;
    edited = edited.then(imports::additions(&edited.file, &wanted))?.unwrap_or(edited);
    edited = edited.then(imports::removals(file, &edited.file))?.unwrap_or(edited);
    edited = edited.then(align::closings(&edited))?.unwrap_or(edited);
    edited = edited.then(align::columns(&edited))?.unwrap_or(edited);
    Ok(Some(edited))
}

/// Edits by where they start and end. Several insertions at one place keep their order.
#[derive(Default)]
struct Accepted(BTreeMap<(usize, usize), Vec<String>>);

impl Accepted {
    fn admit(&mut self, edits: &[TextEdit]) -> bool {
        let fresh: Vec<&TextEdit> = edits.iter().filter(|edit| !self.has(edit)).collect();
        if fresh.iter().any(|edit| self.overlaps(&edit.span)) {
            return false;
        }
        for edit in fresh {
            self.0.entry((edit.span.start, edit.span.end)).or_default().push(edit.text.clone());
        }
        true
    }

    /// Two patches may need the same step, such as opening a block that is on one line.
    fn has(&self, edit: &TextEdit) -> bool {
        self.0.get(&(edit.span.start, edit.span.end)).is_some_and(|texts| texts.contains(&edit.text))
    }

    fn overlaps(&self, span: &Span) -> bool {
        let last_before = self.0.range(..(span.end, 0)).next_back();
        last_before.is_some_and(|(&(_, end), _)| end > span.start)
    }

    fn into_edits(self) -> Vec<TextEdit> {
        self.0.into_iter().map(|((start, end), texts)| TextEdit::new(start..end, texts.concat())).collect()
    }
}

impl Edited {
    fn of(file: &GoFile, mut edits: Vec<TextEdit>, earlier_scars: &[Span]) -> Result<Self> {
        let source: &Source = &file.source;
        let newline = if source.after(0).ends_with("\r\n") { "\r\n" } else { "\n" };
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        let (mut text, mut done) = (String::new(), 0);
        let mut scars: Vec<Span> = Vec::new();
        for edit in &edits {
            text += source.slice(&(done..edit.span.start.max(done)));
            let start: usize = text.len();
            text += &edit.text.replace("\r\n", "\n").replace('\n', newline);
            scars.push(start..text.len());
            done = done.max(edit.span.end);
        }
        text += source.slice(&(done..source.text.len()));

        let moved =
            |offset: usize| match edits.partition_point(|edit| edit.span.start < offset).checked_sub(1) {
                Some(last) => scars[last].end + offset.saturating_sub(edits[last].span.end),
                None => offset,
            };
        let earlier: Vec<Span> =
            earlier_scars.iter().map(|scar| moved(scar.start)..moved(scar.end)).collect();
        scars.extend(earlier);
        scars.sort_by_key(|scar| scar.start);

        let new: Arc<Source> = Source::new(&source.path, source.encode(&text));
        let file = GoFile::parse(new).with_context(|| {
            let path: String = paths::shown(&source.path);
            Problem::new(format!("the edit would break {path}, so nothing was written"))
                .help("make this change by hand, and report the file's layout as a bug")
        })?;
        Ok(Self { file, scars })
    }

    fn then(&self, edits: Vec<TextEdit>) -> Result<Option<Self>> {
        (!edits.is_empty()).then(|| Self::of(&self.file, edits, &self.scars)).transpose()
    }

    /// Whether an edit was made in `span` or at its edge.
    pub fn touches(&self, span: &Span) -> bool {
        let next: usize = self.scars.partition_point(|scar| scar.start < span.start);
        let mut near = self.scars.iter().skip(next.saturating_sub(1)).take(2);
        near.any(|scar| scar.start <= span.end && span.start <= scar.end)
    }
}
