//! The layout of an option's value. A message or a list that holds one scalar stays on its line, and any
//! other has a line for each item.

use super::page::{Page, Placement, Then};
use super::tokens::{Gap, Run, TokenId};
use super::tree::{Bracketed, Entry, Listed, Value};

/// A value that `;`, `,` or `]` follows.
pub fn write_before_punctuation(page: &mut Page<'_>, value: &Value) {
    page.space();
    if let Value::Strings(strings) = value {
        return write_strings_below(page, strings, Then::MoreCode);
    }
    page.hugs_comments = true;
    write(page, value);
    page.hugs_comments = false;
}

/// A value that nothing follows on its line.
pub fn write_to_line_end(page: &mut Page<'_>, value: &Value) {
    page.space();
    if let Value::Single(token) = value {
        return page.token(*token, Placement::SameLine, Then::LineEnd);
    }
    write(page, value);
    if !page.is_at_line_start() {
        page.end_line();
    }
}

fn write(page: &mut Page<'_>, value: &Value) {
    match value {
        Value::Single(token) => page.inline(*token),
        Value::Negative { minus, number } => {
            page.inline(*minus);
            page.inline(*number);
        }
        Value::Strings(strings) => write_strings_below(page, strings, Then::LineEnd),
        Value::Message(message) if is_short(page, message) => write_short_message(page, message),
        Value::Message(message) => write_long_message(page, message, Placement::SameLine, Then::MoreCode),
        Value::List(list) => write_list(page, list),
    }
}

/// `then` is what follows the last string.
pub fn write_strings_below(page: &mut Page<'_>, strings: &Run, then: Then) {
    page.end_line();
    page.indented(|page| write_string_lines(page, strings, then));
}

pub fn write_string_lines(page: &mut Page<'_>, strings: &Run, then: Then) {
    let last = strings.end - 1;
    for string in strings.start..last {
        page.token(string, Placement::NewLine, Then::LineEnd);
    }
    write_on_own_line(page, last, then);
}

fn write_on_own_line(page: &mut Page<'_>, token: TokenId, then: Then) {
    let place = if then == Then::LineEnd { Placement::NewLine } else { Placement::Paragraph };
    page.token(token, place, then);
}

fn is_short(page: &Page<'_>, message: &Bracketed<Entry>) -> bool {
    match message.items.as_slice() {
        [] => !page.tokens.have_comment_between(message.open, message.close),
        [only] => {
            let inside = only.name.start..only.value.tokens().end;
            only.value.is_scalar() && !has_comment_around(page, message, &inside)
        }
        _ => false,
    }
}

fn has_comment_around<T>(page: &Page<'_>, brackets: &Bracketed<T>, inside: &Run) -> bool {
    page.tokens.have_comment_between(brackets.open, inside.start)
        || page.tokens.have_comment_between(inside.end - 1, brackets.close)
}

// A message's brackets are written as `{` and `}` even where they were `<` and `>`.

fn write_short_message(page: &mut Page<'_>, message: &Bracketed<Entry>) {
    page.token_as("{", message.open, Placement::SameLine, Then::MoreCode);
    for entry in &message.items {
        write_name(page, entry, Placement::SameLine);
        page.space();
        write(page, &entry.value);
    }
    page.token_as("}", message.close, Placement::SameLine, Then::MoreCode);
}

fn write_long_message(page: &mut Page<'_>, message: &Bracketed<Entry>, place: Placement, then: Then) {
    page.token_as("{", message.open, place, Then::LineEnd);
    for entry in &message.items {
        write_name(page, entry, Placement::Paragraph);
        write_to_line_end(page, &entry.value);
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

fn write_list(page: &mut Page<'_>, list: &Bracketed<Listed<Value>>) {
    let is_short = match list.items.as_slice() {
        [] => !page.tokens.have_comment_between(list.open, list.close),
        [only] => only.item.is_scalar() && !has_comment_around(page, list, &only.item.tokens()),
        _ => false,
    };
    if is_short {
        page.inline(list.open);
        for only in &list.items {
            write(page, &only.item);
        }
        return page.inline(list.close);
    }

    page.token(list.open, Placement::SameLine, Then::LineEnd);
    for Listed { item, comma } in &list.items {
        if let Some(comma) = comma {
            write_element(page, item, Then::MoreCode);
            page.token(*comma, Placement::SameLine, Then::LineEnd);
        } else {
            write_element(page, item, Then::LineEnd);
        }
    }
    // buf would move this comment to and fro on every run.
    let close = &page.tokens[list.close];
    let is_beside_short_message = !page.is_at_line_start()
        && matches!(close.leading.as_slice(), [only] if only.gap.max(close.gap) < Gap::LineBreak);
    let place = if is_beside_short_message { Placement::SameLine } else { Placement::NewLine };
    page.token(list.close, place, Then::MoreCode);
}

fn write_element(page: &mut Page<'_>, element: &Value, then: Then) {
    match element {
        Value::Single(token) => write_on_own_line(page, *token, then),
        Value::Negative { minus, number } => {
            page.token(*minus, Placement::Paragraph, Then::MoreCode);
            page.token(*number, Placement::SameLine, then);
        }
        Value::Strings(strings) => write_string_lines(page, strings, then),
        // Even the last one leaves its line open, as in buf, so the list's `]` follows directly.
        Value::Message(message) if is_short(page, message) => {
            page.begin_line();
            write_short_message(page, message);
        }
        Value::Message(message) => write_long_message(page, message, Placement::NewLine, then),
        Value::List(list) => write_list(page, list),
    }
}
