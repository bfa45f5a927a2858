use super::rule;
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::Category::{Csr, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-value-no-delete-unless-name-reserved",
    Categories::of(&[WireJson, Csr]),
    check,
    "An enum value was deleted, and its name is not reserved.",
    r#"JSON carries enum values by name, so a later value of that name will be mistaken for the deleted
one. Add `reserved "PAUSED";` to the enum.

```diff
-PAUSED = 2;
+reserved 2;
```
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (number, values, new) in history.deleted_values() {
        let declared = new.declared;
        let free = values.iter().filter(|value| !declared.reserved.has_name(&value.name));
        let free: Vec<String> = free.map(|value| new.file.reserved_name(&value.name)).collect();
        if free.is_empty() {
            continue;
        }
        let (names, name) = (names::quoted(values.iter().map(|value| &value.name)), declared.name.last());
        let message =
            format!("value {number} {names} was deleted from `{name}`, and its name is not reserved");
        findings.push(
            Finding::new(&declared.name.join(&values[0].name), new.file.at(&declared.name_span), message)
                .label("a later value could take the name")
                .help(format!("add `reserved {};`", free.join(", "))),
        );
    }
    findings
}
