use super::rule;
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::Category::{Csr, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-value-no-delete-unless-number-reserved",
    Categories::of(&[WireJson, Wire, Csr]),
    check,
    "An enum value was deleted, and its number is not reserved.",
    "A later value can take the number, and old readers will read it as the deleted one. Add `reserved
2;` to the enum.

```diff
-PAUSED = 2;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (number, values, new) in history.deleted_values() {
        let declared = new.declared;
        if declared.reserved.has_number(number) {
            continue;
        }
        let (names, name) = (names::quoted(values.iter().map(|value| &value.name)), declared.name.last());
        let message =
            format!("value {number} {names} was deleted from `{name}`, and its number is not reserved");
        findings.push(
            Finding::new(&declared.name.join(&values[0].name), new.file.at(&declared.name_span), message)
                .label("a later value could take the number")
                .help(format!("add `reserved {number};`")),
        );
    }
    findings
}
