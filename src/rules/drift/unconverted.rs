use crate::base::finding::{Finding, Severity, Subject};
use crate::drift::{Basis, Comparison};
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-unconverted",
    severity: Severity::Warning,
    summary: "No conversion was found for a configured pair.",
    text: r#"## Why

Only names and types are compared then. A conversion that leaves a field out, or reads the wrong one,
would pass unseen.

## Example

```toml
[[drift]]
struct = "example.com/app/config.Options"
message = "app.v1.Options"
conversions = ["old/place"]
```

## Cure

Check that `go_package` names the package that the Go code imports, and that `conversions` and `exclude`
let the converting files in. If the conversion is by reflection or in another repository, turn this rule off.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, _: &Program<'_>) -> Vec<Finding> {
    let Basis::Configured(entry) = &comparison.basis else { return Vec::new() };
    if !comparison.conversions.is_empty() {
        return Vec::new();
    }
    let declaration = comparison.file.at(&comparison.message.name_span);
    let message =
        format!("no Go code converts between `{}` and `{}`", comparison.go.name, comparison.message.name);
    let finding = Finding::new(
        Subject::Named(comparison.go.to_string()),
        entry.clone().unwrap_or(declaration.clone()),
        message,
    )
    .label("only names and types were compared")
    .help("check the `go_package` of the schema, and `conversions` and `exclude` in protowarden.toml")
    .anchor(declaration);
    vec![finding]
}
