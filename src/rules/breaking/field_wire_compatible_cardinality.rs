use super::{ADD_A_FIELD, MISREAD, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Wire;
use crate::rules::{Categories, Rule};
use crate::schema::history::{Cardinality, History};

pub static RULE: Rule = rule(
    "field-wire-compatible-cardinality",
    Categories::of(&[Wire]),
    check,
    "A field changed between optional, required and repeated.",
    "A reader that expects one value keeps only the last of several, or cannot read them at all. Keep the
field as it was. Add a new one under a new number, and deprecate the old one.

```diff
-int32 port = 1;
+repeated int32 port = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed =
        history.fields.iter().filter(|(old, new)| encoded(old.cardinality) != encoded(new.cardinality));
    changed.map(|(old, new)| new.change_of_cardinality(old).label(MISREAD).help(ADD_A_FIELD)).collect()
}

/// On the wire a map is a list of entries.
fn encoded(cardinality: Cardinality) -> Cardinality {
    if cardinality == Cardinality::Map { Cardinality::Repeated } else { cardinality }
}
