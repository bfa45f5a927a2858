use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};
use crate::schema::Stability;

pub static RULE: Rule = rule(
    "package-version-suffix",
    Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
    check,
    "A package's name does not end in a version.",
    "With one, a breaking change can be a new package beside the old. The forms are `v1`, `v1alpha`,
`v1beta2`, `v1p1beta1` and `v1test`.

```diff
-package shop;
+package shop.v1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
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
