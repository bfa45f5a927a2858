use crate::base::finding::{Finding, Severity};
use crate::drift::{Comparison, Outcome};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-crossed",
    severity: Severity::Error,
    summary: "A conversion fills one option from another option's counterpart.",
    text: r#"## Why

Options of one type are easy to mix up, and the compiler cannot tell. One value is lost, and another
takes effect where it should not.

## Example

```go
return config.Options{
	CPUThreshold: message.GetGpuThreshold(),
	GPUThreshold: message.GetGpuThreshold(),
}
```

## Cure

Read the option's own counterpart. Values are followed through locals, so the wrong read may stand a
few lines above the finding. Falling back on another option after testing the right one is not reported.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for conversion in &comparison.conversions {
        for (option, outcome) in comparison.options.iter().zip(&conversion.outcomes) {
            let Outcome::Crossed { from, member, location } = outcome else { continue };
            let (name, other) = (&option.go.name, &comparison.options[*from].go.name);
            let help = match option.field {
                Some(field) => {
                    format!("write `{}`", conversion.line(option, field.name(), field.ty.name.as_str()))
                }
                None => format!("give `{name}` a field of its own, and read that"),
            };
            let finding = Finding::new(
                comparison.subject(option),
                location.clone(),
                format!("option `{name}` is filled from `{member}`"),
            );
            findings.push(
                finding
                    .label(format!("gets the value of `{other}`, and its own is lost"))
                    .help(help)
                    .anchor(option.go.location.clone()),
            );
        }
    }
    findings
}
