use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-same-json-format",
    Categories::of(&[File, Package, WireJson, Csr]),
    check,
    "An enum no longer guarantees that it can be written as JSON.",
    r#"In proto2, or with `features.json_format = LEGACY_BEST_EFFORT`, two values may share a JSON name.
Keep proto3, or `features.json_format = ALLOW`.

```diff
-syntax = "proto3";
+syntax = "proto2";
```
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.enums.iter().filter(|(old, new)| old.allows_json() && !new.allows_json());
    changed
        .map(|(_, new)| {
            new.finding("now supports JSON only as a best effort")
                .label("JSON names may clash")
                .help("keep proto3, or `features.json_format = ALLOW`")
        })
        .collect()
}
