//! The rules that want one folder for each package.

use super::{Scope, agreement, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{FileLayout, Minimal};
use crate::rules::{Categories, Rule};
use crate::schema::NamedFile;

pub static RULES: &[Rule] = &[
    rule(
        "directory-same-package",
        Categories::of(&[Minimal]).in_v1beta1(&[FileLayout]),
        several_packages,
        "The files of one folder have different packages.",
        "Go and other languages put all that is generated into a folder in one package. Give each package a
folder of its own.
",
    ),
    rule(
        "package-directory-match",
        Categories::of(&[Minimal]).in_v1beta1(&[FileLayout]),
        other_folder,
        "A file is not in the folder that its package spells.",
        "An import path then says which package it brings. The files of `shop.v1` belong in `shop/v1/`,
counted from the root of their module.
",
    ),
    rule(
        "package-same-directory",
        Categories::of(&[Minimal]).in_v1beta1(&[FileLayout]),
        several_folders,
        "The files of one package are in different folders.",
        "Go and other languages make one package of each folder. Move the files together, or give each folder
its own package.
",
    ),
];

fn several_packages(scope: &Scope<'_>) -> Vec<Finding> {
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

fn other_folder(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for &named in scope.named_files.iter().filter(|named| named.file.package_statement.is_some()) {
        let (package, folder) = (&named.file.package, agreement::folder(named));
        let expected = package.as_str().replace('.', "/");
        if folder != expected {
            let finding =
                super::about_package(named.file, format!("package `{package}` is in the folder `{folder}`"));
            let help = format!("move the file to `{expected}`, from the root of its module");
            findings.push(finding.label("it does not spell its folder").help(help));
        }
    }
    findings
}

fn several_folders(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (NamedFile { file, .. }, folders) in
        agreement::disagreeing(scope, agreement::package, &agreement::folder)
    {
        let message = format!("the files of package `{}` are in several folders: {folders}", file.package);
        findings.push(
            super::about_package(file, message)
                .label("also used in another folder")
                .help("move them into one folder, or give each folder its own package"),
        );
    }
    findings
}
