use super::{Scope, agreement, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{FileLayout, Minimal};
use crate::rules::{Categories, Rule};
use crate::schema::NamedFile;

pub static RULE: Rule = rule(
    "package-same-directory",
    Categories::of(&[Minimal]).in_v1beta1(&[FileLayout]),
    check,
    "The files of one package are in different folders.",
    "Go and other languages make one package of each folder. Move the files together, or give each folder
its own package.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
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
