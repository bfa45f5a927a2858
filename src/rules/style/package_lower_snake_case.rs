use super::spelling::Spelling;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "package-lower-snake-case",
    Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
    check,
    "A package's name is not in lower_snake.case.",
    "Folders, and packages in many languages, are named after it.

```diff
-package shop.giftCards.v1;
+package shop.gift_cards.v1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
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
