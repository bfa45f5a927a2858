use super::spelling::Spelling;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "enum-value-prefix",
    Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
    check,
    "An enum value does not start with its enum's name.",
    "Values share the scope around their enum, so two enums of a package cannot both have a `PAID`.

```diff
 enum OrderState {
-  PAID = 1;
+  ORDER_STATE_PAID = 1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, declared) in scope.enums() {
        let prefix = Spelling::UpperSnake.spell(declared.name.last()) + "_";
        for value in declared.values.iter().filter(|value| !value.name.starts_with(&prefix)) {
            let message = format!("enum value `{}` does not start with `{prefix}`", value.name);
            let finding = Finding::new(&declared.name.join(&value.name), file.at(&value.name_span), message);
            let help = super::rename_to(&format!("{prefix}{}", Spelling::UpperSnake.spell(&value.name)));
            findings.push(finding.label("it can clash with another enum's value").help(help));
        }
    }
    findings
}
