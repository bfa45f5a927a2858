//! The rules that keep the names that JSON carries.

use super::rule;
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::Category::{Csr, File, Package, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, Role};

pub static RULES: &[Rule] = &[
    rule(
        "enum-value-same-name",
        Categories::of(&[File, Package, WireJson, Csr]),
        of_values,
        "An enum value was renamed.",
        "JSON carries enum values by name, and old readers reject the new one. Keep the old name first, and
add the new one after it with `option allow_alias = true;`.

```diff
-PAUSED = 2;
+SUSPENDED = 2;
```
",
    ),
    rule(
        "field-same-json-name",
        Categories::of(&[File, Package, WireJson, Csr]),
        in_json,
        "A field's JSON name changed.",
        r#"Old clients and servers write and expect the old key. Set `json_name` to the old key.

```diff
-string host = 1;
+string host = 1 [json_name = "address"];
```
"#,
    ),
    rule(
        "field-same-name",
        Categories::of(&[File, Package, WireJson, Csr]),
        of_fields,
        "A field was renamed.",
        "JSON readers also accept a field's own name, and field masks and the text format use nothing else.
Keep the name, or add a new field and deprecate the old one.

```diff
-string host = 1;
+string address = 1;
```
",
    ),
];

fn of_values(history: &History<'_>) -> Vec<Finding> {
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

fn in_json(history: &History<'_>) -> Vec<Finding> {
    let changed = history
        .fields
        .iter()
        .filter(|(old, new)| old.role != Role::Extension && old.json_name() != new.json_name());
    changed
        .map(|(old, new)| {
            let (before, after) = (old.json_name(), new.json_name());
            let change = format!("changed its JSON name from `{before}` to `{after}`");
            new.finding(&new.declared.name_span, &change)
                .label("old clients use the old key")
                .help(format!("set `json_name = {before:?}`"))
        })
        .collect()
}

fn of_fields(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| old.name() != new.name());
    changed
        .map(|(old, new)| {
            new.finding(&new.declared.name_span, &format!("was called `{}`", old.name()))
                .label("old clients use the old name in JSON")
                .help("restore the name")
        })
        .collect()
}
