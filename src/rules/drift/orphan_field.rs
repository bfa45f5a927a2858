use crate::base::finding::{Finding, Severity};
use crate::drift::Comparison;
use crate::golang::go_name;
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-orphan-field",
    severity: Severity::Warning,
    summary: "A live field of a message carries nothing of its Go struct.",
    text: r#"## Why

A client can set the field and expect an effect, and the struct has no place for it. Most often the
struct's field was removed.

## Example

```proto
message Options {
  bool verbose = 2; // the struct has no Verbose
}
```

## Cure

Add the struct field, or tie the two with `rename`. If the field is no longer wanted, mark it
`[deprecated = true]` and later run `protowarden retire` on it. If the struct is meant to lack it,
name it under `ignore`.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, _: &Program<'_>) -> Vec<Finding> {
    let (file, go) = (comparison.file, &comparison.go.name);
    let findings = comparison.orphans().map(|field| {
        Finding::new(
            &field.full_name,
            file.at(&field.name_span),
            format!("field `{}` is missing from struct `{go}`", field.name()),
        )
        .label("what the other side sends here is dropped")
        .help(format!(
            "add `{}` to `{go}`, tie it to a struct field with `rename`, or deprecate it",
            go_name(field.name())
        ))
        .anchor(file.at(&field.statement))
    });
    findings.collect()
}
