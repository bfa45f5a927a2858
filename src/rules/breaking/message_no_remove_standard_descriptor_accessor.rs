use super::{BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::Message;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "message-no-remove-standard-descriptor-accessor",
    Categories::of(&[File, Package, Csr]),
    check,
    "A message turned its `descriptor()` accessor off.",
    "Code that calls the accessor no longer compiles. Remove the option.

```diff
+option no_standard_descriptor_accessor = true;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let is_off = |message: Option<&Message>| {
        message.is_some_and(|it| it.options.is_true("no_standard_descriptor_accessor"))
    };
    let changed = history.messages.iter().filter(|(old, new)| !is_off(old.declared) && is_off(new.declared));
    changed
        .map(|(_, new)| {
            new.finding("now sets `no_standard_descriptor_accessor`")
                .label(BREAKS_CODE)
                .help("remove the option")
        })
        .collect()
}
