//! Resolves the names in a CEL expression, as far as fields, indices and macros lead from `this`.

use crate::base::source::Span;
use crate::edit::by_name::Reason;
use crate::edit::subject;
use crate::schema::{Declaration, Element, Field, Message, Schema, Token, tokens};

/// The macros that give each element of a list a name.
const MACROS: [&str; 5] = ["all", "exists", "exists_one", "filter", "map"];

/// What the part of an expression that was just read stands for.
#[derive(Clone)]
pub enum Value<'a> {
    Message(&'a Message),
    List(Box<Self>),
    Map(Box<Self>),
    /// Anything that has no field of the schema.
    Scalar,
    /// The start of a full name, such as `shop.Level`.
    Name(String),
    Unknown,
}

impl<'a> Value<'a> {
    pub fn of(schema: &'a Schema, field: &Field) -> Self {
        let element: Self =
            schema.message_of(&field.ty).map_or(Self::Scalar, |(_, message)| Self::Message(message));
        match field.map_key {
            Some(_) => Self::Map(element.into()),
            None if field.is_repeated() => Self::List(element.into()),
            None => element,
        }
    }

    pub fn element(self) -> Self {
        if let Self::List(element) | Self::Map(element) = self { *element } else { Self::Unknown }
    }
}

/// Where `written`, one or more quoted strings, names `target` or may name it.
pub fn names_in<'a>(
    schema: &'a Schema,
    written: &str,
    this: Value<'a>,
    target: &Declaration<'_>,
) -> Vec<(Span, Reason)> {
    let text: String = unquoted_in_place(written);
    let all: Vec<(Token, Span)> = tokens(&text).filter(|(token, _)| *token != Token::Comment).collect();
    let at = |index: usize| all.get(index).map_or("", |(_, span)| &text[span.clone()]);
    let mut variables: Vec<(&str, Value<'a>)> = vec![("this", this)];
    // For each open bracket: the value once it closes, and how many variables there were.
    let mut brackets: Vec<(Value<'a>, usize)> = Vec::new();
    let (mut value, mut found): (Value<'a>, Vec<(Span, Reason)>) = (Value::Unknown, Vec::new());
    for (index, (token, span)) in all.iter().enumerate() {
        let previous: &str = index.checked_sub(1).map_or("", at);
        value = match (token, at(index)) {
            // The receiver of a call stays the value, for the bracket to look at.
            (Token::Word, _) if at(index + 1) == "(" => value,
            (Token::Word, word)
                if previous != "."
                    && let Some((_, known)) = variables.iter().rfind(|it| it.0 == word) =>
            {
                known.clone()
            }
            (Token::Word, word) => {
                let owner: Value<'a> = if previous == "." { value } else { Value::Name(String::new()) };
                let (selected, reason) = select(schema, owner, word, target);
                found.extend(reason.map(|reason| (span.clone(), reason)));
                selected
            }
            (Token::Text, quoted) => {
                if target.element == Element::Field && quoted.trim_matches(['"', '\'', ' ']) == target.name {
                    found.push((span.clone(), Reason::Option));
                }
                Value::Scalar
            }
            (_, ".") => value,
            (_, "(") => {
                brackets.push((Value::Unknown, variables.len()));
                if MACROS.contains(&previous) {
                    let each: Value<'a> =
                        if matches!(value, Value::Map(_)) { Value::Scalar } else { value.element() };
                    variables.push((at(index + 1), each));
                }
                Value::Unknown
            }
            (_, "[") => {
                brackets.push((value.element(), variables.len()));
                Value::Unknown
            }
            (_, ")" | "]") => brackets.pop().map_or(Value::Unknown, |(result, count)| {
                variables.truncate(count);
                result
            }),
            _ => Value::Unknown,
        };
    }
    found
}

/// `owner.word`, and whether that is `target`.
fn select<'a>(
    schema: &'a Schema,
    owner: Value<'a>,
    word: &str,
    target: &Declaration<'_>,
) -> (Value<'a>, Option<Reason>) {
    let if_spelled = |reason: Reason| (word == target.name).then_some(reason);
    match owner {
        Value::Message(message) => {
            let is_owner = target.element == Element::Field && message.name.as_str() == target.owner;
            let value = message.field(word).map_or(Value::Unknown, |field| Value::of(schema, field));
            (value, if is_owner { if_spelled(Reason::Reference) } else { None })
        }
        Value::Name(start) => {
            let name: String = if start.is_empty() { word.to_owned() } else { format!("{start}.{word}") };
            let is_target: bool =
                target.element != Element::Field && name == subject::full_name(target).as_str();
            let may_be_target: bool =
                target.element == Element::Field || subject::is_called(&subject::full_name(target), &name);
            let reason = if is_target {
                Some(Reason::Reference)
            } else if may_be_target {
                if_spelled(Reason::Option)
            } else {
                None
            };
            (Value::Name(name), reason)
        }
        Value::Map(element) => (*element, None),
        Value::List(_) | Value::Scalar => (Value::Scalar, None),
        Value::Unknown => (Value::Unknown, if_spelled(Reason::Option)),
    }
}

/// The expression with blanks for the quotes and backslashes around it, so that each offset stays.
fn unquoted_in_place(written: &str) -> String {
    let mut text = String::with_capacity(written.len());
    for (_, span) in tokens(written).filter(|(token, _)| *token == Token::Text) {
        text += &" ".repeat(span.start + 1 - text.len());
        let inner: &str = &written[span.start + 1..span.end - 1];
        text += &inner.replace("\\\\", "  ").replace("\\n", " \n").replace("\\t", "  ").replace('\\', " ");
    }
    text
}
