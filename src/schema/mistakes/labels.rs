//! Labels and defaults that a file's syntax, or a field's place, does not allow.

use super::Mistakes;
use crate::schema::{Field, Label, Syntax};

impl Mistakes<'_> {
    pub(super) fn check_labels(&mut self) {
        let file = self.file;
        for (_, field) in file.fields() {
            if let Some((fact, help)) = mistake(field, file.syntax) {
                self.add(
                    &field.full_name,
                    &field.name_span,
                    format!("field `{}` {fact}", field.name()),
                    help,
                );
            }
        }
    }
}

/// What is wrong with the field, and the cure.
fn mistake(field: &Field, syntax: Syntax) -> Option<(&'static str, &'static str)> {
    let takes_no_label = field.oneof.is_some() || field.map_key.is_some();
    Some(match (field.label, syntax) {
        _ if field.oneof.is_some() && field.map_key.is_some() => {
            ("is a map in a oneof", "wrap the map in a message")
        }
        (Label::Optional | Label::Required | Label::Repeated, _) if takes_no_label => {
            ("has a label, though it is a map or in a oneof", "remove the label")
        }
        (Label::None, Syntax::Proto2) if !takes_no_label => (
            "has no label, which proto2 wants",
            "add `optional`, or begin the file with `syntax = \"proto3\";`",
        ),
        (_, Syntax::Proto3 | Syntax::Editions(_)) if field.is_group => {
            ("is a group, which only proto2 has", "declare a message, and a field of that type")
        }
        (Label::Required, Syntax::Proto3) => ("is required, which proto3 does not have", "remove `required`"),
        (Label::Optional | Label::Required, Syntax::Editions(_)) => {
            ("has a label that editions do not have", "remove it, and see `features.field_presence`")
        }
        (_, Syntax::Proto3) if field.options.get("default").is_some() => {
            ("has a default, which proto3 does not have", "remove the default")
        }
        _ => return None,
    })
}
