//! The order of a file: its syntax, package, imports and options, and then the rest as it was written.

use super::page::{Page, Placement};
use super::statements;
use super::tokens::{Token, Tokens};
use super::tree::{End, Statement};
use crate::base::escapes::unescape;
use crate::schema::Token as Kind;

/// Sorts in the order in which statements are written.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
enum Rank {
    Syntax,
    Package,
    /// protoc wants each `import option` after the other imports.
    Import {
        is_for_options: bool,
        path: Vec<u8>,
    },
    Option {
        is_custom: bool,
        name: String,
    },
    Definition,
}

impl Rank {
    fn of(statement: &Statement, tokens: &Tokens<'_>) -> Self {
        let [keyword, rest @ ..] = tokens.run(&statement.head) else { return Self::Definition };
        let second = rest.first().map_or("", |token| token.text);
        match keyword.text {
            "syntax" | "edition" => Self::Syntax,
            "package" => Self::Package,
            "import" => Self::Import { is_for_options: second == "option", path: joined_strings(rest) },
            "option" => {
                let name = rest.iter().map(|token| token.text).take_while(|text| *text != "=").collect();
                Self::Option { is_custom: second == "(", name }
            }
            _ => Self::Definition,
        }
    }
}

fn joined_strings(tokens: &[Token<'_>]) -> Vec<u8> {
    let strings = tokens.iter().filter(|token| token.kind == Kind::Text);
    strings.flat_map(|quoted| unescape(&quoted.text[1..quoted.text.len() - 1])).collect()
}

pub fn write_file(page: &mut Page<'_>, statements: &[Statement]) {
    let mut ranked: Vec<(Rank, &Statement)> =
        statements.iter().map(|statement| (Rank::of(statement, page.tokens), statement)).collect();
    let after_syntax = match ranked.first() {
        Some((Rank::Syntax, Statement { end: End::Semicolon(semicolon), .. })) => semicolon + 1,
        _ => 0,
    };
    // Stable, so that the values of a repeated option keep their order.
    ranked.sort_by(|(one, _), (other, _)| one.cmp(other));

    let mut previous: Option<&Rank> = None;
    for (rank, statement) in &ranked {
        let first_token = &page.tokens[statement.head.start];
        let (place, stands_apart) = match (previous, rank) {
            (_, Rank::Syntax | Rank::Package) => (Placement::Paragraph, false),
            (Some(Rank::Import { .. }), Rank::Import { .. }) => (Placement::Packed, false),
            (Some(Rank::Option { .. }), Rank::Option { .. }) => (Placement::Packed, false),
            (_, Rank::Import { .. } | Rank::Option { .. }) => (Placement::Paragraph, true),
            (_, Rank::Definition) => (
                Placement::Paragraph,
                statement.head.start == after_syntax || !first_token.leading.is_empty(),
            ),
        };
        if stands_apart && !first_token.follows_blank_line() {
            page.blank_line();
        }
        statements::write(page, statement, place);
        previous = Some(rank);
    }
}
