use super::{Scope, comments, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Comments;
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "comment-field",
    Categories::of(&[Comments]),
    check,
    "A field has no comment.",
    "Only a comment directly above it counts, as only that reaches generated code. A group's comment is
that of its message.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let fields = scope.declarations(&[Element::Field, Element::Extension]);
    // Only a group ends in a brace.
    comments::missing(fields.filter(|field| !field.file.source.slice(field.statement).ends_with('}')))
}
