use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-php-metadata-namespace",
    Categories::of(&[File, Package]),
    check,
    "A file's `php_metadata_namespace` changed.",
    "It decides the namespace of its PHP metadata classes. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "php_metadata_namespace", "")
}
