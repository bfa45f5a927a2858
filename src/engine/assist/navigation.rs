//! From a name in Go to its declaration in the schema, and back.

use anyhow::Result;

use super::state::EditorState;
use crate::base::names::folded;
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};
use crate::edit::uses::{self, Certainty, Found, Use};
use crate::schema::{Declaration, Element, Mention, Schema};

impl EditorState {
    /// The declaration from which the Go name at `offset` was generated.
    pub fn mention_in_go(&self, source: &Source, offset: usize) -> Result<Option<Mention<'_>>> {
        let span: Span = word_at(source, offset);
        let word: &str = source.slice(&span);
        if !word.starts_with(char::is_uppercase) {
            return Ok(None);
        }
        let schema: &Schema = self.schema();
        let all =
            schema.files().flat_map(|file| uses::KINDS.iter().flat_map(|kind| file.declarations(*kind)));
        let targets: Vec<Declaration<'_>> = all.filter(may_be_called(word)).collect();
        let found: Vec<Use> =
            uses::in_file(self.workspace(), self.toolchain(), schema, &targets, &source.path)?;
        let here = found.iter().find(|it| it.location.span == span && it.certainty == Certainty::Resolved);
        Ok(here.map(|found| Mention { span, declaration: targets[found.target] }))
    }

    /// Without those that only have its name. Of a file that is half typed, those in what parses.
    pub fn uses_in_go(&self, declarations: &[Declaration<'_>]) -> Result<Vec<Use>> {
        // They may be those of a schema that was loaded for one file.
        let schema: &Schema = self.schema();
        let in_schema = |wanted: &Declaration<'_>| {
            let file = schema.files().find(|file| file.path() == wanted.file.path())?;
            file.declarations(wanted.element).into_iter().find(|it| it.name_span == wanted.name_span)
        };
        let targets: Vec<Declaration<'_>> = declarations.iter().filter_map(in_schema).collect();
        let Found { uses: mut found, problems, .. } =
            uses::find(self.workspace(), self.toolchain(), schema, &targets)?;
        for mistake in
            problems.iter().filter_map(|problem| problem.downcast_ref::<Problem>()?.location.as_ref())
        {
            found.extend(uses::in_file(
                self.workspace(),
                self.toolchain(),
                schema,
                &targets,
                mistake.path(),
            )?);
        }
        found.retain(|found| found.certainty != Certainty::NameOnly || found.kind == uses::Kind::Implement);
        Ok(found)
    }
}

fn word_at(source: &Source, offset: usize) -> Span {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (before, after): (&str, &str) = (source.before(offset), source.after(offset));
    let start: usize = offset - (before.len() - before.trim_end_matches(is_in_word).len());
    start..offset + after.len() - after.trim_start_matches(is_in_word).len()
}

/// A quick sieve before the exact names are worked out, which takes reading generated code. A Go name holds
/// its declaration's, unless an option gives it another or a prefix is stripped from it.
fn may_be_called(word: &str) -> impl Fn(&Declaration<'_>) -> bool {
    let (whole, end): (String, String) = (folded(word), folded(word.rsplit('_').next().unwrap_or(word)));
    move |declaration| {
        let name: String = folded(declaration.name);
        let mut given = declaration.options.0.iter().filter_map(|setting| setting.value.plain());
        whole.contains(&name)
            || (declaration.element == Element::EnumValue && name.ends_with(&end))
            || given.any(|text| text.starts_with(char::is_uppercase) && word.contains(text))
    }
}
