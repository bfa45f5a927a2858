use crate::base::finding::{Finding, Severity};
use crate::drift::Comparison;
use crate::golang::go_name;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-orphan-field",
    severity: Severity::Warning,
    summary: "A live proto field has no Go option.",
    text: r#"## Why

A peer can set the field and expect an effect, and there is no option for it to reach. Most often
the option was renamed or removed.

## Example

```proto
message Options {
  bool verbose = 2; // the struct has no Verbose
}
```

## Cure

Add the option, or tie the two with `rename`. If the field is no longer wanted, mark it
`[deprecated = true]` and later run `protowarden retire` on it. If it is meant to have no option,
name it under `ignore`.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>) -> Vec<Finding> {
    let (file, go) = (comparison.file, &comparison.go.name);
    let findings = comparison.orphans().map(|field| {
        Finding::new(
            &field.full_name,
            file.at(&field.name_span),
            format!("field `{}` has no option in `{go}`", field.name()),
        )
        .label("what a peer sends here is dropped")
        .help(format!(
            "add `{}` to `{go}`, tie the field to an option with `rename`, or deprecate it",
            go_name(field.name())
        ))
        .anchor(file.at(&field.statement))
    });
    findings.collect()
}
