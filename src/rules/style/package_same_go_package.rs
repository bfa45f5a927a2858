use super::{Scope, agreement, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, PackageAffinity};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "package-same-go-package",
    Categories::of(&[Basic]).in_v1beta1(&[PackageAffinity]),
    check,
    "The files of one package differ in `go_package`.",
    "One package should have one Go package. Set the same value in each file, or in none.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    agreement::on_option(scope, "go_package")
}
