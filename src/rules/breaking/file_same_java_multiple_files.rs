use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-java-multiple-files",
    Categories::of(&[File, Package]),
    check,
    "A file's `java_multiple_files` changed.",
    "It decides whether its Java classes are nested in one outer class. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "java_multiple_files", "false")
}
