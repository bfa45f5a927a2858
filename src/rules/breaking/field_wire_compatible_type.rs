use super::{ADD_A_FIELD, MISREAD, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Wire;
use crate::rules::{Categories, Rule};
use crate::schema::Scalar;
use crate::schema::history::{History, Kind, WireField};

pub static RULE: Rule = rule(
    "field-wire-compatible-type",
    Categories::since_v1(&[Wire]),
    check,
    "A field's type changed to one that is encoded differently.",
    "Old readers misread the value or drop it. Changes are safe within these groups: `int32`, `uint32`,
`int64`, `uint64` and `bool`; `sint32` and `sint64`; `fixed32` and `sfixed32`; `fixed64` and
`sfixed64`. A `string` may become `bytes`. An enum may move if it keeps its short name and its
values. Keep the field as it was. Add a new one under a new number, and deprecate the old one.

```diff
-string debug = 3;
+double debug = 3;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| !is_compatible(old, new));
    changed.map(|(old, new)| new.change_of_type(old).label(MISREAD).help(ADD_A_FIELD)).collect()
}

/// The scalars in each group are encoded alike.
const ALIKE: [&[Scalar]; 4] = [
    &[Scalar::Int32, Scalar::Uint32, Scalar::Int64, Scalar::Uint64, Scalar::Bool],
    &[Scalar::Sint32, Scalar::Sint64],
    &[Scalar::Fixed32, Scalar::Sfixed32],
    &[Scalar::Fixed64, Scalar::Sfixed64],
];

fn is_compatible(old: &WireField<'_>, new: &WireField<'_>) -> bool {
    match (old.kind, new.kind) {
        // Any string is valid bytes, but not the reverse.
        (Kind::Scalar(Scalar::String), Kind::Scalar(Scalar::Bytes)) => true,
        (Kind::Scalar(before), Kind::Scalar(after)) => {
            before == after || ALIKE.iter().any(|group| group.contains(&before) && group.contains(&after))
        }
        (before, after) => before == after && new.keeps_named_type_of(old),
    }
}
