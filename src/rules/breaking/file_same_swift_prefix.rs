use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-swift-prefix",
    Categories::of(&[File, Package]),
    check,
    "A file's `swift_prefix` changed.",
    "It decides the prefix of its Swift types. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "swift_prefix", "")
}
