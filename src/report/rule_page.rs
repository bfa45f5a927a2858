//! What `explain` prints of one rule.

use crate::rules::{Check, Rule};
use crate::workspace::buf::Version;

/// Markdown, and so also what `docs/rules/` says of the rule.
pub fn rule_page(rule: &Rule) -> String {
    let Rule { id, summary, text, .. } = rule;
    format!("# {id}\n\n{summary}\n\nDefault: {}{}.\n\n{text}", rule.severity.name(), origin(rule))
}

/// For one of buf's rules, the command that runs it and the categories that select it.
fn origin(rule: &Rule) -> String {
    let Some(categories) = rule.categories() else { return String::new() };
    let command = if matches!(rule.check, Check::Style(_)) { "lint --style" } else { "breaking" };
    let [oldest, v1, present] =
        [Version::V1Beta1, Version::V1, Version::V2].map(|it| categories.names(it).join(", "));
    let selectors = match (oldest.is_empty(), v1.is_empty(), present.is_empty()) {
        (true, _, true) => "its own name only".to_owned(),
        (false, _, true) => format!("{oldest}, in a v1beta1 `buf.yaml` only"),
        (_, true, false) => format!("{present}, but not in a v1 `buf.yaml`"),
        (_, false, false) => present,
    };
    format!(", from `{command}`. Selected by {selectors}")
}
