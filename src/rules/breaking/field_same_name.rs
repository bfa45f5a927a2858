use super::{Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-same-name",
    &[Level::WireJson],
    check,
    "A field was renamed.",
    r#"## Why

JSON readers also accept a field's own name, and field masks and the text format use nothing else.

## Example

```diff
-string host = 1;
+string address = 1;
```

## Cure

Keep the name, or add a new field and deprecate the old one.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| old.name() != new.name());
    changed
        .map(|(old, new)| {
            new.finding(&new.declared.name_span, &format!("was called `{}`", old.name()))
                .label("old peers use the old name in JSON")
                .help("restore the name")
        })
        .collect()
}
