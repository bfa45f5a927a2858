//! Numbers the fields that findings propose, so that their help and `--fix` say the same.

use std::collections::HashMap;

use camino::Utf8PathBuf;

use crate::base::finding::Finding;
use crate::base::fix::{Applicability, FieldFix, Fix};
use crate::base::names::folded;
use crate::schema::Schema;

/// A new field, with the help of its finding and who may apply it.
type Unnumbered<'f> = (&'f mut FieldFix, &'f mut String, Applicability);

/// In each message peers come first, then missing struct fields, each kind in the order given. Those that `fix`
/// leaves alone come last, and so leave no gap.
pub fn number_new_fields<'a>(schema: &Schema, findings: impl IntoIterator<Item = &'a mut Finding>) {
    let mut by_message: HashMap<(Utf8PathBuf, String), Vec<Unnumbered<'_>>> = HashMap::new();
    for Finding { fixes, help, applicability, .. } in findings {
        let addition = fixes.iter_mut().find_map(|fix| match fix {
            Fix::Field(fix) if fix.add.is_some() => Some(fix),
            _ => None,
        });
        if let Some(fix) = addition {
            by_message.entry((fix.file.clone(), fix.message.clone())).or_default().push((
                fix,
                help,
                *applicability,
            ));
        }
    }
    if by_message.is_empty() {
        return;
    }
    for (file, message) in schema.messages() {
        let key = (file.path().to_owned(), message.name.to_string());
        let Some(mut additions) = by_message.remove(&key) else { continue };
        additions.sort_by_key(|(fix, _, applicability)| (fix.supersede.is_none(), *applicability));
        let mut fresh = message.fresh_numbers();
        // Two structs may lack the same field of one message.
        let mut by_name: HashMap<String, Option<i32>> = HashMap::new();
        for (fix, help, _) in additions {
            let Some(field) = &mut fix.add else { continue };
            field.number = *by_name.entry(folded(&field.name)).or_insert_with(|| fresh.next());
            *help = match field.declaration() {
                Some(declaration) => format!("add `{declaration}`{}", field.advice),
                None if !message.can_have_fields() => {
                    "a message set can have no field: use another message".to_owned()
                }
                None => format!(
                    "add a `{}` field by hand: no number is free above the reserved ones",
                    field.shape
                ),
            };
        }
    }
}
