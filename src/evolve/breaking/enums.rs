//! Rules for an enum that both revisions have.

use std::collections::BTreeMap;

use super::rule;
use super::wire::{allows_json, lost_reservations};
use crate::finding::{Finding, Rule};
use crate::names;
use crate::schema::{Enum, EnumValue, ProtoFile};

pub static NUMBER_RESERVED: Rule = rule(
    "enum-value-no-delete-unless-number-reserved",
    "An enum value was deleted, and its number is not reserved.",
    r#"## Why

A later value can take the number, and old peers will read it as the deleted one.

## Example

```diff
-PAUSED = 2;
```

## Cure

Add `reserved 2;` to the enum.
"#,
);

pub static NAME_RESERVED: Rule = rule(
    "enum-value-no-delete-unless-name-reserved",
    "An enum value was deleted, and its name is not reserved.",
    r#"## Why

JSON carries enum values by name, so a later value of that name will be mistaken for the deleted
one.

## Example

```diff
-PAUSED = 2;
+reserved 2;
```

## Cure

Add `reserved "PAUSED";` to the enum.
"#,
);

pub static RESERVED_KEPT: Rule = rule(
    "reserved-enum-no-delete",
    "An enum no longer reserves a number or a name.",
    r#"## Why

The reservation kept new values from being mistaken for a deleted one.

## Example

```diff
-reserved 2;
```

## Cure

Restore the reservation.
"#,
);

pub static SAME_NAME: Rule = rule(
    "enum-value-same-name",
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

pub static SAME_JSON_FORMAT: Rule = rule(
    "enum-same-json-format",
    "An enum no longer guarantees that it can be written as JSON.",
    r#"## Why

In proto2, or with `features.json_format = LEGACY_BEST_EFFORT`, two values may share a JSON name.

## Example

```diff
-syntax = "proto3";
+syntax = "proto2";
```

## Cure

Keep proto3, or `features.json_format = ALLOW`.
"#,
);

pub fn check((old_file, old): (&ProtoFile, &Enum), (file, new): (&ProtoFile, &Enum)) -> Vec<Finding> {
    let mut findings = Vec::new();
    let (name, location, now) = (new.name.last(), file.at(&new.name_span), by_number(new));
    for (number, before) in by_number(old) {
        let old_names = names::quoted(before.iter().map(|value| &value.name));
        let Some(after) = now.get(&number) else {
            let mut report = |rule: &'static Rule, what: &str, reservation: String| {
                let message = format!(
                    "value {number} {old_names} was deleted from `{name}`, and its {what} is not reserved"
                );
                let finding = Finding::new(rule, new.name.join(&before[0].name), location.clone(), message);
                findings.push(
                    finding
                        .label(format!("a later value could take the {what}"))
                        .help(format!("add `reserved {reservation};`")),
                );
            };
            if !new.reserved.has_number(number) {
                report(&NUMBER_RESERVED, "number", number.to_string());
            }
            let free: Vec<String> = before
                .iter()
                .filter(|value| !new.reserved.has_name(&value.name))
                .map(|value| file.reserved_name(&value.name))
                .collect();
            if !free.is_empty() {
                report(&NAME_RESERVED, "name", free.join(", "));
            }
            continue;
        };
        if before.iter().any(|value| after.iter().all(|kept| kept.name != value.name)) {
            findings.extend(after.iter().map(|value| {
                Finding::new(
                    &SAME_NAME,
                    new.name.join(&value.name),
                    file.at(&value.name_span),
                    format!("value {number} of `{name}` was called {old_names}"),
                )
                .label("old peers use the old name in JSON")
                .help("restore the name; a new one can be added as an alias")
            }));
        }
    }

    let about_enum = |rule: &'static Rule, change: String| {
        Finding::new(rule, &new.name, location.clone(), format!("`{name}` {change}"))
    };
    for lost in lost_reservations(&old.reserved, &new.reserved) {
        findings.push(
            about_enum(&RESERVED_KEPT, format!("no longer reserves {lost}"))
                .label("a later value could take it")
                .help("restore the reservation"),
        );
    }
    if allows_json(old_file, &old.name, Some(&old.options))
        && !allows_json(file, &new.name, Some(&new.options))
    {
        let finding = about_enum(&SAME_JSON_FORMAT, "now supports JSON only as a best effort".to_owned());
        findings.push(
            finding.label("JSON names may clash").help("keep proto3, or `features.json_format = ALLOW`"),
        );
    }
    findings
}

/// With aliases, one number has several values.
fn by_number(declared: &Enum) -> BTreeMap<i32, Vec<&EnumValue>> {
    let mut values: BTreeMap<i32, Vec<&EnumValue>> = BTreeMap::new();
    declared.values.iter().for_each(|value| values.entry(value.number).or_default().push(value));
    values
}
