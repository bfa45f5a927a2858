use crate::base::finding::{Finding, Severity};
use crate::drift::{Comparison, Fit};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-type-mismatch",
    severity: Severity::Error,
    summary: "A proto field's type cannot hold its Go option's type.",
    text: r#"## Why

A cast makes the conversion compile, and large or precise values then change on the way.
`docs/drift.md` has the table of types that fit.

## Example

```go
Threshold float64
```

```proto
float threshold = 1;
```

## Cure

Give the field a type that fits, or narrow the option. Once the field is released, most changes of
type break old peers: add a new field and deprecate the old one. `protowarden breaking` tells which.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>) -> Vec<Finding> {
    let misfits = comparison.options.iter().filter(|option| matches!(option.fit, Fit::No));
    let findings = misfits.filter_map(|option| {
        let (field, go_type) = (option.field?, &option.go.written_type);
        let message = format!(
            "`{}` cannot hold option `{}`, of type `{go_type}`",
            field.shaped(&field.ty.written),
            option.go.name
        );
        let help = match comparison.field_shape(option) {
            Some((shape, _)) => format!(
                "write `{shape} {} = {};` or, if it is released, add a new field of that type",
                field.name(),
                field.number
            ),
            None => {
                "change the type of one of the two, or name the option under `ignore` in protowarden.toml"
                    .to_owned()
            }
        };
        let finding = Finding::new(comparison.subject(option), comparison.file.at(&field.ty.span), message);
        Some(
            finding
                .label("values change or are lost on the way")
                .help(help)
                .anchor(comparison.file.at(&field.statement))
                .anchor(option.go.location.clone()),
        )
    });
    findings.collect()
}
