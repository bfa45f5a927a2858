use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-optimize-for",
    Categories::of(&[File, Package]),
    check,
    "A file's `optimize_for` changed.",
    "It decides which runtime and which methods its C++ and Java code has. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "optimize_for", "SPEED")
}
