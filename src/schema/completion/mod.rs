//! What may stand at a place in a file. `site` reads the tokens before it, which need not parse, and `types`
//! and `options` list the names that fit.

mod options;
mod site;
mod suggestion;
mod types;

pub use self::site::{Expected, Site};
pub use self::suggestion::{Needed, Sort, Suggestion};
pub use self::types::Catalogue;
use super::link::Schema;
use super::model::ProtoFile;

impl Site {
    /// All but imports, whose names only the checkout knows. `standard` holds `descriptor.proto`.
    pub fn suggestions<'a>(&self, catalogue: &Catalogue<'a>, standard: &'a Schema) -> Vec<Suggestion<'a>> {
        let words = |words: &str, sort: Sort| -> Vec<Suggestion<'a>> {
            words.split_whitespace().map(|word| Suggestion::new(word, sort)).collect()
        };
        let mut suggestions: Vec<Suggestion<'a>> = match &self.expected {
            Expected::Import | Expected::Keyword => Vec::new(),
            Expected::Constant(constants) => words(constants, Sort::Constant),
            Expected::Number => self.free_number(catalogue.file).into_iter().collect(),
            Expected::FieldType => catalogue.field_types(self.span.start),
            Expected::MapKey => types::map_keys(),
            Expected::Message => catalogue.messages(self.span.start),
            Expected::Option(path) => path.suggestions(catalogue, standard),
        };
        suggestions.extend(words(self.keywords, Sort::Keyword));
        suggestions
    }

    /// One above all that are used or reserved, as a gap may be that of something removed.
    fn free_number<'a>(&self, file: &ProtoFile) -> Option<Suggestion<'a>> {
        let owner: usize = self.owner?;
        let number: i32 = match file.messages.iter().find(|message| message.name_span.start == owner) {
            Some(message) => message.fresh_numbers().next()?,
            None => {
                let declared = file.enums.iter().find(|declared| declared.name_span.start == owner)?;
                let reserved = declared.reserved.numbers.iter().map(|range| *range.end());
                let highest = declared.values.iter().map(|value| value.number).chain(reserved).max();
                highest.map_or(Some(0), |highest| highest.checked_add(1))?
            }
        };
        Some(Suggestion::new(number.to_string(), Sort::Number))
    }
}
