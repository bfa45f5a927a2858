use super::{Level, rule};
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::Rule;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-value-same-name",
    &[Level::WireJson],
    check,
    "An enum value was renamed.",
    r#"## Why

JSON carries enum values by name, and old peers reject the new one.

## Example

```diff
-PAUSED = 2;
+SUSPENDED = 2;
```

## Cure

Keep the old name first, and add the new one after it with `option allow_alias = true;`.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.enums {
        for (number, before) in &old.values {
            let Some(after) = new.values.get(number) else { continue };
            if before.iter().all(|value| after.iter().any(|kept| kept.name == value.name)) {
                continue;
            }
            let (name, old_names) =
                (&new.declared.name, names::quoted(before.iter().map(|value| &value.name)));
            findings.extend(after.iter().map(|value| {
                let message = format!("value {number} of `{}` was called {old_names}", name.last());
                Finding::new(&name.join(&value.name), new.file.at(&value.name_span), message)
                    .label("old peers use the old name in JSON")
                    .help("restore the name; a new one can be added as an alias")
            }));
        }
    }
    findings
}
