use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, WireField};

pub static RULE: Rule = rule(
    "field-same-java-utf8-validation",
    Categories::of(&[File, Package]),
    check,
    "Java began or stopped checking that a string field is UTF-8.",
    "Old and new Java programs then accept different messages. The syntax, `java_string_check_utf8` and
the `utf8_validation` features decide it. Restore the one that changed.

```diff
+option java_string_check_utf8 = true;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, new) in history.string_fields().filter(|(old, new)| is_checked(old) != is_checked(new)) {
        let change = if is_checked(new) {
            "is now checked for UTF-8 in Java"
        } else {
            "is no longer checked for UTF-8 in Java"
        };
        let finding =
            new.finding(&new.declared.name_span, change).label("old and new readers accept different text");
        findings.push(finding.help("restore the syntax, the option or the feature that changed"));
    }
    findings
}

fn is_checked(field: &WireField<'_>) -> bool {
    field.verifies_utf8()
        || field.file.options.is_true("java_string_check_utf8")
        || field.feature("features.(pb.java).utf8_validation") == Some("VERIFY")
}
