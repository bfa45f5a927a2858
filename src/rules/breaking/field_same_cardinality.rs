use super::{ADD_A_FIELD, BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{Cardinality, History, WireField};

pub static RULE: Rule = rule(
    "field-same-cardinality",
    Categories::of(&[File, Package]).in_v1beta1(&[File, Package, WireJson, Wire]),
    check,
    "A field changed between optional, required, repeated and map, or gained or lost presence.",
    "The type of its generated field changes; in Go, `optional` turns a value into a pointer. Add a new
field under a new number, and deprecate the old one.

```diff
-int32 port = 1;
+optional int32 port = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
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
