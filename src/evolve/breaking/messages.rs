//! Rules for a message that both revisions have.

use super::rule;
use super::wire::{WireMessage, lost_reservations};
use crate::finding::{Finding, Rule};
use crate::schema::Label;

pub static NUMBER_RESERVED: Rule = rule(
    "field-no-delete-unless-number-reserved",
    "A field was deleted, and its number is not reserved.",
    r#"## Why

A later field can take the number, and old peers will read it as the deleted one.

## Example

```diff
-string debug = 3;
```

## Cure

Add `reserved 3;`. `protowarden retire` removes a deprecated field and reserves it in one step.
"#,
);

pub static NAME_RESERVED: Rule = rule(
    "field-no-delete-unless-name-reserved",
    "A field was deleted, and its name is not reserved.",
    r#"## Why

A later field can take the name, and old JSON will be read into it.

## Example

```diff
-string debug = 3;
+reserved 3;
```

## Cure

Add `reserved "debug";`. `protowarden retire` reserves both the number and the name.
"#,
);

pub static RESERVED_KEPT: Rule = rule(
    "reserved-message-no-delete",
    "A message no longer reserves a number or a name.",
    r#"## Why

The reservation kept new fields from being mistaken for a deleted one.

## Example

```diff
-reserved 3;
```

## Cure

Restore the reservation.
"#,
);

pub static SAME_REQUIRED: Rule = rule(
    "message-same-required-fields",
    "A message gained or lost a required field.",
    r#"## Why

A reader rejects a whole message that lacks one of the fields that it requires.

## Example

```diff
-optional string id = 1;
+required string id = 1;
```

## Cure

Keep the set of required fields as it was, and check for presence in code.
"#,
);

pub static SAME_JSON_FORMAT: Rule = rule(
    "message-same-json-format",
    "A message no longer guarantees that it can be written as JSON.",
    r#"## Why

In proto2, or with `features.json_format = LEGACY_BEST_EFFORT`, two fields may share a JSON name.

## Example

```diff
-syntax = "proto3";
+syntax = "proto2";
```

## Cure

Keep proto3, or `features.json_format = ALLOW`.
"#,
);

pub fn check(old: &WireMessage<'_>, new: &WireMessage<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let (name, reserved) = (new.name.last(), new.reserved());
    for field in old.fields.iter().filter(|field| new.field(field.number).is_none()) {
        let mut report = |rule: &'static Rule, what: &str, reservation: String| {
            let message = format!(
                "field {} `{}` was deleted from `{name}`, and its {what} is not reserved",
                field.number,
                field.name()
            );
            let finding = Finding::new(rule, &field.declared.full_name, new.location(), message);
            findings.push(
                finding
                    .label(format!("a later field could take the {what}"))
                    .help(format!("add `reserved {reservation};`")),
            );
        };
        if !reserved.is_some_and(|reserved| reserved.has_number(field.number)) {
            report(&NUMBER_RESERVED, "number", field.number.to_string());
        }
        if !reserved.is_some_and(|reserved| reserved.has_name(field.name())) {
            report(&NAME_RESERVED, "name", new.file.reserved_name(field.name()));
        }
    }

    let about_message = |rule: &'static Rule, change: String| {
        Finding::new(rule, &new.name, new.location(), format!("`{name}` {change}"))
    };
    for lost in old.reserved().zip(reserved).map(|(old, new)| lost_reservations(old, new)).unwrap_or_default()
    {
        findings.push(
            about_message(&RESERVED_KEPT, format!("no longer reserves {lost}"))
                .label("a later field could take it")
                .help("restore the reservation"),
        );
    }
    if old.allows_json() && !new.allows_json() {
        let finding = about_message(&SAME_JSON_FORMAT, "now supports JSON only as a best effort".to_owned());
        findings.push(
            finding.label("JSON names may clash").help("keep proto3, or `features.json_format = ALLOW`"),
        );
    }

    let requires = |message: &WireMessage<'_>, number: i32| {
        message.field(number).is_some_and(|field| field.declared.label == Label::Required)
    };
    for field in old.fields.iter().filter(|field| requires(old, field.number) && !requires(new, field.number))
    {
        let finding = about_message(
            &SAME_REQUIRED,
            format!("no longer requires field {} `{}`", field.number, field.name()),
        );
        findings
            .push(finding.label("old peers reject a message without it").help("restore the required field"));
    }
    for field in new.fields.iter().filter(|field| requires(new, field.number) && !requires(old, field.number))
    {
        let finding = field.finding(&SAME_REQUIRED, &field.declared.name_span, "is newly required");
        findings.push(finding.label("messages from old peers are rejected").help("make it optional"));
    }
    findings
}
