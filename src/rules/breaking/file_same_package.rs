use super::{Level, rule};
use crate::base::finding::Finding;
use crate::base::paths;
use crate::rules::Rule;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "file-same-package",
    &[Level::Wire, Level::WireJson],
    check,
    "A file's package changed.",
    r#"## Why

The package is part of every gRPC path and of every `Any`'s type name.

## Example

```diff
-package shop.v1;
+package store.v1;
```

## Cure

Keep the package. For a new version, add new files beside the old ones.
"#,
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
