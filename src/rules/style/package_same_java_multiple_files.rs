use super::{Scope, agreement, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, PackageAffinity};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "package-same-java-multiple-files",
    Categories::of(&[Basic]).in_v1beta1(&[PackageAffinity]),
    check,
    "The files of one package differ in `java_multiple_files`.",
    "One package should have one layout of Java classes. Set the same value in each file, or in none.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    agreement::on_option(scope, "java_multiple_files")
}
