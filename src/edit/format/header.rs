//! The order of a file: its syntax, package, imports and options, and then the rest as it was written.

use super::tokens::{Comment, Gap, Tokens};
use super::tree::Statement;
use crate::schema::Token as Kind;

/// Sorts in the order in which statements are written.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
enum Rank<'a> {
    Syntax,
    Package,
    /// protoc wants each `import option` after the other imports.
    Import {
        is_for_options: bool,
        quoted_path: &'a str,
    },
    Option {
        is_custom: bool,
        name: String,
    },
    Definition,
}

impl<'a> Rank<'a> {
    fn of(statement: &Statement, tokens: &Tokens<'a>) -> Self {
        let [keyword, rest @ ..] = tokens.run(&statement.head) else { return Self::Definition };
        let second = rest.first().map_or("", |token| token.text);
        match keyword.text {
            "syntax" | "edition" => Self::Syntax,
            "package" => Self::Package,
            "import" => {
                let quoted_path = rest.iter().find(|token| token.kind == Kind::Text).map_or("", |it| it.text);
                Self::Import { is_for_options: second == "option", quoted_path }
            }
            "option" => {
                let name = rest.iter().map(|token| token.text).take_while(|text| *text != "=").collect();
                Self::Option { is_custom: second == "(", name }
            }
            _ => Self::Definition,
        }
    }

    /// The gap between the two statements, unless the one that was written stays.
    fn gap_after(&self, previous: &Self) -> Option<Gap> {
        match (previous, self) {
            (Self::Import { .. }, Self::Import { .. }) | (Self::Option { .. }, Self::Option { .. }) => {
                Some(Gap::LineBreak)
            }
            (_, Self::Import { .. } | Self::Option { .. }) | (Self::Syntax, Self::Definition) => {
                Some(Gap::BlankLine)
            }
            _ => None,
        }
    }
}

/// Sorts the statements of a file, and sets the gap above each. A statement takes along the comments that touch it.
/// Those that a blank line sets apart, such as a licence, come before all statements that they were above.
pub fn sorted(statements: Vec<Statement>, tokens: &mut Tokens<'_>) -> Vec<Statement> {
    let mut ranked: Vec<(Rank<'_>, Gap, Statement)> = Vec::new();
    let mut apart: Vec<(usize, Comment<'_>)> = Vec::new();
    for statement in statements {
        let first: usize = statement.head.start;
        let written_gap: Gap = *tokens[first].first_gap();
        apart.extend(tokens[first].take_comments_apart().into_iter().map(|comment| (first, comment)));
        ranked.push((Rank::of(&statement, tokens), written_gap, statement));
    }
    // Stable, so that the values of a repeated option keep their order.
    ranked.sort_by(|(one, ..), (other, ..)| one.cmp(other));

    let (mut apart, mut previous) = (apart.into_iter().peekable(), None);
    for (rank, written_gap, statement) in &ranked {
        let token = &mut tokens[statement.head.start];
        let due = std::iter::from_fn(|| apart.next_if(|(below, _)| *below <= statement.head.start));
        let due: Vec<Comment<'_>> = due.map(|(_, comment)| comment).collect();
        if !due.is_empty() {
            *token.first_gap() = Gap::BlankLine;
            token.leading.splice(0..0, due);
        }
        *token.first_gap() = previous.and_then(|previous| rank.gap_after(previous)).unwrap_or(*written_gap);
        previous = Some(rank);
    }
    ranked.into_iter().map(|(.., statement)| statement).collect()
}
