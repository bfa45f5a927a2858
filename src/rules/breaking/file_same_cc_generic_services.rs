use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-cc-generic-services",
    Categories::of(&[File, Package]),
    check,
    "A file's `cc_generic_services` changed.",
    "It decides whether C++ gets generic service classes. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "cc_generic_services", "false")
}
