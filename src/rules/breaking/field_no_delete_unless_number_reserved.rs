use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-no-delete-unless-number-reserved",
    Categories::of(&[WireJson, Wire, Csr]),
    check,
    "A field was deleted, and its number is not reserved.",
    "A later field can take the number, and old readers will read it as the deleted one. Add `reserved
3;`. `protowarden retire` removes a deprecated field and reserves it in one step.

```diff
-string debug = 3;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let unreserved = history
        .deleted_fields()
        .filter(|(field, new)| !new.reserved().is_some_and(|reserved| reserved.has_number(field.number)));
    unreserved
        .map(|(field, new)| {
            let (number, name, owner) = (field.number, field.name(), new.name.last());
            let message =
                format!("field {number} `{name}` was deleted from `{owner}`, and its number is not reserved");
            Finding::new(&field.declared.full_name, new.location(), message)
                .label("a later field could take the number")
                .help(format!("add `reserved {number};`"))
        })
        .collect()
}
