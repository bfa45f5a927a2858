use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-java-package",
    Categories::of(&[File, Package]),
    check,
    "A file's `java_package` changed.",
    "It decides the package of its Java code. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "java_package", "")
}
