use rustc_hash::FxHashSet;

use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::{Categories, Rule};
use crate::schema::Stability;

pub static RULE: Rule = rule(
    "stable-package-no-import-unstable",
    Categories::of(&[]),
    check,
    "A stable package imports an alpha, beta or test package of its module.",
    "What it imports may break, and would break it too. Move what it needs into a stable package.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let own: FxHashSet<&str> = scope.files().map(|file| file.path().as_str()).collect();
    let mut findings = Vec::new();
    for (file, import) in scope.imports() {
        let Some(imported) = scope.schema.file_of(import).filter(|it| own.contains(it.path().as_str()))
        else {
            continue;
        };
        if Stability::of(&file.package) == Some(Stability::Stable)
            && Stability::of(&imported.package) == Some(Stability::Unstable)
        {
            let fact = format!("brings the unstable `{}` into `{}`", imported.package, file.package);
            let finding = super::about_import(file, import, &fact).label("it may break");
            findings.push(finding.help("move what is needed into a stable package"));
        }
    }
    findings
}
