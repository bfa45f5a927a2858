use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-objc-class-prefix",
    Categories::of(&[File, Package]),
    check,
    "A file's `objc_class_prefix` changed.",
    "It decides the prefix of its Objective-C classes. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "objc_class_prefix", "")
}
