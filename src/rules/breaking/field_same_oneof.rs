use super::{ADD_A_FIELD, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-same-oneof",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "A field moved into, out of or between oneofs.",
    "Setting one member of a oneof clears the others, so a client and a server that disagree on the
members lose values. Keep the field as it was. Add a new one under a new number, and deprecate the
old one.

```diff
-string host = 1;
+oneof target { string host = 1; }
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let place =
        |oneof: Option<&str>| oneof.map_or("the message".to_owned(), |name| format!("oneof `{name}`"));
    let changed = history.fields.iter().filter(|(old, new)| old.oneof != new.oneof);
    changed
        .map(|(old, new)| {
            new.finding(
                &new.declared.name_span,
                &format!("moved from {} to {}", place(old.oneof), place(new.oneof)),
            )
            .label("client and server disagree on what it clears")
            .help(ADD_A_FIELD)
        })
        .collect()
}
