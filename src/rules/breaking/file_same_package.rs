use super::rule;
use crate::base::finding::Finding;
use crate::base::paths;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-package",
    Categories::of(&[File, Package, WireJson, Wire, Csr]).in_v1beta1(&[File]),
    check,
    "A file's package changed.",
    "The package is part of every gRPC path and of every `Any`'s type name. Keep the package. For a new
version, add new files beside the old ones.

```diff
-package shop.v1;
+package store.v1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.files.iter().filter(|(old, new)| old.package != new.package);
    changed
        .map(|(old, new)| {
            let (file, before, after) = (paths::shown(new.path()), &old.package, &new.package);
            let message = format!("the package of {file} changed from `{before}` to `{after}`");
            Finding::new(after, new.at(new.package_statement.as_ref().unwrap_or(&(0..0))), message)
                .label("every name in the file changes with it")
                .help("restore the package")
        })
        .collect()
}
