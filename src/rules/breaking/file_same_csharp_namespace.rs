use super::{file_option, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-csharp-namespace",
    Categories::of(&[File, Package]),
    check,
    "A file's `csharp_namespace` changed.",
    "It decides the namespace of its C# code. Restore it.
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    file_option::changes(history, "csharp_namespace", "")
}
