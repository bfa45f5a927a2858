//! The check that the rules about missing comments share.

use super::ignores::MARKER;
use crate::base::allow;
use crate::base::finding::Finding;
use crate::schema::Declaration;

pub fn missing<'a>(declarations: impl Iterator<Item = Declaration<'a>>) -> Vec<Finding> {
    let is_documented = |declared: &Declaration<'_>| {
        let mut lines = declared.file.leading_comment(declared.statement.start);
        lines.any(|line| !line.is_empty() && !line.starts_with(MARKER) && !line.starts_with(allow::MARKER))
    };
    let finding = |declared: Declaration<'_>| {
        Finding::new(
            declared.subject(),
            declared.file.at(&declared.head()),
            format!("{declared} has no comment"),
        )
        .label("generated code will have none either")
        .help("say what it is for, in a comment on the line above it")
    };
    declarations.filter(|declared| !is_documented(declared)).map(finding).collect()
}
