//! The rules that keep the promise of a JSON form.

use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULES: &[Rule] = &[
    rule(
        "enum-same-json-format",
        Categories::of(&[File, Package, WireJson, Csr]),
        of_enums,
        "An enum no longer guarantees that it can be written as JSON.",
        r#"In proto2, or with `features.json_format = LEGACY_BEST_EFFORT`, two values may share a JSON name.
Keep proto3, or `features.json_format = ALLOW`.

```diff
-syntax = "proto3";
+syntax = "proto2";
```
"#,
    ),
    rule(
        "message-same-json-format",
        Categories::of(&[File, Package, WireJson, Csr]),
        of_messages,
        "A message no longer guarantees that it can be written as JSON.",
        r#"In proto2, or with `features.json_format = LEGACY_BEST_EFFORT`, two fields may share a JSON name.
Keep proto3, or `features.json_format = ALLOW`.

```diff
-syntax = "proto3";
+syntax = "proto2";
```
"#,
    ),
];

const CHANGE: &str = "now supports JSON only as a best effort";

fn of_enums(history: &History<'_>) -> Vec<Finding> {
    let changed = history.enums.iter().filter(|(old, new)| old.allows_json() && !new.allows_json());
    changed.map(|(_, new)| explained(new.finding(CHANGE))).collect()
}

fn of_messages(history: &History<'_>) -> Vec<Finding> {
    let changed = history.messages.iter().filter(|(old, new)| old.allows_json() && !new.allows_json());
    changed.map(|(_, new)| explained(new.finding(CHANGE))).collect()
}

fn explained(finding: Finding) -> Finding {
    finding.label("JSON names may clash").help("keep proto3, or `features.json_format = ALLOW`")
}
