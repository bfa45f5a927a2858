use super::{ADD_A_FIELD, BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-same-type",
    Categories::of(&[File, Package, Csr]).in_v1beta1(&[File, Package, WireJson, Wire]),
    check,
    "A field's type changed.",
    "The type of its generated field changes, even where the encoding does not. Add a new field under a
new number, and deprecate the old one.

```diff
-int32 count = 1;
+int64 count = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed =
        history.fields.iter().filter(|(old, new)| old.kind != new.kind || old.type_name != new.type_name);
    changed.map(|(old, new)| new.change_of_type(old).label(BREAKS_CODE).help(ADD_A_FIELD)).collect()
}
