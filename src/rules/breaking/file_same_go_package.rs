use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-go-package",
    Categories::of(&[File, Package]),
    check,
    "A file's `go_package` changed.",
    "It decides the import path and the name of its Go package. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "go_package", "")
}
