use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "enum-same-type",
    Categories::of(&[File, Package]),
    check,
    "An enum changed between open and closed.",
    "A field of an open enum keeps a number that it does not know, and one of a closed enum does not.
Enums are closed in proto2 and open in proto3; in editions, keep `features.enum_type` as it was.

```diff
+option features.enum_type = CLOSED;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.enums {
        let is_open = new.file.is_open(new.declared);
        if old.file.is_open(old.declared) != is_open {
            let finding = new.finding(if is_open { "is now open" } else { "is now closed" });
            findings.push(
                finding
                    .label("unknown numbers are read differently")
                    .help("restore the file's syntax, or `features.enum_type`"),
            );
        }
    }
    findings
}
