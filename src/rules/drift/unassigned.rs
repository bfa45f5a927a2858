use crate::base::finding::{Finding, Severity};
use crate::drift::{Comparison, Direction, GoOption, Outcome};
use crate::edit::cure::{self, Wire};
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-unassigned",
    severity: Severity::Error,
    summary: "A conversion leaves out an option that has a live proto field.",
    text: r#"## Why

Go sets a field that a literal leaves out to zero, without a word. The option has a field, and still
does not cross the wire through this conversion.

## Example

```go
return &pb.Options{
	MaxSize: options.MaxSize,
	// StartupTime is forgotten
}
```

## Cure

Add the line that the finding gives, or run `protowarden fix`. Setting only a deprecated field is not
enough, as new readers look at its peer.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, program: &Program<'_>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for conversion in &comparison.conversions {
        let (way, label) = match conversion.direction {
            Direction::ToProto => ("to", "it is never sent"),
            Direction::ToGo => ("from", "it becomes zero here"),
        };
        let mut left_out: Vec<(&GoOption<'_>, Wire)> = Vec::new();
        for (option, outcome) in comparison.options.iter().zip(&conversion.outcomes) {
            if let (Outcome::Unassigned, Some(field)) =
                (outcome, option.field.filter(|field| !field.is_deprecated()))
            {
                left_out.extend(Wire::of(comparison, program, field).map(|wire| (option, wire)));
            }
        }
        for ((option, _), cure) in
            left_out.iter().zip(cure::carry(comparison, program, conversion, &left_out))
        {
            let message = format!("this conversion {way} the message leaves out option `{}`", option.go.name);
            let finding = Finding::new(comparison.subject(option), conversion.site.location.clone(), message)
                .label(label)
                .anchor(option.go.location.clone())
                .in_function(&conversion.site.function);
            findings.push(cure.attach(finding, "add", comparison));
        }
    }
    findings
}
