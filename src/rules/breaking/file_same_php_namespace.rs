use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-php-namespace",
    Categories::of(&[File, Package]),
    check,
    "A file's `php_namespace` changed.",
    "It decides the namespace of its PHP classes. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "php_namespace", "")
}
