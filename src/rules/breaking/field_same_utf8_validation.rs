use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "field-same-utf8-validation",
    Categories::of(&[File, Package]),
    check,
    "A string field began or stopped being checked for UTF-8.",
    "Old and new programs then accept different messages. proto3 checks and proto2 does not; in editions,
keep `features.utf8_validation` as it was.

```diff
+option features.utf8_validation = NONE;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, new) in history.string_fields().filter(|(old, new)| old.verifies_utf8() != new.verifies_utf8()) {
        let change =
            if new.verifies_utf8() { "is now checked for UTF-8" } else { "is no longer checked for UTF-8" };
        let finding =
            new.finding(&new.declared.name_span, change).label("old and new readers accept different text");
        findings.push(finding.help("restore the file's syntax, or `features.utf8_validation`"));
    }
    findings
}
