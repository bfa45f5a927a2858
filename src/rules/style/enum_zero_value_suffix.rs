use super::spelling::Spelling;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "enum-zero-value-suffix",
    Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
    check,
    "An enum's zero value does not end in `_UNSPECIFIED`.",
    "A field that was never set reads as zero, so zero should have no meaning of its own.
`enum_zero_value_suffix` in `buf.yaml` sets another ending.

```diff
-STATE_PAID = 0;
+STATE_UNSPECIFIED = 0;
+STATE_PAID = 1;
```
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let suffix: &str = &scope.options.enum_zero_value_suffix;
    let mut findings = Vec::new();
    for (file, declared) in scope.enums() {
        for value in declared.values.iter().filter(|value| value.number == 0 && !value.name.ends_with(suffix))
        {
            let message = format!("the zero value `{}` does not end in `{suffix}`", value.name);
            let finding = Finding::new(&declared.name.join(&value.name), file.at(&value.name_span), message);
            let help = super::rename_to(&(Spelling::UpperSnake.spell(declared.name.last()) + suffix));
            findings.push(finding.label("a field that is not set reads as this").help(help));
        }
    }
    findings
}
