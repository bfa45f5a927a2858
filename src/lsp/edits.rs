//! A `Change` as edits that the editor makes.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, bail};
use gen_lsp_types::{
    CreateFile, DeleteFile, DocumentChange, Edit, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit,
    TextDocumentIdentifier, TextEdit, Uri, WorkspaceEdit,
};
use similar::{DiffTag, TextDiff};

use super::abilities::Abilities;
use super::documents::Documents;
use crate::base::change::{Change, FileChange};
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};
use crate::base::{fix, paths};

pub struct EditWriter<'a> {
    pub documents: &'a Documents,
    pub abilities: &'a Abilities,
}

impl EditWriter<'_> {
    /// Fails if the editor cannot make all of it.
    pub fn change(&self, change: &Change) -> Result<WorkspaceEdit> {
        let mut steps: Vec<DocumentChange> = Vec::new();
        for file in change.files() {
            let uri: Uri = self.documents.uri(&file.path);
            if (file.old.is_none() || file.new.is_none()) && !self.abilities.creates_and_deletes {
                bail!(beyond_the_editor(file, "create or delete"));
            }
            if file.new.is_none() {
                steps.push(DocumentChange::DeleteFile(DeleteFile {
                    uri,
                    options: None,
                    annotation_id: None,
                }));
                continue;
            }
            if file.old.is_none() {
                steps.push(DocumentChange::CreateFile(CreateFile {
                    uri,
                    options: None,
                    annotation_id: None,
                }));
            }
            let (old, edits) = differences(file)?;
            steps.push(self.step(&old, &edits));
        }
        Ok(self.together(steps))
    }

    pub fn in_one_file(&self, source: &Source, edits: &[fix::TextEdit]) -> WorkspaceEdit {
        self.together(vec![self.step(source, edits)])
    }

    pub fn text_edits(&self, source: &Source, edits: &[fix::TextEdit]) -> Vec<TextEdit> {
        let converted = |edit: &fix::TextEdit| TextEdit {
            range: self.documents.range(source, &edit.span),
            new_text: edit.text.clone(),
        };
        edits.iter().map(converted).collect()
    }

    fn step(&self, source: &Source, edits: &[fix::TextEdit]) -> DocumentChange {
        DocumentChange::TextDocumentEdit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier {
                version: self.documents.get(&source.path).map(|document| document.version),
                text_document_identifier: TextDocumentIdentifier { uri: self.documents.uri(&source.path) },
            },
            edits: self.text_edits(source, edits).into_iter().map(Edit::TextEdit).collect(),
        })
    }

    fn together(&self, steps: Vec<DocumentChange>) -> WorkspaceEdit {
        if self.abilities.takes_versioned_edits || self.abilities.creates_and_deletes {
            return WorkspaceEdit { document_changes: Some(steps), ..WorkspaceEdit::default() };
        }
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        for step in steps {
            let DocumentChange::TextDocumentEdit(TextDocumentEdit { text_document, edits }) = step else {
                continue;
            };
            let plain =
                edits.into_iter().filter_map(|it| if let Edit::TextEdit(it) = it { Some(it) } else { None });
            changes.insert(text_document.text_document_identifier.uri, plain.collect());
        }
        WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
    }
}

/// The old text, and edits that are as small as they can be, so that cursors and marks stay where they are.
pub fn differences(file: &FileChange) -> Result<(Arc<Source>, Vec<fix::TextEdit>)> {
    let text = |side: &Option<Vec<u8>>| match String::from_utf8(side.clone().unwrap_or_default()) {
        Ok(text) => Ok(Source::new(&file.path, text)),
        Err(_) => Err(beyond_the_editor(file, "write the binary file")),
    };
    let (old, new): (Arc<Source>, Arc<Source>) = (text(&file.old)?, text(&file.new)?);
    let [old_lines, new_lines]: [Vec<&str>; 2] =
        [&old, &new].map(|it| it.text.split_inclusive('\n').collect());
    let mut edits: Vec<fix::TextEdit> = Vec::new();
    for operation in TextDiff::from_slices(&old_lines, &new_lines).ops() {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        if tag != DiffTag::Equal {
            let span: Span = old.line_start(old_range.start + 1)..old.line_start(old_range.end + 1);
            let text: String = new_lines[new_range].concat();
            let (start, end) = shared_ends(old.slice(&span), &text);
            edits
                .push(fix::TextEdit::new(span.start + start..span.end - end, &text[start..text.len() - end]));
        }
    }
    Ok((old, edits))
}

/// How many bytes two texts share at their start, and of the rest at their end. Neither splits a character
/// or a CRLF, as the protocol has no place for that.
pub fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    let is_place = |text: &str, at: usize| {
        text.is_char_boundary(at) && !(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
    };
    let mut start: usize = old.bytes().zip(new.bytes()).take_while(|(one, other)| one == other).count();
    while !is_place(old, start) || !is_place(new, start) {
        start -= 1;
    }
    let backwards = old[start..].bytes().rev().zip(new[start..].bytes().rev());
    let mut end: usize = backwards.take_while(|(one, other)| one == other).count();
    while !is_place(old, old.len() - end) || !is_place(new, new.len() - end) {
        end -= 1;
    }
    (start, end)
}

fn beyond_the_editor(file: &FileChange, deed: &str) -> Problem {
    Problem::new(format!("nothing is changed, as this editor cannot {deed} {}", paths::shown(&file.path)))
        .help("save your files, and run the command in a terminal")
}
