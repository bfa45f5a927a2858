//! The rule for a file that both revisions have, in the same place or moved.

use super::pairing::pairs;
use super::rule;
use crate::finding::{Finding, Rule};
use crate::paths;
use crate::schema::{ProtoFile, Schema};

pub static SAME_PACKAGE: Rule = rule(
    "file-same-package",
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

pub fn check(old: &Schema, new: &Schema) -> Vec<Finding> {
    let files =
        pairs(old.own_files(), new.own_files(), |file| (file.path().file_name().unwrap_or_default(), file));
    let changed = files
        .into_iter()
        .filter(|(old, new)| old.package != new.package && (old.path() == new.path() || is_moved(old, new)));
    changed
        .map(|(old, new)| {
            let message = format!(
                "the package of {} changed from `{}` to `{}`",
                paths::shown(new.path()),
                old.package,
                new.package
            );
            Finding::new(
                &SAME_PACKAGE,
                &new.package,
                new.at(new.package_statement.as_ref().unwrap_or(&(0..0))),
                message,
            )
            .label("every name in the file changes with it")
            .help("restore the package")
        })
        .collect()
}

/// A new file of an old one's name is that file if it has most of its messages.
fn is_moved(old: &ProtoFile, new: &ProtoFile) -> bool {
    let kept = old
        .messages
        .iter()
        .filter(|message| new.messages.iter().any(|other| other.name.last() == message.name.last()));
    2 * kept.count() > old.messages.len()
}
