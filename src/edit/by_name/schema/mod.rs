//! Where a schema names a declaration in its options.

mod cel;
mod routes;
mod strings;
mod values;

use super::holders::Holders;
use super::{NameUse, Reason};
use crate::base::source::Span;
use crate::schema::{Declaration, Element, Schema};

pub fn in_schema(schema: &Schema, target: &Declaration<'_>) -> Vec<NameUse> {
    let is_member: bool = matches!(target.element, Element::Field | Element::EnumValue);
    let is_in_values = is_member && values::option_types(schema).iter().any(|ty| ty.as_str() == target.owner);
    let search = strings::Search { schema, target, holders: Holders::of(schema, target) };
    let mut found: Vec<NameUse> = Vec::new();
    for file in schema.files() {
        let in_paths = file.methods().flat_map(|method| routes::in_field_paths(schema, file, method, target));
        let references = in_paths.chain(values::in_defaults(file, target));
        let mut spans: Vec<(Span, Reason)> = references.map(|span| (span, Reason::Reference)).collect();
        if is_in_values {
            let words = file.custom_options.iter().filter_map(|&at| values::in_option(file, at, target.name));
            spans.extend(words.map(|span| (span, Reason::Option)));
        }
        spans.extend(file.all_declarations().flat_map(|declaration| search.in_options_of(&declaration)));
        found.extend(spans.into_iter().map(|(span, reason)| NameUse { location: file.at(&span), reason }));
    }
    super::sorted(found)
}
