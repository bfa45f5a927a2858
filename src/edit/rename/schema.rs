//! The new name in the `.proto` files.

use anyhow::{Result, bail};

use super::renaming::{Renaming, is_type};
use crate::base::change::Change;
use crate::base::problem::Problem;
use crate::base::source::{Location, Span};
use crate::edit::by_name::NameUse;
use crate::edit::proto::Editor;
use crate::edit::subject;
use crate::kubernetes;
use crate::schema::{Declaration, Field, ProtoFile, Schema, TypeRef, json_name};

impl Renaming<'_> {
    /// `references` are the other places that get the new name.
    pub fn in_schema(&self, schema: &Schema, references: &[NameUse]) -> Result<Change> {
        let edited = |file: &ProtoFile| {
            let declared: Vec<&Declaration<'_>> =
                self.targets.iter().filter(|it| it.file.path() == file.path()).collect();
            let referred = references
                .iter()
                .map(|it| &it.location)
                .filter(|it| it.path() == file.path())
                .map(|it| it.span.clone());
            let typed = file.types().chain(&file.option_names).filter_map(|ty| self.in_type(file, ty));
            let spans: Vec<Span> =
                declared.iter().flat_map(|it| in_declaration(it)).chain(referred).chain(typed).collect();
            let mut editor = Editor::new(file);
            for span in &spans {
                editor.replace(span.clone(), self.new.last());
            }
            for (_, field) in declared.into_iter().filter_map(subject::field_of) {
                self.keep_json_name(&mut editor, field);
            }
            (!spans.is_empty()).then(|| editor.finish())
        };
        schema.files().filter_map(edited).collect()
    }

    fn keep_json_name(&self, editor: &mut Editor<'_>, field: &Field) {
        if field.options.get("json_name").is_none() && field.json_name() != json_name(self.new.last()) {
            editor.set_option(field, "json_name", &format!("\"{}\"", field.json_name()));
        }
    }

    /// The part of `ty` that is the old name: `Job` in `api.Job.State`. A relative name may lack it.
    fn in_type(&self, file: &ProtoFile, ty: &TypeRef) -> Option<Span> {
        let inner: &str =
            ty.name.as_str().strip_prefix(self.old.as_str()).filter(|_| is_type(self.element))?;
        if !(inner.is_empty() || inner.starts_with('.')) {
            return None;
        }
        let parts_after: usize = inner.matches('.').count();
        words(file, &ty.span).into_iter().rev().nth(parts_after)
    }

    /// Refuses a name that hides another type, or that protoc would not take.
    pub fn require_same_meaning(&self, before: &Schema, after: &Schema) -> Result<()> {
        for (old, new) in before.files().zip(after.files()) {
            if let Some((ty, _)) =
                old.types().zip(new.types()).find(|(old, new)| self.applied_to(&old.name) != new.name)
            {
                bail!(
                    self.refusal("this would then mean another type", old.at(&ty.span))
                        .help("choose another name")
                );
            }
            if old.source.text != new.source.text
                && before.mistakes_in(old).is_empty()
                && let Some(mistake) = after.mistakes_in(new).pop()
            {
                bail!(self.refusal(&mistake.message, mistake.location).help("choose another name"));
            }
        }
        Ok(())
    }

    pub(super) fn refusal(&self, cause: &str, location: Location) -> Problem {
        Problem::new(format!("cannot rename `{}` to `{}`: {cause}", self.old, self.new.last())).at(location)
    }
}

/// The name itself, the first word of its comment if that is the name, and the notices that make it a peer.
fn in_declaration(target: &Declaration<'_>) -> Vec<Span> {
    let file: &ProtoFile = target.file;
    let in_comments = |statement: &Span| -> Vec<Span> {
        file.own_comments(statement).iter().flat_map(|comment| words(file, comment)).collect()
    };
    let mut spans: Vec<Span> = in_comments(target.statement).into_iter().take(1).collect();
    if let Some((message, field)) = subject::field_of(target) {
        let is_superseded = |old: &&Field| {
            kubernetes::peer_of(file, message, old).is_some_and(|peer| peer.number == field.number)
        };
        for old in message.fields.iter().filter(is_superseded) {
            let is_in_notice =
                |span: &Span| file.source.before(span.start).to_lowercase().contains("deprecated");
            spans.extend(in_comments(&old.statement).into_iter().filter(is_in_notice));
        }
    }
    spans.retain(|span| file.source.slice(span) == target.name);
    spans.push(target.name_span.clone());
    spans
}

fn words(file: &ProtoFile, span: &Span) -> Vec<Span> {
    let text: &str = file.source.slice(span);
    let gaps = text.match_indices(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let (mut words, mut start): (Vec<Span>, usize) = (Vec::new(), 0);
    for (end, gap) in gaps.chain([(text.len(), "")]) {
        words.extend((start < end).then_some(span.start + start..span.start + end));
        start = end + gap.len();
    }
    words
}
