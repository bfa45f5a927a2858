//! Applies patches to one Go file, and leaves it as gofmt would.

use std::collections::BTreeMap;

use anyhow::Result;

use super::edited::{Edited, EditedRanges};
use super::{align, imports};
use crate::base::fix::{Patch, TextEdit};
use crate::base::source::Span;
use crate::golang::syntax::GoFile;

/// A patch that overlaps an earlier one is left out whole. `None` if nothing is left to apply.
pub fn apply<'p>(
    file: &GoFile,
    earlier: &EditedRanges,
    patches: impl IntoIterator<Item = &'p Patch>,
) -> Result<Option<Edited>> {
    let mut accepted = Accepted::default();
    let mut wanted: Vec<&String> = Vec::new();
    for patch in patches {
        if accepted.admit(&patch.edits) {
            wanted.extend(&patch.imports);
        }
    }
    let edits: Vec<TextEdit> = accepted.into_edits();
    if edits.is_empty() {
        return Ok(None);
    }
    let mut edited: Edited = Edited::of(file, edits, earlier)?;
    edited = edited.then(imports::additions(&edited.file, &wanted))?.unwrap_or(edited);
    edited = edited.then(imports::removals(file, &edited.file))?.unwrap_or(edited);
    edited = edited.then(align::closings(&edited))?.unwrap_or(edited);
    edited = edited.then(align::openings(&edited))?.unwrap_or(edited);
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
