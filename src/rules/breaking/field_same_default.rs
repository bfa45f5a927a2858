use super::{Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::{DefaultValue, History};

pub static RULE: Rule = rule(
    "field-same-default",
    &[Level::Wire, Level::WireJson],
    check,
    "A field's default value changed.",
    r#"## Why

A default is not sent. Old and new peers read different values from the same bytes.

## Example

```diff
-optional int32 retries = 1 [default = 3];
+optional int32 retries = 1 [default = 5];
```

## Cure

Keep the default, and have writers send the new value.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter_map(|(old, new)| {
        let (before, after) = (DefaultValue::of(old)?, DefaultValue::of(new)?);
        (!before.means_the_same(&after)).then(|| {
            new.finding(&new.declared.name_span, &format!("changed its default from {before} to {after}"))
                .label("peers read different values when it is unset")
                .help("restore the default")
        })
    });
    changed.collect()
}
