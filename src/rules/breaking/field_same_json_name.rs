use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, Role};

pub static RULE: Rule = rule(
    "field-same-json-name",
    Categories::of(&[File, Package, WireJson, Csr]),
    check,
    "A field's JSON name changed.",
    r#"Old clients and servers write and expect the old key. Set `json_name` to the old key.

```diff
-string host = 1;
+string host = 1 [json_name = "address"];
```
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history
        .fields
        .iter()
        .filter(|(old, new)| old.role != Role::Extension && old.json_name() != new.json_name());
    changed
        .map(|(old, new)| {
            let (before, after) = (old.json_name(), new.json_name());
            new.finding(
                &new.declared.name_span,
                &format!("changed its JSON name from `{before}` to `{after}`"),
            )
            .label("old clients use the old key")
            .help(format!("set `json_name = {before:?}`"))
        })
        .collect()
}
