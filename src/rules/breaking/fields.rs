//! The rules that keep the shape of a field.

use super::{ADD_A_FIELD, BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{Cardinality, DefaultValue, History, WireField};

pub static RULES: &[Rule] = &[
    rule(
        "field-same-cardinality",
        Categories::of(&[File, Package]).in_v1beta1(&[File, Package, WireJson, Wire]),
        other_cardinality,
        "A field changed between optional, required, repeated and map, or gained or lost presence.",
        "The type of its generated field changes; in Go, `optional` turns a value into a pointer. Add a new
field under a new number, and deprecate the old one.

```diff
-int32 port = 1;
+optional int32 port = 1;
```
",
    ),
    rule(
        "field-same-default",
        Categories::since_v2(&[File, Package, WireJson, Wire, Csr]),
        other_default,
        "A field's default value changed.",
        "A default is not sent. Old and new readers get different values from the same bytes. Keep the
default, and have writers send the new value.

```diff
-optional int32 retries = 1 [default = 3];
+optional int32 retries = 1 [default = 5];
```
",
    ),
    rule(
        "field-same-oneof",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        other_oneof,
        "A field moved into, out of or between oneofs.",
        "Setting one member of a oneof clears the others, so a client and a server that disagree on the
members lose values. Keep the field as it was. Add a new one under a new number, and deprecate the
old one.

```diff
-string host = 1;
+oneof target { string host = 1; }
```
",
    ),
    rule(
        "field-same-type",
        Categories::of(&[File, Package, Csr]).in_v1beta1(&[File, Package, WireJson, Wire]),
        other_type,
        "A field's type changed.",
        "The type of its generated field changes, even where the encoding does not. Add a new field under a
new number, and deprecate the old one.

```diff
-int32 count = 1;
+int64 count = 1;
```
",
    ),
];

fn other_cardinality(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in history.fields.iter().filter(|(old, new)| !(old.is_in_map() && new.is_in_map())) {
        let (before, after) = (cardinality(old), cardinality(new));
        if before != after {
            let finding = new.finding(&new.declared.ty.span, &format!("changed from {before} to {after}"));
            findings.push(finding.label(BREAKS_CODE).help(ADD_A_FIELD));
        }
    }
    findings
}

fn cardinality(field: &WireField<'_>) -> &'static str {
    match field.cardinality {
        Cardinality::Optional if field.has_presence() => "singular with presence",
        Cardinality::Optional => "singular without presence",
        other => other.name(),
    }
}

fn other_default(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter_map(|(old, new)| {
        let (before, after) = (DefaultValue::of(old)?, DefaultValue::of(new)?);
        (!before.means_the_same(&after)).then(|| {
            new.finding(&new.declared.name_span, &format!("changed its default from {before} to {after}"))
                .label("old and new readers differ when it is unset")
                .help("restore the default")
        })
    });
    changed.collect()
}

fn other_oneof(history: &History<'_>) -> Vec<Finding> {
    let place =
        |oneof: Option<&str>| oneof.map_or("the message".to_owned(), |name| format!("oneof `{name}`"));
    let changed = history.fields.iter().filter(|(old, new)| {
        old.oneof != new.oneof && !history.in_renamed_oneofs.contains(&old.declared.full_name)
    });
    changed
        .map(|(old, new)| {
            let change = format!("moved from {} to {}", place(old.oneof), place(new.oneof));
            new.finding(&new.declared.name_span, &change)
                .label("client and server disagree on what it clears")
                .help(ADD_A_FIELD)
        })
        .collect()
}

fn other_type(history: &History<'_>) -> Vec<Finding> {
    let changed =
        history.fields.iter().filter(|(old, new)| old.kind != new.kind || old.type_name != new.type_name);
    changed.map(|(old, new)| new.change_of_type(old).label(BREAKS_CODE).help(ADD_A_FIELD)).collect()
}
