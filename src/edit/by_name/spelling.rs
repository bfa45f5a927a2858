//! The forms in which a string holds a name as a name, and not as a word of a sentence.

use crate::base::source::Span;
use crate::schema::{Declaration, Element, Message, Schema};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Form {
    /// All of the string is a name or a list of paths: `owner`, `job.owner,job.size`.
    Path,
    /// `{"owner": …}`
    Key,
    /// `/jobs?job.owner=a`
    Query,
    /// `{{ .Owner }}`
    TemplateField,
}

/// Where `text`, a string as it is written between its quotes, spells `name`.
pub fn forms_in(text: &str, name: &str) -> Vec<(Span, Form)> {
    let form = |span: Span| Some((span.clone(), form_between(text, &text[..span.start], &text[span.end..])?));
    words_in(text, name).filter_map(form).collect()
}

/// Where `word` stands in `text`, and is no part of a longer one.
pub fn words_in<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = Span> + 't {
    let spans = text.match_indices(word).map(|(start, _)| start..start + word.len());
    spans
        .filter(|span| !text[..span.start].ends_with(is_in_word) && !text[span.end..].starts_with(is_in_word))
}

/// Where the path that `text` starts with, such as `spec.name` from `message`, goes through `target`.
pub fn offset_in_path<'a>(
    schema: &'a Schema,
    mut message: &'a Message,
    text: &str,
    target: &Declaration<'_>,
) -> Option<usize> {
    let path: &str = text.split(|letter: char| !is_in_word(letter) && letter != '.').next()?;
    let mut offset: usize = 0;
    for name in path.split('.') {
        if target.element == Element::Field && message.name.as_str() == target.owner && name == target.name {
            return Some(offset);
        }
        message = schema.message_of(&message.field(name)?.ty)?.1;
        offset += name.len() + ".".len();
    }
    None
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn form_between(text: &str, before: &str, after: &str) -> Option<Form> {
    let is_in_path = |letter: char| is_in_word(letter) || ".*[]".contains(letter);
    let after_quote: Option<&str> = after.strip_prefix('\\').unwrap_or(after).strip_prefix('"');
    if text.split(',').all(|path| path.trim().chars().all(is_in_path)) {
        Some(Form::Path)
    } else if before.ends_with('"') && after_quote.is_some_and(|rest| rest.trim_start().starts_with(':')) {
        Some(Form::Key)
    } else if before.ends_with('.') && before.rfind("{{") > before.rfind("}}") {
        Some(Form::TemplateField)
    } else if before.trim_end_matches(is_in_path).ends_with(['?', '&'])
        && after.trim_start_matches(is_in_path).starts_with('=')
    {
        Some(Form::Query)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_in_four_forms_and_not_in_a_sentence() {
        let form = |text: &str| forms_in(text, "owner").pop().map(|(_, form)| form);
        assert_eq!(form("size, job.owner"), Some(Form::Path));
        assert_eq!(form(r#"{\"owner\" : 1}"#), Some(Form::Key));
        assert_eq!(form("/jobs?a=1&job.owner.id=2"), Some(Form::Query));
        assert_eq!(form("{{ .a }} and {{ .job.owner }}"), Some(Form::TemplateField));
        for text in ["the owner is absent", "owner_id", "/v1/owner", r#"{"a": "owner"}"#, "{{ .a }} x.owner"]
        {
            assert_eq!(form(text), None, "{text}");
        }
    }
}
