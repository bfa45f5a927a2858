//! Applies the fixes that findings carry to the `.proto` files, and picks out those for Go.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use camino::Utf8Path;

use super::proto::{Editor, commented};
use crate::base::change::Change;
use crate::base::finding::{Finding, Subject};
use crate::base::fix::{Applicability, FieldFix, FieldName, Fix, NewField, Patch};
use crate::schema::{Field, Message, ProtoFile, Schema};

/// The command that applies all the fixes of `finding`.
pub fn command_for(finding: &Finding) -> String {
    match finding.applicability {
        Applicability::Always | Applicability::Partial => "protowarden fix".to_owned(),
        Applicability::IfNamed => format!("protowarden fix {}", finding.subject),
    }
}

/// The edits to Go among the fixes of `findings`, each with its subject.
pub fn patches<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
) -> impl Iterator<Item = (&'a Subject, &'a Patch)> {
    let mut declared: BTreeSet<&str> = BTreeSet::new();
    let fixes = findings.into_iter().flat_map(|it| it.fixes.iter().map(|fix| (&it.subject, fix)));
    fixes.filter_map(move |(subject, fix)| match fix {
        Fix::Code { patch, declares, .. } if declares.as_ref().is_none_or(|name| declared.insert(name)) => {
            Some((subject, patch))
        }
        _ => None,
    })
}

/// The fields that the generated code must have before the Go of `finding` can be edited.
pub fn needed_fields(finding: &Finding) -> impl Iterator<Item = &FieldName> {
    finding.fixes.iter().filter_map(|fix| match fix {
        Fix::Code { needs, .. } => needs.as_ref(),
        _ => None,
    })
}

/// The new fields must have been numbered.
pub fn plan<'a>(schema: &Schema, findings: impl IntoIterator<Item = &'a Finding>) -> Result<Change> {
    let mut by_file: HashMap<&Utf8Path, Vec<&Fix>> = HashMap::new();
    for fix in findings.into_iter().flat_map(|finding| &finding.fixes) {
        let file: &Utf8Path = match fix {
            Fix::Field(fix) => &fix.file,
            Fix::Replace { location, .. } => location.path(),
            Fix::Code { .. } => continue,
        };
        by_file.entry(file).or_default().push(fix);
    }
    let files = schema.files().filter_map(|file| Some((file, by_file.get(file.path())?)));
    files.map(|(file, fixes)| edited(file, fixes).finish()).collect()
}

fn edited<'a>(file: &'a ProtoFile, fixes: &[&Fix]) -> Editor<'a> {
    let mut editor = Editor::new(file);
    let mut by_message: HashMap<&str, Vec<&FieldFix>> = HashMap::new();
    for fix in fixes {
        match fix {
            Fix::Field(fix) => by_message.entry(&fix.message).or_default().push(fix),
            Fix::Code { .. } => {}
            Fix::Replace { location, text } => editor.replace(location.span.clone(), text),
        }
    }
    let mut imports: BTreeSet<&str> = BTreeSet::new();
    let mut declared: BTreeSet<&str> = BTreeSet::new();
    for message in &file.messages {
        let Some(fixes) = by_message.remove(message.name.as_str()) else { continue };
        let added = fixes.iter().filter_map(|fix| fix.add.as_ref()).filter(|field| field.number.is_some());
        for new in added.flat_map(|field| &field.messages).filter(|new| declared.insert(&new.name)) {
            editor.add_message(message, &new.name, &new.fields.iter().flat_map(lines_of).collect::<Vec<_>>());
            imports.extend(new.fields.iter().filter_map(|field| field.import));
        }
        imports.extend(apply(&mut editor, message, fixes));
    }
    for import in imports {
        editor.add_import(import);
    }
    editor
}

/// Returns the imports that the new fields need.
fn apply(editor: &mut Editor<'_>, message: &Message, mut fixes: Vec<&FieldFix>) -> Vec<&'static str> {
    fixes.sort_by_key(|fix| fix.add.as_ref().map(|field| field.number));
    let (mut added, mut imports) = (BTreeSet::new(), Vec::new());
    let mut additions: BTreeMap<Option<usize>, Vec<Vec<String>>> = BTreeMap::new();
    for fix in fixes {
        let old = fix
            .supersede
            .as_ref()
            .and_then(|supersession| Some((message.field(&supersession.field)?, &supersession.peer)));
        if let Some(field) = &fix.add {
            if field.number.is_none() || !added.insert(field.number) {
                continue;
            }
            // A peer is one more choice of the old field's oneof.
            let oneof = old.and_then(|(old, _)| old.oneof);
            additions.entry(oneof).or_default().push(lines_of(field));
            imports.extend(field.import);
        }
        if let Some((old, peer)) = old {
            deprecate(editor, old, peer);
        }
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

fn lines_of(field: &NewField) -> Vec<String> {
    field.comment.iter().map(|line| commented(line)).chain(field.declaration()).collect()
}

fn deprecate(editor: &mut Editor<'_>, field: &Field, peer: &str) {
    editor.comment_above(
        field.statement.start,
        &[format!("Deprecated: use {peer}. This type is no proto message from Kubernetes 1.35 on.")],
    );
    editor.set_option(field, "deprecated", "true");
}
