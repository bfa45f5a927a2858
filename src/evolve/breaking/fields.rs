//! Rules for a field or an extension that both revisions have under one number.

use super::defaults::DefaultValue;
use super::wire::{Cardinality, Role, WireField};
use super::{Level, rule};
use crate::finding::{Finding, Rule};

pub static WIRE_TYPE: Rule = rule(
    "field-wire-compatible-type",
    "A field's type changed to one that is encoded differently.",
    r#"## Why

Old peers misread the value or drop it. Changes are safe within these groups: `int32`, `uint32`,
`int64`, `uint64` and `bool`; `sint32` and `sint64`; `fixed32` and `sfixed32`; `fixed64` and
`sfixed64`. A `string` may become `bytes`. An enum may move if it keeps its short name and its
values.

## Example

```diff
-string debug = 3;
+double debug = 3;
```

## Cure

Keep the field as it was. Add a new one under a new number, and deprecate the old one.
"#,
);

pub static WIRE_JSON_TYPE: Rule = rule(
    "field-wire-json-compatible-type",
    "A field's type changed to one that is encoded differently in binary or in JSON.",
    r#"## Why

JSON writes 64-bit numbers as strings and bytes as base64, so only the sign of a type may change:
`int32` and `uint32`, `int64` and `uint64`, `fixed32` and `sfixed32`, `fixed64` and `sfixed64`. An
enum may move if it keeps its short name and its values.

## Example

```diff
-int32 count = 2;
+int64 count = 2;
```

## Cure

Keep the field as it was. Add a new one under a new number, and deprecate the old one.
"#,
);

pub static WIRE_CARDINALITY: Rule = rule(
    "field-wire-compatible-cardinality",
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

pub static WIRE_JSON_CARDINALITY: Rule = rule(
    "field-wire-json-compatible-cardinality",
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

pub static SAME_NAME: Rule = rule(
    "field-same-name",
    "A field was renamed.",
    r#"## Why

JSON readers also accept a field's own name, and field masks and the text format use nothing else.

## Example

```diff
-string host = 1;
+string address = 1;
```

## Cure

Keep the name, or add a new field and deprecate the old one.
"#,
);

pub static SAME_JSON_NAME: Rule = rule(
    "field-same-json-name",
    "A field's JSON name changed.",
    r#"## Why

Old peers write and expect the old key.

## Example

```diff
-string host = 1;
+string host = 1 [json_name = "address"];
```

## Cure

Set `json_name` to the old key.
"#,
);

pub static SAME_ONEOF: Rule = rule(
    "field-same-oneof",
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

pub static SAME_DEFAULT: Rule = rule(
    "field-same-default",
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

const ADD_A_FIELD: &str = "restore it, add a new field under a new number, and deprecate this one";

pub fn check(old: &WireField<'_>, new: &WireField<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let (name_span, type_span) = (&new.declared.name_span, &new.declared.ty.span);
    let mut report = |rule: &'static Rule, span, change: String, label: &str, help: &str| {
        findings.push(new.finding(rule, span, &change).label(label).help(help))
    };

    for (level, type_rule, cardinality_rule) in [
        (Level::Wire, &WIRE_TYPE, &WIRE_CARDINALITY),
        (Level::WireJson, &WIRE_JSON_TYPE, &WIRE_JSON_CARDINALITY),
    ] {
        if !is_type_compatible(old, new, level) {
            let change = format!("changed from {} to {}", type_text(old), type_text(new));
            report(type_rule, type_span, change, "old peers misread it", ADD_A_FIELD);
        }
        let encoded = |cardinality| {
            if cardinality == Cardinality::Map && level == Level::Wire {
                Cardinality::Repeated
            } else {
                cardinality
            }
        };
        if encoded(old.cardinality) != encoded(new.cardinality) {
            let change =
                format!("changed from {:?} to {:?}", old.cardinality, new.cardinality).to_lowercase();
            report(cardinality_rule, type_span, change, "old peers misread it", ADD_A_FIELD);
        }
    }
    if old.name() != new.name() {
        report(
            &SAME_NAME,
            name_span,
            format!("was called `{}`", old.name()),
            "old peers use the old name in JSON",
            "restore the name",
        );
    }
    if old.role != Role::Extension && old.json_name() != new.json_name() {
        let change = format!("changed its JSON name from `{}` to `{}`", old.json_name(), new.json_name());
        report(
            &SAME_JSON_NAME,
            name_span,
            change,
            "old peers use the old key",
            &format!("set `json_name = {:?}`", old.json_name()),
        );
    }
    if old.oneof != new.oneof {
        let place =
            |oneof: Option<&str>| oneof.map_or("the message".to_owned(), |name| format!("oneof `{name}`"));
        report(
            &SAME_ONEOF,
            name_span,
            format!("moved from {} to {}", place(old.oneof), place(new.oneof)),
            "peers disagree on what it clears",
            ADD_A_FIELD,
        );
    }
    if let (Some(before), Some(after)) = (DefaultValue::of(old), DefaultValue::of(new))
        && !before.means_the_same(&after)
    {
        report(
            &SAME_DEFAULT,
            name_span,
            format!("changed its default from {before} to {after}"),
            "peers read different values when it is unset",
            "restore the default",
        );
    }
    findings
}

fn is_type_compatible(old: &WireField<'_>, new: &WireField<'_>, level: Level) -> bool {
    if encoding(old.kind, level) != encoding(new.kind, level) {
        return level == Level::Wire && (old.kind, new.kind) == ("string", "bytes");
    }
    match (old.enumeration, new.enumeration) {
        _ if old.type_name == new.type_name => true,
        (Some(before), Some(after)) => {
            let mut values = before.values.iter();
            before.name.last() == after.name.last()
                && values.all(|value| {
                    after.values.iter().any(|kept| (&kept.name, kept.number) == (&value.name, value.number))
                })
        }
        _ => !matches!(new.kind, "message" | "group" | "enum"),
    }
}

/// One name for all the kinds that are encoded alike.
fn encoding(kind: &str, level: Level) -> &str {
    match (kind, level) {
        ("int32" | "uint32" | "int64" | "uint64" | "bool", Level::Wire) => "varint",
        ("sint32" | "sint64", Level::Wire) => "zigzag",
        ("uint32" | "uint64" | "sfixed32" | "sfixed64", _) => &kind[1..],
        _ => kind,
    }
}

fn type_text(field: &WireField<'_>) -> String {
    format!("{}`{}`", if field.kind == "group" { "the group " } else { "" }, field.type_name)
}
