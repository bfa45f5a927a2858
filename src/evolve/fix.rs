//! Applies the fixes that findings carry. A fix adds fields and deprecates, and changes nothing else.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use camino::Utf8Path;

use super::editor::Editor;
use crate::change::Change;
use crate::finding::{Finding, Fix};
use crate::names::folded;
use crate::schema::{Field, Message, ProtoFile, Schema};

pub fn plan(schema: &Schema, findings: &[Finding]) -> Result<Change> {
    let mut by_file: HashMap<&Utf8Path, Vec<&Fix>> = HashMap::new();
    findings
        .iter()
        .filter_map(|finding| finding.fix.as_ref())
        .for_each(|fix| by_file.entry(&fix.file).or_default().push(fix));
    let files = schema.files().filter_map(|file| Some((file, by_file.get(file.path())?)));
    files.map(|(file, fixes)| edited(file, fixes).finish()).collect()
}

fn edited<'a>(file: &'a ProtoFile, fixes: &[&Fix]) -> Editor<'a> {
    let mut editor = Editor::new(file);
    let mut imports: BTreeSet<&str> = BTreeSet::new();
    for message in &file.messages {
        let mut own: Vec<&Fix> =
            fixes.iter().copied().filter(|fix| fix.message == message.name.as_str()).collect();
        // Peers are numbered first, then missing options. Each kind comes in the order declared.
        own.sort_by_key(|fix| fix.supersede.is_none());
        imports.extend(apply(&mut editor, message, &own));
    }
    imports.into_iter().for_each(|import| editor.add_import(import));
    editor
}

/// Returns the imports that the new fields need.
fn apply(editor: &mut Editor<'_>, message: &Message, fixes: &[&Fix]) -> Vec<&'static str> {
    let (mut numbers, mut names, mut imports) = (message.fresh_numbers(), BTreeSet::new(), Vec::new());
    let mut additions: BTreeMap<Option<usize>, Vec<Vec<String>>> = BTreeMap::new();
    for fix in fixes {
        let old = fix
            .supersede
            .as_ref()
            .and_then(|supersession| Some((message.field(&supersession.field)?, &supersession.peer)));
        if let Some(field) = &fix.add {
            // Two structs may lack the same field of one message.
            let Some(number) = names.insert(folded(&field.name)).then(|| numbers.next()).flatten() else {
                continue;
            };
            let comment = field.comment.iter().map(|line| format!("// {line}").trim_end().to_owned());
            // A peer is one more choice of the old field's oneof.
            additions
                .entry(old.and_then(|(old, _)| old.oneof))
                .or_default()
                .push(comment.chain([field.declaration(number)]).collect());
            imports.extend(field.import);
        }
        old.into_iter().for_each(|(old, peer)| deprecate(editor, old, peer));
    }
    for (oneof, groups) in additions {
        editor.append(
            message,
            oneof.map_or(&message.body, |index| &message.oneofs[index].statement),
            &groups,
        );
    }
    imports
}

fn deprecate(editor: &mut Editor<'_>, field: &Field, peer: &str) {
    editor.comment_above(
        field.statement.start,
        &format!("Deprecated: use {peer}. This type cannot be sent from Kubernetes 1.35 on."),
    );
    match (field.options.get("deprecated"), field.options.0.last()) {
        (Some(setting), _) => editor.replace(setting.value_span.clone(), "true"),
        (None, Some(last)) => editor.replace(last.value_span.end..last.value_span.end, ", deprecated = true"),
        (None, None) => editor.replace(field.number_span.end..field.number_span.end, " [deprecated = true]"),
    }
}
