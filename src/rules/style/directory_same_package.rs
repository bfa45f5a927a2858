use super::{Scope, agreement, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{FileLayout, Minimal};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "directory-same-package",
    Categories::of(&[Minimal]).in_v1beta1(&[FileLayout]),
    check,
    "The files of one folder have different packages.",
    "Go and other languages put all that is generated into a folder in one package. Give each package a
folder of its own.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (named, packages) in agreement::disagreeing(scope, agreement::folder, &agreement::package) {
        let message =
            format!("the files in `{}` differ in their package: {packages}", agreement::folder(named));
        findings.push(
            super::about_package(named.file, message)
                .label("one of several in its folder")
                .help("give each package a folder of its own"),
        );
    }
    findings
}
