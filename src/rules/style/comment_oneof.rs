use super::{Scope, comments, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Comments;
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULE: Rule = rule(
    "comment-oneof",
    Categories::of(&[Comments]),
    check,
    "A oneof has no comment.",
    "Only a comment directly above it counts, as only that reaches generated code.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    comments::missing(scope.declarations(&[Element::Oneof]))
}
