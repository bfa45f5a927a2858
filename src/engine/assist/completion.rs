//! What may be written at a place in a schema, with the import that it takes.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::state::EditorState;
use crate::base::fix::TextEdit;
use crate::base::source::Span;
use crate::edit::import_edit;
use crate::schema::completion::{Catalogue, Expected, Needed, Site, Sort, Suggestion};
use crate::schema::{ProtoFile, Schema, TypeRef, well_known};
use crate::workspace::ImportNames;

/// A suggestion, and the name of the file to import for it.
pub type Offer<'a> = (Suggestion<'a>, Option<String>);

impl EditorState {
    /// `schema` is that of `file` with all its imports.
    pub fn offers<'a>(&'a self, schema: &'a Schema, file: &'a ProtoFile, site: &Site) -> Vec<Offer<'a>> {
        let suggestions: Vec<Suggestion<'a>> = match site.expected {
            Expected::Import => {
                self.importable(file).into_iter().map(|it| Suggestion::new(it, Sort::File)).collect()
            }
            Expected::Keyword | Expected::Constant(_) | Expected::Number | Expected::MapKey => {
                // These need no other file.
                return without_imports(site.suggestions(&Catalogue::new(schema, file, schema), schema));
            }
            _ => site.suggestions(&Catalogue::new(schema, file, self.schema()), self.disk.standard_options()),
        };
        self.with_imports(file, suggestions)
    }

    /// For each name in `span` that means nothing, each import that would give it a meaning, with its edits.
    pub fn missing_imports(&self, path: &Utf8Path, span: &Span) -> Vec<(String, Vec<TextEdit>)> {
        if self.schema_of(path).own_files().iter().all(|file| unresolved(file, span).is_empty()) {
            return Vec::new();
        }
        let schema: Schema = self.schema_with_outside(path);
        let mut missing: Vec<(String, Vec<TextEdit>)> = Vec::new();
        for file in schema.own_files() {
            for ty in unresolved(file, span) {
                let catalogue = Catalogue::new(&schema, file, self.schema());
                for (suggestion, import) in self.with_imports(file, catalogue.imports_for(ty)) {
                    let Some(import) = import else { continue };
                    let mut edits: Vec<TextEdit> = import_edit(file, &import).into_iter().collect();
                    // `Timestamp` does not reach `google.protobuf.Timestamp`.
                    if suggestion.text.len() > ty.written.len() {
                        edits.push(TextEdit::new(ty.span.clone(), suggestion.text));
                    }
                    if !edits.is_empty() && missing.iter().all(|(known, _)| *known != import) {
                        missing.push((import, edits));
                    }
                }
            }
        }
        missing
    }

    fn with_imports<'a>(&self, file: &ProtoFile, suggestions: Vec<Suggestion<'a>>) -> Vec<Offer<'a>> {
        let names: ImportNames<'_> = self.workspace().import_names(self.schema(), file.path());
        let offer = |suggestion: Suggestion<'a>| {
            let import: Option<String> = suggestion.needs.map(|needed| match needed {
                Needed::File(other) => names.of(other.path()),
                Needed::WellKnown(name) => name.to_owned(),
            });
            (suggestion, import)
        };
        suggestions.into_iter().map(offer).collect()
    }

    /// The checkout's files, the well-known ones, and whatever else another file imports.
    fn importable(&self, file: &ProtoFile) -> BTreeSet<String> {
        let schema: &Schema = self.schema();
        let names: ImportNames<'_> = self.workspace().import_names(schema, file.path());
        let listed = self.workspace().inventory().all_protos().filter(|path| *path != file.path());
        let elsewhere = schema.own_files().iter().filter(|other| other.path() != file.path());
        let absent = elsewhere.flat_map(|other| &other.imports).filter(|it| schema.file_of(it).is_none());
        let mut all: BTreeSet<String> = listed.map(|path| names.of(path)).collect();
        all.extend(absent.map(|import| import.name.clone()).chain(well_known::files().map(str::to_owned)));
        all.retain(|name| file.imports.iter().all(|import| import.name != *name));
        all
    }
}

fn without_imports(suggestions: Vec<Suggestion<'_>>) -> Vec<Offer<'_>> {
    suggestions.into_iter().map(|suggestion| (suggestion, None)).collect()
}

/// The names in `span` that no file at hand declares.
fn unresolved<'a>(file: &'a ProtoFile, span: &Span) -> Vec<&'a TypeRef> {
    let touches = |ty: &&TypeRef| ty.span.start <= span.end && span.start <= ty.span.end;
    file.types().chain(&file.option_names).filter(touches).filter(|ty| ty.is_absent()).collect()
}
