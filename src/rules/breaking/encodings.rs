//! The rules that let a field change as long as it is encoded alike.

use super::{ADD_A_FIELD, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::Scalar::{self, *};
use crate::schema::history::{Cardinality, History, Kind};

const MISREAD: &str = "old readers misread it";

pub static RULES: &[Rule] = &[
    rule(
        "field-wire-compatible-cardinality",
        Categories::of(&[Wire]),
        |history| other_cardinality(history, as_encoded),
        "A field changed between optional, required and repeated.",
        "A reader that expects one value keeps only the last of several, or cannot read them at all. Keep the
field as it was. Add a new one under a new number, and deprecate the old one.

```diff
-int32 port = 1;
+repeated int32 port = 1;
```
",
    ),
    rule(
        "field-wire-json-compatible-cardinality",
        Categories::of(&[WireJson, Csr]),
        |history| other_cardinality(history, |cardinality| cardinality),
        "A field changed between optional, required, repeated and map.",
        "In JSON a single value, a list and a map have different shapes, even where the binary encoding
agrees. Keep the field as it was. Add a new one under a new number, and deprecate the old one.

```diff
-repeated LabelsEntry labels = 1;
+map<string, string> labels = 1;
```
",
    ),
    rule(
        "field-wire-compatible-type",
        Categories::since_v1(&[Wire]),
        |history| other_type(history, is_alike_in_binary),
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
    ),
    rule(
        "field-wire-json-compatible-type",
        Categories::since_v1(&[WireJson, Csr]),
        |history| other_type(history, is_alike_in_json),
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
    ),
];

fn other_cardinality(history: &History<'_>, seen: fn(Cardinality) -> Cardinality) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| seen(old.cardinality) != seen(new.cardinality));
    changed.map(|(old, new)| new.change_of_cardinality(old).label(MISREAD).help(ADD_A_FIELD)).collect()
}

/// On the wire a map is a list of entries.
fn as_encoded(cardinality: Cardinality) -> Cardinality {
    if cardinality == Cardinality::Map { Cardinality::Repeated } else { cardinality }
}

fn other_type(history: &History<'_>, is_alike: fn(Scalar, Scalar) -> bool) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| match (old.kind, new.kind) {
        (Kind::Scalar(before), Kind::Scalar(after)) => before != after && !is_alike(before, after),
        (before, after) => {
            before != after
                || !(new.keeps_named_type_of(old) || history.is_renamed(&old.type_name, &new.type_name))
        }
    });
    changed.map(|(old, new)| new.change_of_type(old).label(MISREAD).help(ADD_A_FIELD)).collect()
}

fn is_alike_in_binary(old: Scalar, new: Scalar) -> bool {
    let groups: [&[Scalar]; 2] = [&[Int32, Uint32, Int64, Uint64, Bool], &[Sint32, Sint64]];
    // Any string is valid bytes, but not the reverse.
    (old, new) == (String, Bytes)
        || is_alike_in_json(old, new)
        || groups.iter().any(|group| group.contains(&old) && group.contains(&new))
}

fn is_alike_in_json(old: Scalar, new: Scalar) -> bool {
    let groups = [[Int32, Uint32], [Int64, Uint64], [Fixed32, Sfixed32], [Fixed64, Sfixed64]];
    groups.iter().any(|group| group.contains(&old) && group.contains(&new))
}
