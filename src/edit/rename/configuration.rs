//! The new name in the `[[drift]]` entries of `protowarden.toml`.

use anyhow::Result;
use toml::Spanned;

use super::renaming::{Renaming, is_type};
use crate::base::change::FileChange;
use crate::base::fix::TextEdit;
use crate::base::names::folded;
use crate::base::source::Source;
use crate::golang::typed::{GoType, TypeName};
use crate::schema::{Element, FullName, Schema};
use crate::toolchain::Toolchain;
use crate::workspace::config::drift::PairConfig;
use crate::workspace::{GoTree, Tests, Workspace};

impl Renaming<'_> {
    pub fn in_configuration(
        &self,
        workspace: &Workspace,
        toolchain: &Toolchain,
        schema: &Schema,
    ) -> Result<Option<FileChange>> {
        let source: &Source = &workspace.config_source;
        let mut edits: Vec<TextEdit> = Vec::new();
        for pair in workspace.config.drift.iter().flatten() {
            let message = FullName::new(pair.message.get_ref().trim_start_matches('.'));
            if is_type(self.element) && self.applied_to(&message) != message {
                edits.push(respelled(source, &pair.message, self.applied_to(&message).as_str()));
            } else if self.element == Element::Field && message.as_str() == self.old.parent() {
                let named = pair
                    .rename
                    .values()
                    .chain(pair.ignore.keys())
                    .filter(|name| name.get_ref() == self.old.last());
                let count: usize = edits.len();
                edits.extend(named.map(|name| respelled(source, name, self.new.last())));
                if edits.len() == count {
                    let tree =
                        GoTree::new(workspace, self.targets[0].file.path(), toolchain, Tests::Excluded)?;
                    let namesake: Option<String> = self.namesake(pair, &tree, schema);
                    edits.extend(namesake.and_then(|member| tie(source, pair, &member, self.new.last())));
                }
            }
        }
        edits.sort_by_key(|edit| edit.span.start);
        let mut text: String = source.text.clone();
        for edit in edits.iter().rev() {
            text.replace_range(edit.span.clone(), &edit.text);
        }
        let bytes = |text: &str| Some(source.encode(text).into_bytes());
        Ok((!edits.is_empty()).then(|| FileChange {
            path: source.path.clone(),
            old: bytes(&source.text),
            new: bytes(&text),
        }))
    }

    /// The struct field that only its name tied to the renamed field.
    fn namesake(&self, pair: &PairConfig, tree: &GoTree<'_>, schema: &Schema) -> Option<String> {
        let name = TypeName::parse(pair.go_struct.get_ref())?;
        let GoType::Struct(members) = tree.program(schema).underlying(&GoType::named(name)) else {
            return None;
        };
        let member: &str =
            &members.fields.iter().find(|member| folded(&member.name) == folded(self.old.last()))?.name;
        let is_listed = pair.rename.keys().chain(pair.ignore.keys()).any(|key| key.get_ref() == member);
        (!is_listed && folded(member) != folded(self.new.last())).then(|| member.to_owned())
    }
}

/// `name` with the quotes, if any, of the text that it replaces.
fn respelled(source: &Source, old: &Spanned<String>, name: &str) -> TextEdit {
    let is_quoted = source.slice(&old.span()).starts_with(['"', '\'']);
    TextEdit::new(old.span(), if is_quoted { format!("\"{name}\"") } else { name.to_owned() })
}

/// Adds `member = "field"` to the pair's `rename`, in whichever form that is written.
fn tie(source: &Source, pair: &PairConfig, member: &str, field: &str) -> Option<TextEdit> {
    let newline = if source.after(0).ends_with("\r\n") { "\r\n" } else { "\n" };
    let entry = format!("{member} = \"{field}\"");
    let (at, text) = match pair.rename.keys().map(|key| key.span().start).min() {
        Some(first) => {
            let opening: &str = &source.text[..first];
            let is_inline = opening.trim_end().ends_with('{');
            // A dotted key repeats the table's name.
            (
                first,
                if is_inline {
                    format!("{entry}, ")
                } else {
                    format!("{entry}{newline}{}", source.before(first))
                },
            )
        }
        None => {
            let (start, end) = (pair.message.span().start, pair.message.span().end);
            let line: String = format!("{newline}rename = {{ {entry} }}");
            let edit = (end + source.after(end).trim_end().len(), line);
            // An entry that is an inline table, or has an empty `rename`, is left to the conversions.
            let is_valid = |(at, line): &(usize, String)| {
                toml::from_str::<toml::Table>(&[&source.text[..*at], line, &source.text[*at..]].concat())
                    .is_ok()
            };
            Some(edit).filter(|edit| !source.before(start).contains('{') && is_valid(edit))?
        }
    };
    Some(TextEdit::new(at..at, text))
}
