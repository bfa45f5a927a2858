use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-php-class-prefix",
    Categories::of(&[File, Package]),
    check,
    "A file's `php_class_prefix` changed.",
    "It decides the prefix of its PHP classes. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "php_class_prefix", "")
}
