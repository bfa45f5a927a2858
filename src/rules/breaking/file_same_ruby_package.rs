use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-ruby-package",
    Categories::of(&[File, Package]),
    check,
    "A file's `ruby_package` changed.",
    "It decides the module of its Ruby classes. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "ruby_package", "")
}
