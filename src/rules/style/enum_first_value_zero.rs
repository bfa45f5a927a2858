use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, Other};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "enum-first-value-zero",
    Categories::of(&[Basic]).in_v1beta1(&[Other]),
    check,
    "An enum's first value is not zero.",
    "The first value is the default, and proto3 wants it to be zero. Put a zero value first.

```diff
 enum State {
+  STATE_UNSPECIFIED = 0;
   STATE_PAID = 1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, declared) in scope.enums() {
        let Some(first) = declared.values.first().filter(|first| first.number != 0) else { continue };
        let message = format!("the first value of `{}` is {}", declared.name.last(), first.number);
        let finding = Finding::new(&declared.name.join(&first.name), file.at(&first.number_span), message);
        findings.push(finding.label("this is the default").help("put a value numbered 0 first"));
    }
    findings
}
