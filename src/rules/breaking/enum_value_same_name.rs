use super::rule;
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::Category::{Csr, File, Package, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-value-same-name",
    Categories::of(&[File, Package, WireJson, Csr]),
    check,
    "An enum value was renamed.",
    "JSON carries enum values by name, and old readers reject the new one. Keep the old name first, and
add the new one after it with `option allow_alias = true;`.

```diff
-PAUSED = 2;
+SUSPENDED = 2;
```
",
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
                    .label("old clients use the old name in JSON")
                    .help("restore the name; a new one can be added as an alias")
            }));
        }
    }
    findings
}
