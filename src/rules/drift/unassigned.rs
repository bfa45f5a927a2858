use crate::base::finding::{Finding, Severity};
use crate::drift::{Comparison, Direction, Outcome};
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

Add the line that the finding gives. Setting only a deprecated field is not enough, as new readers
look at its peer.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (conversion, option, outcome) in comparison.outcomes() {
        let live_field = option.field.filter(|field| !field.is_deprecated());
        let (Outcome::Unassigned, Some(field)) = (outcome, live_field) else { continue };
        let (way, label) = match conversion.direction {
            Direction::ToProto => ("to", "it is never sent"),
            Direction::ToGo => ("from", "it becomes zero here"),
        };
        let message = format!("this conversion {way} the message leaves out option `{}`", option.go.name);
        let finding = Finding::new(comparison.subject(option), conversion.site.location.clone(), message)
            .label(label)
            .help(format!("add `{}`", conversion.line(option, field.name(), field.ty.name.as_str())))
            .anchor(option.go.location.clone())
            .in_function(&conversion.site.function);
        findings.push(finding);
    }
    findings
}
