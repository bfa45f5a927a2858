use super::{BREAKS_CODE, DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-value-no-delete",
    Categories::of(&[File, Package, Csr]),
    check,
    "An enum value was deleted.",
    "Code that names its constant no longer compiles, whether or not its number is reserved. Keep it, and
deprecate it.

```diff
-PAUSED = 2;
+reserved 2;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (number, values, new) in history.deleted_values() {
        let Some(first) = values.first() else { continue };
        let (name, location) = (&new.declared.name, new.file.at(&new.declared.name_span));
        let message = format!("value {number} `{}` was deleted from `{}`", first.name, name.last());
        findings.push(
            Finding::new(&name.join(&first.name), location, message).label(BREAKS_CODE).help(DEPRECATE),
        );
    }
    findings
}
