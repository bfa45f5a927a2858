use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-java-outer-classname",
    Categories::of(&[File, Package]),
    check,
    "A file's `java_outer_classname` changed.",
    "It decides the name of its outer Java class. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "java_outer_classname", "")
}
