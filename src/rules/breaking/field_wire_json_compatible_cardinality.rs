use super::{ADD_A_FIELD, MISREAD, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-wire-json-compatible-cardinality",
    Categories::of(&[WireJson, Csr]),
    check,
    "A field changed between optional, required, repeated and map.",
    "In JSON a single value, a list and a map have different shapes, even where the binary encoding
agrees. Keep the field as it was. Add a new one under a new number, and deprecate the old one.

```diff
-repeated LabelsEntry labels = 1;
+map<string, string> labels = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| old.cardinality != new.cardinality);
    changed.map(|(old, new)| new.change_of_cardinality(old).label(MISREAD).help(ADD_A_FIELD)).collect()
}
