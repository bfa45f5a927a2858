use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-same-name",
    Categories::of(&[File, Package, WireJson, Csr]),
    check,
    "A field was renamed.",
    "JSON readers also accept a field's own name, and field masks and the text format use nothing else.
Keep the name, or add a new field and deprecate the old one.

```diff
-string host = 1;
+string address = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter(|(old, new)| old.name() != new.name());
    changed
        .map(|(old, new)| {
            new.finding(&new.declared.name_span, &format!("was called `{}`", old.name()))
                .label("old clients use the old name in JSON")
                .help("restore the name")
        })
        .collect()
}
