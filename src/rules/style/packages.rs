//! The rules about a package's name.

use super::spelling::Spelling;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::base::paths;
use crate::rules::Category::{Basic, Minimal, Sensible, Standard, StyleBasic, StyleStandard};
use crate::rules::{Categories, Rule};
use crate::schema::Stability;

pub static RULES: &[Rule] = &[
    rule(
        "package-defined",
        Categories::of(&[Minimal]).in_v1beta1(&[Sensible]),
        undefined,
        "A file has no package.",
        "Its names can clash with those of any other schema in the program.

```diff
+package shop.v1;
```
",
    ),
    rule(
        "package-lower-snake-case",
        Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
        misspelled,
        "A package's name is not in lower_snake.case.",
        "Folders, and packages in many languages, are named after it.

```diff
-package shop.giftCards.v1;
+package shop.gift_cards.v1;
```
",
    ),
    rule(
        "package-version-suffix",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        unversioned,
        "A package's name does not end in a version.",
        "With one, a breaking change can be a new package beside the old. The forms are `v1`, `v1alpha`,
`v1beta2`, `v1p1beta1` and `v1test`.

```diff
-package shop;
+package shop.v1;
```
",
    ),
];

fn undefined(scope: &Scope<'_>) -> Vec<Finding> {
    let lacking = scope.files().filter(|file| file.package_statement.is_none());
    lacking
        .map(|file| {
            super::about_file(file, format!("{} has no package", paths::shown(file.path())))
                .help("add one that matches its folder, such as `package shop.v1;` in shop/v1/")
        })
        .collect()
}

fn misspelled(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in scope.files() {
        let parts: Vec<String> =
            file.package.as_str().split('.').map(|part| Spelling::LowerSnake.spell(part)).collect();
        let expected = parts.join(".");
        if expected != file.package.as_str() {
            let finding =
                super::about_package(file, format!("package `{}` is not in lower_snake.case", file.package));
            findings.push(finding.label("expected lower_snake.case").help(super::rename_to(&expected)));
        }
    }
    findings
}

fn unversioned(scope: &Scope<'_>) -> Vec<Finding> {
    let unversioned = scope
        .files()
        .filter(|file| file.package_statement.is_some() && Stability::of(&file.package).is_none());
    unversioned
        .map(|file| {
            super::about_package(file, format!("package `{}` does not end in a version", file.package))
                .label("a next version has no place beside it")
                .help(super::rename_to(file.package.join("v1").as_str()))
        })
        .collect()
}
