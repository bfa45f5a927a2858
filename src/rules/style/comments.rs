//! The rules that each want a comment on one kind of declaration.

use super::ignores::MARKER;
use super::{Scope, rule};
use crate::base::allow;
use crate::base::finding::Finding;
use crate::rules::Category::Comments;
use crate::rules::{Categories, Rule};
use crate::schema::Declaration;
use crate::schema::Element::{self, *};

macro_rules! has_comment {
    ($id:literal, $noun:literal, $elements:expr, $remark:literal) => {
        rule(
            $id,
            Categories::of(&[Comments]),
            |scope| uncommented(scope, &$elements),
            concat!($noun, " has no comment."),
            concat!(
                "Only a comment directly above it counts, as only that reaches generated code.",
                $remark,
                "\n"
            ),
        )
    };
}

pub static RULES: &[Rule] = &[
    has_comment!("comment-enum", "An enum", [Enum], ""),
    has_comment!("comment-enum-value", "An enum value", [EnumValue], ""),
    has_comment!(
        "comment-field",
        "A field",
        [Field, Extension],
        " A group's comment is\nthat of its message."
    ),
    has_comment!("comment-message", "A message", [Message], ""),
    has_comment!("comment-oneof", "A oneof", [Oneof], ""),
    has_comment!("comment-rpc", "An RPC", [Rpc], ""),
    has_comment!("comment-service", "A service", [Service], ""),
];

fn uncommented(scope: &Scope<'_>, elements: &[Element]) -> Vec<Finding> {
    let lacking =
        scope.declarations(elements).filter(|declared| !is_group(declared) && !has_comment(declared));
    let findings = lacking.map(|declared| {
        let message = format!("{declared} has no comment");
        Finding::new(declared.subject(), declared.file.at(&declared.head()), message)
            .label("generated code will have none either")
            .help("say what it is for, in a comment on the line above it")
    });
    findings.collect()
}

/// No other field ends in a brace.
fn is_group(declared: &Declaration<'_>) -> bool {
    matches!(declared.element, Field | Extension)
        && declared.file.source.slice(declared.statement).ends_with('}')
}

fn has_comment(declared: &Declaration<'_>) -> bool {
    let mut lines = declared.file.leading_comment(declared.statement.start);
    lines.any(|line| !line.is_empty() && !line.starts_with(MARKER) && !line.starts_with(allow::MARKER))
}
