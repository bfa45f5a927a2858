use super::{ADD_A_FIELD, MISREAD, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::Scalar;
use crate::schema::history::{History, Kind, WireField};

pub static RULE: Rule = rule(
    "field-wire-json-compatible-type",
    Categories::since_v1(&[WireJson, Csr]),
    check,
    "A field's type changed to one that is encoded differently in binary or in JSON.",
    "JSON writes 64-bit numbers as strings and bytes as base64, so only the sign of a type may change:
`int32` and `uint32`, `int64` and `uint64`, `fixed32` and `sfixed32`, `fixed64` and `sfixed64`. An
enum may move if it keeps its short name and its values. Keep the field as it was. Add a new one
under a new number, and deprecate the old one.

```diff
-int32 count = 2;
+int64 count = 2;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| !is_compatible(old, new));
    changed.map(|(old, new)| new.change_of_type(old).label(MISREAD).help(ADD_A_FIELD)).collect()
}

/// The scalars in each group are encoded alike.
const ALIKE: [&[Scalar]; 4] = [
    &[Scalar::Int32, Scalar::Uint32],
    &[Scalar::Int64, Scalar::Uint64],
    &[Scalar::Fixed32, Scalar::Sfixed32],
    &[Scalar::Fixed64, Scalar::Sfixed64],
];

fn is_compatible(old: &WireField<'_>, new: &WireField<'_>) -> bool {
    match (old.kind, new.kind) {
        (Kind::Scalar(before), Kind::Scalar(after)) => {
            before == after || ALIKE.iter().any(|group| group.contains(&before) && group.contains(&after))
        }
        (before, after) => before == after && new.keeps_named_type_of(old),
    }
}
