use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-no-delete-unless-name-reserved",
    Categories::of(&[WireJson, Csr]),
    check,
    "A field was deleted, and its name is not reserved.",
    r#"A later field can take the name, and old JSON will be read into it. Add `reserved "debug";`.
`protowarden retire` reserves both the number and the name.

```diff
-string debug = 3;
+reserved 3;
```
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let unreserved = history
        .deleted_fields()
        .filter(|(field, new)| !new.reserved().is_some_and(|reserved| reserved.has_name(field.name())));
    unreserved
        .map(|(field, new)| {
            let (number, name, owner) = (field.number, field.name(), new.name.last());
            let message =
                format!("field {number} `{name}` was deleted from `{owner}`, and its name is not reserved");
            Finding::new(&field.declared.full_name, new.location(), message)
                .label("a later field could take the name")
                .help(format!("add `reserved {};`", new.file.reserved_name(name)))
        })
        .collect()
}
