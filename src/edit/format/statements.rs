//! The layout of a statement: one line, or a line for each statement of its body and each of its options.

use super::page::{Page, Placement, Then};
use super::tokens::{Run, Token};
use super::tree::{Bracketed, End, Listed, Setting, Statement, Value};
use super::values;
use crate::schema::Token as Kind;

pub fn write(page: &mut Page<'_>, statement: &Statement) {
    write_head(page, &statement.head, Placement::Paragraph);
    if let Some(value) = &statement.value {
        values::write_assigned(page, value, Then::MoreCode);
    }
    if let Some(options) = &statement.options {
        page.space();
        write_options(page, options);
    }
    match &statement.end {
        End::Semicolon(semicolon) => page.token(*semicolon, Placement::SameLine, Then::LineEnd),
        End::Body(body) => write_body(page, body),
    }
}

fn write_body(page: &mut Page<'_>, body: &Bracketed<Statement>) {
    page.space();
    // A group's options may have ended on this line.
    page.settle_level();
    if body.items.is_empty() && !page.tokens.have_comment_between(body.open, body.close) {
        page.inline(body.open);
        return page.token(body.close, Placement::SameLine, Then::LineEnd);
    }
    page.token(body.open, Placement::SameLine, Then::LineEnd);
    for statement in &body.items {
        write(page, statement);
    }
    page.token(body.close, Placement::NewLine, Then::LineEnd);
}

fn write_options(page: &mut Page<'_>, options: &Bracketed<Listed<Setting>>) {
    if let [Listed { item: only, .. }] = options.items.as_slice()
        && !page.tokens.have_comment_between(options.open, only.head.start)
    {
        page.inline(options.open);
        write_head(page, &only.head, Placement::SameLine);
        match &only.value {
            // The open bracket indents them.
            Value::Strings(strings) => {
                page.end_line();
                values::write_string_lines(page, strings, Placement::NewLine, Then::MoreCode);
            }
            value => values::write_assigned(page, value, Then::MoreCode),
        }
        return page.inline(options.close);
    }

    page.token(options.open, Placement::SameLine, Then::LineEnd);
    for Listed { item: setting, comma } in &options.items {
        write_head(page, &setting.head, Placement::Paragraph);
        if let Some(comma) = comma {
            values::write_assigned(page, &setting.value, Then::MoreCode);
            page.token(*comma, Placement::SameLine, Then::LineEnd);
        } else {
            values::write_assigned(page, &setting.value, Then::LineEnd);
        }
    }
    page.token(options.close, Placement::NewLine, Then::MoreCode);
}

/// Writes the words and marks that start a statement or an option. `place` is that of the first.
fn write_head(page: &mut Page<'_>, head: &Run, place: Placement) {
    let tokens = page.tokens.run(head);
    page.is_in_signature = page.tokens[head.start].text == "rpc";
    page.token(head.start, place, Then::MoreCode);
    let mut written = 1;
    while let Some((before, rest @ [next, ..])) = tokens.split_at_checked(written) {
        if has_space_between(before, next) {
            page.space();
        }
        let id = head.start + written;
        let strings = rest.iter().take_while(|token| token.kind == Kind::Text).count();
        if strings > 1 {
            values::write_strings_below(page, &(id..id + strings), Then::LineEnd);
        } else {
            page.inline(id);
        }
        written += strings.max(1);
    }
}

fn has_space_between(before: &[Token<'_>], next: &Token<'_>) -> bool {
    let Some(last) = before.last() else { return false };
    match (last.text, next.text) {
        ("(" | "<" | "." | "-", _) | (_, ")" | "<" | ">" | ",") => false,
        (_, ".") => ends_where_a_type_starts(before),
        (_, "(") => !matches!(before, [keyword, _name] if keyword.text == "rpc"),
        _ => true,
    }
}

/// Tells `repeated .a.B` from `a.B`. A word is a keyword only in its own position.
fn ends_where_a_type_starts(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [only] => matches!(only.text, "optional" | "required" | "repeated" | "extend"),
        [first, .., open, last] if first.text == "rpc" => open.text == "(" && last.text == "stream",
        [.., last] => last.text == ",",
        [] => false,
    }
}
