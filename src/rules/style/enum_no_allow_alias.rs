use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, Sensible};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "enum-no-allow-alias",
    Categories::of(&[Basic]).in_v1beta1(&[Sensible]),
    check,
    "An enum allows aliases.",
    "JSON carries an enum value by name, and two names for one number make that ambiguous. Keep one name
for each number.

```diff
-option allow_alias = true;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, declared) in scope.enums().filter(|(_, declared)| declared.options.is_true("allow_alias")) {
        let Some(setting) = declared.options.get("allow_alias") else { continue };
        let message = format!("enum `{}` allows aliases", declared.name.last());
        let finding = Finding::new(&declared.name, file.at(&setting.statement), message);
        findings.push(
            finding
                .label("a number can have two names in JSON")
                .help("keep one name for each number, and remove the option"),
        );
    }
    findings
}
