//! The layout of an option's value. A message or a list that holds one scalar stays on its line, and any
//! other has a line for each item.

use super::page::{Page, Placement, Then};
use super::tokens::Run;
use super::tree::{Bracketed, Entry, Listed, Value};

/// The value after a `=` or a `:`.
pub fn write_assigned(page: &mut Page<'_>, value: &Value, then: Then) {
    if let Value::Strings(strings) = value {
        return write_strings_below(page, strings, then);
    }
    page.space();
    write(page, value, Placement::SameLine, then);
}

/// `place` is that of its first token, and `then` follows its last.
fn write(page: &mut Page<'_>, value: &Value, place: Placement, then: Then) {
    match value {
        Value::Single(token) => page.token(*token, place, then),
        Value::Negative { minus, number } => {
            page.token(*minus, place, Then::MoreCode);
            page.token(*number, Placement::SameLine, then);
        }
        Value::Strings(strings) => write_string_lines(page, strings, place, then),
        Value::Message(message) => write_message(page, message, place, then),
        Value::List(list) => write_list(page, list, place, then),
    }
}

pub fn write_strings_below(page: &mut Page<'_>, strings: &Run, then: Then) {
    page.end_line();
    page.indented(|page| write_string_lines(page, strings, Placement::NewLine, then));
}

pub fn write_string_lines(page: &mut Page<'_>, strings: &Run, place: Placement, then: Then) {
    for string in strings.clone() {
        let place = if string == strings.start { place } else { Placement::NewLine };
        page.token(string, place, if string + 1 == strings.end { then } else { Then::LineEnd });
    }
}

fn fits_one_line<T>(page: &Page<'_>, brackets: &Bracketed<T>, value_of: fn(&T) -> &Value) -> bool {
    let is_plain: bool = match brackets.items.as_slice() {
        [] => true,
        [only] => matches!(value_of(only), Value::Single(_) | Value::Negative { .. }),
        _ => false,
    };
    is_plain
        && !(brackets.open..brackets.close).any(|token| page.tokens.have_comment_between(token, token + 1))
}

/// Its brackets are written as `{` and `}` even where they were `<` and `>`.
fn write_message(page: &mut Page<'_>, message: &Bracketed<Entry>, place: Placement, then: Then) {
    if fits_one_line(page, message, |entry| &entry.value) {
        page.token_as("{", message.open, place, Then::MoreCode);
        for entry in &message.items {
            write_name(page, entry, Placement::SameLine);
            write_assigned(page, &entry.value, Then::MoreCode);
        }
        return page.token_as("}", message.close, Placement::SameLine, then);
    }
    page.token_as("{", message.open, place, Then::LineEnd);
    for entry in &message.items {
        write_name(page, entry, Placement::Paragraph);
        if entry.value.is_scalar() {
            write_assigned(page, &entry.value, Then::LineEnd);
        } else {
            // As in buf, the comment behind such a bracket is a block comment.
            write_assigned(page, &entry.value, Then::MoreCode);
            page.end_line();
        }
    }
    page.token_as("}", message.close, Placement::NewLine, then);
}

fn write_name(page: &mut Page<'_>, entry: &Entry, place: Placement) {
    page.token(entry.name.start, place, Then::MoreCode);
    for token in entry.name.clone().skip(1) {
        page.inline(token);
    }
    match entry.colon {
        Some(colon) => page.inline(colon),
        None => page.write(":"),
    }
}

fn write_list(page: &mut Page<'_>, list: &Bracketed<Listed<Value>>, place: Placement, then: Then) {
    if fits_one_line(page, list, |listed| &listed.item) {
        page.token(list.open, place, Then::MoreCode);
        for only in &list.items {
            write(page, &only.item, Placement::SameLine, Then::MoreCode);
        }
        return page.token(list.close, Placement::SameLine, then);
    }
    page.token(list.open, place, Then::LineEnd);
    for Listed { item, comma } in &list.items {
        if let Some(comma) = comma {
            write(page, item, Placement::Element, Then::MoreCode);
            page.token(*comma, Placement::SameLine, Then::LineEnd);
        } else {
            write(page, item, Placement::Element, Then::LineEnd);
        }
    }
    page.token(list.close, Placement::NewLine, then);
}
