use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{DefaultValue, History};

pub static RULE: Rule = rule(
    "field-same-default",
    Categories::since_v2(&[File, Package, WireJson, Wire, Csr]),
    check,
    "A field's default value changed.",
    "A default is not sent. Old and new readers get different values from the same bytes. Keep the
default, and have writers send the new value.

```diff
-optional int32 retries = 1 [default = 3];
+optional int32 retries = 1 [default = 5];
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.fields.iter().filter_map(|(old, new)| {
        let (before, after) = (DefaultValue::of(old)?, DefaultValue::of(new)?);
        (!before.means_the_same(&after)).then(|| {
            new.finding(&new.declared.name_span, &format!("changed its default from {before} to {after}"))
                .label("old and new readers differ when it is unset")
                .help("restore the default")
        })
    });
    changed.collect()
}
