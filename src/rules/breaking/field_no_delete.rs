use super::{BREAKS_CODE, DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-no-delete",
    Categories::of(&[File, Package, Csr]),
    check,
    "A field was deleted.",
    "Code that sets or reads it no longer compiles, whether or not its number is reserved. Keep it, and
deprecate it.

```diff
-string debug = 3;
+reserved 3;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (field, new) in history.deleted_fields() {
        let message =
            format!("field {} `{}` was deleted from `{}`", field.number, field.name(), new.name.last());
        findings.push(
            Finding::new(&field.declared.full_name, new.location(), message)
                .label(BREAKS_CODE)
                .help(DEPRECATE),
        );
    }
    findings
}
