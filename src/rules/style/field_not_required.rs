use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::Basic;
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "field-not-required",
    Categories::since_v2(&[Basic]),
    check,
    "A field is required.",
    "A required field can never be retired, as old readers reject a message without it. Make it optional,
and check for it in code.

```diff
-required string id = 1;
+optional string id = 1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in scope.files() {
        for (_, field) in file.fields().filter(|(_, field)| field.is_required()) {
            let message = format!("field `{}` is required", field.name());
            let finding = Finding::new(&field.full_name, file.at(&field.name_span), message);
            findings.push(
                finding.label("it can never be retired").help("make it optional, and check for it in code"),
            );
        }
    }
    findings
}
