//! What each token of a file is, so that an editor can colour it.

use rustc_hash::FxHashMap;

use super::declarations::Element;
use super::lexer::{Token, tokens};
use super::link::Schema;
use super::mentions::Mention;
use super::model::ProtoFile;
use super::scalar::Scalar;
use crate::base::names;
use crate::base::source::Span;

const KEYWORDS: &str = "syntax edition package import public weak option message enum service extend extensions \
    oneof map group reserved to max optional required repeated rpc returns stream export local";

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Role {
    Comment,
    Text,
    Number,
    Keyword,
    Package,
    Scalar,
    /// A type that is not at hand.
    Type,
    /// A word of an option's name, or a key in its value.
    Option,
    /// A word that is an option's value.
    Constant,
    Name {
        element: Element,
        is_declaration: bool,
        is_deprecated: bool,
    },
}

/// In the order of the text. Punctuation has no role, and nor has a name in a statement that did not parse.
pub fn roles(schema: &Schema, file: &ProtoFile) -> Vec<(Span, Role)> {
    let known: FxHashMap<usize, Role> = roles_of_names(schema, file);
    let role = |token: Token, span: &Span| match (token, file.source.slice(span)) {
        (Token::Comment, _) => Some(Role::Comment),
        (Token::Text, _) => Some(Role::Text),
        (Token::Number, _) => Some(Role::Number),
        (Token::Symbol | Token::Invalid, _) => None,
        (Token::Word, _) if let Some(role) = known.get(&span.start) => Some(*role),
        (Token::Word, word) if Scalar::named(word).is_some() => Some(Role::Scalar),
        (Token::Word, word) => names::lists(KEYWORDS, word).then_some(Role::Keyword),
    };
    tokens(&file.source.text)
        .filter_map(|(token, span)| role(token, &span).map(|role| (span, role)))
        .collect()
}

/// By where each name starts. What is entered later is more exact.
fn roles_of_names(schema: &Schema, file: &ProtoFile) -> FxHashMap<usize, Role> {
    let mut roles: FxHashMap<usize, Role> = FxHashMap::default();
    if let Some(statement) = &file.package_statement {
        roles.extend(words_in(file, statement).skip(1).map(|word| (word.start, Role::Package)));
    }
    let of_declarations = file.all_declarations().map(|declaration| declaration.options);
    for setting in of_declarations.chain([&file.options]).flat_map(|options| &options.0) {
        for word in words_in(file, &setting.statement) {
            let rest: &str = file.source.text[word.end..].trim_start();
            let is_value: bool = word.start >= setting.value_span.start && !rest.starts_with([':', '{', '<']);
            if word.start > setting.statement.start || file.source.slice(&word) != "option" {
                roles.insert(word.start, if is_value { Role::Constant } else { Role::Option });
            }
        }
    }
    for ty in file.types().filter(|ty| !ty.is_scalar()) {
        let parts = file.parts_of(ty).enumerate();
        roles.extend(
            parts.map(|(index, (_, it))| (it.start, if index == 0 { Role::Type } else { Role::Package })),
        );
    }
    for Mention { span, declaration } in schema.mentions_in(file) {
        let (element, is_deprecated) = (declaration.element, declaration.options.is_deprecated());
        let is_declaration: bool = declaration.at_name() == file.at(&span);
        roles.insert(span.start, Role::Name { element, is_declaration, is_deprecated });
    }
    roles
}

fn words_in(file: &ProtoFile, span: &Span) -> impl Iterator<Item = Span> {
    let words = tokens(file.source.slice(span)).filter(|(token, _)| *token == Token::Word);
    words.map(|(_, word)| span.start + word.start..span.start + word.end)
}
