//! The rules about what a field may not be.

use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, Sensible};
use crate::rules::{Categories, Rule};
use crate::schema::Element;

pub static RULES: &[Rule] = &[
    rule(
        "field-no-descriptor",
        Categories::of(&[]).in_v1beta1(&[Sensible]),
        called_descriptor,
        "A field is called `descriptor`.",
        "Generated code in some languages has a method of that name. Capitals and outer underscores make no
difference.

```diff
-string descriptor = 1;
+string description = 1;
```
",
    ),
    rule(
        "field-not-required",
        Categories::since_v2(&[Basic]),
        required,
        "A field is required.",
        "A required field can never be retired, as old readers reject a message without it. Make it optional,
and check for it in code.

```diff
-required string id = 1;
+optional string id = 1;
```
",
    ),
];

fn called_descriptor(scope: &Scope<'_>) -> Vec<Finding> {
    let fields = scope.declarations(&[Element::Field, Element::Extension]);
    let clashing = fields.filter(|field| field.name.trim_matches('_').eq_ignore_ascii_case("descriptor"));
    clashing
        .map(|field| {
            let message = format!("{field} has the name of a generated method");
            Finding::new(field.subject(), field.at_name(), message)
                .label("it clashes in some languages")
                .help("choose another name")
        })
        .collect()
}

fn required(scope: &Scope<'_>) -> Vec<Finding> {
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
