//! The rules about the values of an enum.

use super::spelling::Spelling;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, Other, Sensible, Standard, StyleStandard};
use crate::rules::{Categories, Rule};

pub static RULES: &[Rule] = &[
    rule(
        "enum-first-value-zero",
        Categories::of(&[Basic]).in_v1beta1(&[Other]),
        first_not_zero,
        "An enum's first value is not zero.",
        "The first value is the default, and proto3 wants it to be zero. Put a zero value first.

```diff
 enum State {
+  STATE_UNSPECIFIED = 0;
   STATE_PAID = 1;
```
",
    ),
    rule(
        "enum-no-allow-alias",
        Categories::of(&[Basic]).in_v1beta1(&[Sensible]),
        aliases,
        "An enum allows aliases.",
        "JSON carries an enum value by name, and two names for one number make that ambiguous. Keep one name
for each number.

```diff
-option allow_alias = true;
```
",
    ),
    rule(
        "enum-value-prefix",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        lacking_prefix,
        "An enum value does not start with its enum's name.",
        "Values share the scope around their enum, so two enums of a package cannot both have a `PAID`.

```diff
 enum OrderState {
-  PAID = 1;
+  ORDER_STATE_PAID = 1;
```
",
    ),
    rule(
        "enum-zero-value-suffix",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        lacking_suffix,
        "An enum's zero value does not end in `_UNSPECIFIED`.",
        "A field that was never set reads as zero, so zero should have no meaning of its own.
`enum_zero_value_suffix` in `buf.yaml` sets another ending.

```diff
-STATE_PAID = 0;
+STATE_UNSPECIFIED = 0;
+STATE_PAID = 1;
```
",
    ),
];

fn first_not_zero(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, declared) in scope.enums() {
        let Some(first) = declared.values.first().filter(|first| first.number != 0) else { continue };
        let message = format!("the first value of `{}` is {}", declared.name.last(), first.number);
        let finding = Finding::new(&declared.name.join(&first.name), file.at(&first.number_span), message);
        findings.push(finding.label("this is the default").help("put a value numbered 0 first"));
    }
    findings
}

fn aliases(scope: &Scope<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, declared) in scope.enums().filter(|(_, declared)| declared.options.is_true("allow_alias")) {
        let Some(setting) = declared.options.get("allow_alias") else { continue };
        let message = format!("enum `{}` allows aliases", declared.name.last());
        let finding = Finding::new(&declared.name, file.at(&setting.statement), message);
        let help = "keep one name for each number, and remove the option";
        findings.push(finding.label("a number can have two names in JSON").help(help));
    }
    findings
}

fn lacking_prefix(scope: &Scope<'_>) -> Vec<Finding> {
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

fn lacking_suffix(scope: &Scope<'_>) -> Vec<Finding> {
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
