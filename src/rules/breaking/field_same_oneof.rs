use super::{ADD_A_FIELD, Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-same-oneof",
    &[Level::Wire, Level::WireJson],
    check,
    "A field moved into, out of or between oneofs.",
    r#"## Why

Setting one member of a oneof clears the others, so peers that disagree on the members lose values.

## Example

```diff
-string host = 1;
+oneof target { string host = 1; }
```

## Cure

Keep the field as it was. Add a new one under a new number, and deprecate the old one.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let place =
        |oneof: Option<&str>| oneof.map_or("the message".to_owned(), |name| format!("oneof `{name}`"));
    let changed = history.fields.iter().filter(|(old, new)| old.oneof != new.oneof);
    changed
        .map(|(old, new)| {
            new.finding(
                &new.declared.name_span,
                &format!("moved from {} to {}", place(old.oneof), place(new.oneof)),
            )
            .label("peers disagree on what it clears")
            .help(ADD_A_FIELD)
        })
        .collect()
}
