//! The rules that keep the names that JSON carries.

use super::rule;
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::Category::{Csr, File, Package, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, Role};
use crate::schema::{EnumValue, ProtoFile};

/// Edition 2026 has it.
const JSON_OF_VALUE: &str = "[pb.enumvalue.json]";

pub static RULES: &[Rule] = &[
    rule(
        "enum-value-same-json-name",
        Categories::of(&[File, Package, WireJson, Csr]),
        of_values_in_json,
        "The JSON name that an option gives an enum value changed.",
        r#"Old clients and servers write and expect the old name. Restore the option.

```diff
-PAUSED = 2 [(pb.enumvalue.json).string = "paused"];
+PAUSED = 2 [(pb.enumvalue.json).string = "suspended"];
```
"#,
    ),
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

fn of_values_in_json(history: &History<'_>) -> Vec<Finding> {
    let given_name = |file: &ProtoFile, value: &EnumValue| {
        Some(file.meaning(&value.options).at(&[JSON_OF_VALUE, "string"]).last()?.plain()?.to_owned())
    };
    let mut findings = Vec::new();
    for (old, new) in &history.enums {
        for (number, aliases) in &old.values {
            // Of several aliases, JSON has the first.
            let Some((was, is)) = aliases.first().zip(new.values.get(number).and_then(|it| it.first()))
            else {
                continue;
            };
            let given = (given_name(old.file, was), given_name(new.file, is));
            let (before, after) =
                (given.0.as_ref().unwrap_or(&was.name), given.1.as_ref().unwrap_or(&is.name));
            if given == (None, None) || before == after {
                continue;
            }
            let message = format!("value `{}` changed its JSON name from {before:?} to {after:?}", is.name);
            findings.push(
                Finding::new(&new.declared.name.join(&is.name), new.file.at(&is.name_span), message)
                    .label("old clients use the old name in JSON")
                    .help(format!("set `(pb.enumvalue.json).string = {before:?}`")),
            );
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
