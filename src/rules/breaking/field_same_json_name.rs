use super::{Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::{History, Role};

pub static RULE: Rule = rule(
    "field-same-json-name",
    &[Level::WireJson],
    check,
    "A field's JSON name changed.",
    r#"## Why

Old peers write and expect the old key.

## Example

```diff
-string host = 1;
+string host = 1 [json_name = "address"];
```

## Cure

Set `json_name` to the old key.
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
            .label("old peers use the old key")
            .help(format!("set `json_name = {before:?}`"))
        })
        .collect()
}
