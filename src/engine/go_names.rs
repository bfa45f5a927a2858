//! The declarations that Go knows by another name after a change, whether or not the schema renames them.

use std::collections::HashMap;

use crate::base::finding::Subject;
use crate::golang::{GoCode, go_identifiers};
use crate::schema::diff::{self, Detail, Difference, Kind, Traced};
use crate::schema::{Declaration, Element, FullName, ProtoFile, Schema};

/// Gives each its detail among `differences`, or a difference of its own. What a renamed type takes along, such as
/// the constants of an enum, only counts as touched by that.
pub fn add_to<'a>(differences: &mut Vec<Traced<'a>>, old: &'a Schema, new: &'a Schema) {
    let now: HashMap<String, (Declaration<'a>, String)> = diff::edited(new, old)
        .into_iter()
        .flat_map(go_names)
        .map(|it| (it.0.subject().to_string(), it))
        .collect();
    let mut by_old_name: HashMap<String, usize> = HashMap::new();
    for (index, (difference, _)) in differences.iter().enumerate() {
        if matches!(difference.kind, Kind::Renamed | Kind::Changed) {
            by_old_name.insert(difference.was.as_ref().unwrap_or(&difference.subject).to_string(), index);
        }
    }
    for (declared, before) in diff::edited(old, new).into_iter().flat_map(go_names) {
        let name: FullName = FullName::inside(declared.owner, declared.name);
        let nearest: Option<(&str, usize)> =
            name.scopes().find_map(|scope| Some((scope, *by_old_name.get(scope)?)));
        let new_name: String = match nearest {
            Some((scope, index)) => {
                name.as_str().replacen(scope, &differences[index].0.subject.to_string(), 1)
            }
            None => name.to_string(),
        };
        let Some((successor, after)) = now.get(&new_name).filter(|(_, after)| *after != before) else {
            continue;
        };
        let detail: Detail = Detail::new("Go name", Some(before), Some(after.clone()));
        match nearest {
            Some((scope, index)) if scope == name.as_str() => differences[index].0.details.push(detail),
            Some((_, index)) if new_name != name.as_str() => differences[index].1.push(declared),
            _ => {
                let subject: Subject = successor.subject();
                let bare: Difference = Difference::bare(Kind::Changed, subject, successor.at_name());
                differences.push((
                    Difference { element: Some(declared.element), details: vec![detail], ..bare },
                    vec![declared],
                ));
            }
        }
    }
}

/// Of its messages, enums, enum values and fields.
fn go_names(file: &ProtoFile) -> Vec<(Declaration<'_>, String)> {
    // Of the identifiers that a declaration gives, the first is its own, but a field's is in its struct.
    let mut names: HashMap<FullName, String> = go_identifiers(file).into_iter().rev().collect();
    let code: GoCode = GoCode::of(file);
    for message in &file.messages {
        let fields = message.fields.iter().zip(code.fields(file, message).fields);
        names.extend(fields.map(|(field, go)| (field.full_name.clone(), go.name)));
    }
    let elements: [Element; 4] = [Element::Message, Element::Enum, Element::EnumValue, Element::Field];
    let declarations = elements.into_iter().flat_map(|element| file.declarations(element));
    declarations.filter_map(|it| Some((it, names.remove(&FullName::inside(it.owner, it.name))?))).collect()
}
