use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::base::paths;
use crate::rules::Category::{Minimal, Sensible};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "package-defined",
    Categories::of(&[Minimal]).in_v1beta1(&[Sensible]),
    check,
    "A file has no package.",
    "Its names can clash with those of any other schema in the program.

```diff
+package shop.v1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let lacking = scope.files().filter(|file| file.package_statement.is_none());
    lacking
        .map(|file| {
            super::about_file(file, format!("{} has no package", paths::shown(file.path())))
                .help("add one that matches its folder, such as `package shop.v1;` in shop/v1/")
        })
        .collect()
}
