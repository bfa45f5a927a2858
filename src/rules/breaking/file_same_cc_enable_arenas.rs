use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-cc-enable-arenas",
    Categories::of(&[File, Package]),
    check,
    "A file's `cc_enable_arenas` changed.",
    "It decides how C++ allocates its messages. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "cc_enable_arenas", "true")
}
