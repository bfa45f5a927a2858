use super::{ADD_A_FIELD, Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-wire-json-compatible-cardinality",
    &[Level::WireJson],
    check,
    "A field changed between optional, required, repeated and map.",
    r#"## Why

In JSON a single value, a list and a map have different shapes, even where the binary encoding
agrees.

## Example

```diff
-repeated LabelsEntry labels = 1;
+map<string, string> labels = 1;
```

## Cure

Keep the field as it was. Add a new one under a new number, and deprecate the old one.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| old.cardinality != new.cardinality);
    changed
        .map(|(old, new)| {
            new.finding(
                &new.declared.ty.span,
                &format!("changed from {:?} to {:?}", old.cardinality, new.cardinality).to_lowercase(),
            )
            .label("old peers misread it")
            .help(ADD_A_FIELD)
        })
        .collect()
}
