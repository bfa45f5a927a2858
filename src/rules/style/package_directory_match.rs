use super::{Scope, agreement, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{FileLayout, Minimal};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "package-directory-match",
    Categories::of(&[Minimal]).in_v1beta1(&[FileLayout]),
    check,
    "A file is not in the folder that its package spells.",
    "An import path then says which package it brings. The files of `shop.v1` belong in `shop/v1/`,
counted from the root of their module.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for &named in scope.named_files.iter().filter(|named| named.file.package_statement.is_some()) {
        let (package, folder) = (&named.file.package, agreement::folder(named));
        let expected = package.as_str().replace('.', "/");
        if folder != expected {
            let finding =
                super::about_package(named.file, format!("package `{package}` is in the folder `{folder}`"));
            findings.push(
                finding
                    .label("it does not spell its folder")
                    .help(format!("move the file to `{expected}`, from the root of its module")),
            );
        }
    }
    findings
}
