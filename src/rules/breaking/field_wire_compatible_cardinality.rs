use super::{ADD_A_FIELD, Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::{Cardinality, History};

pub static RULE: Rule = rule(
    "field-wire-compatible-cardinality",
    &[Level::Wire],
    check,
    "A field changed between optional, required and repeated.",
    r#"## Why

A reader that expects one value keeps only the last of several, or cannot read them at all.

## Example

```diff
-int32 port = 1;
+repeated int32 port = 1;
```

## Cure

Keep the field as it was. Add a new one under a new number, and deprecate the old one.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed =
        history.fields.iter().filter(|(old, new)| encoded(old.cardinality) != encoded(new.cardinality));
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

/// On the wire a map is a list of entries.
fn encoded(cardinality: Cardinality) -> Cardinality {
    if cardinality == Cardinality::Map { Cardinality::Repeated } else { cardinality }
}
