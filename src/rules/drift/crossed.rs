use super::witnessed::witnessed;
use crate::base::finding::{Finding, Severity};
use crate::drift::{Comparison, Outcome};
use crate::edit::cure;
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-crossed",
    severity: Severity::Error,
    summary: "A conversion fills one field from another field's counterpart.",
    text: r#"## Why

Fields of one type are easy to mix up, and the compiler cannot tell. One value is lost, and another
takes effect where it should not.

## Example

```go
return config.Options{
	CPUThreshold: message.GetGpuThreshold(),
	GPUThreshold: message.GetGpuThreshold(),
}
```

## Cure

Read the field's own counterpart. `protowarden fix Options.CPUThreshold` does so where that is the one
evident cure. Values are followed through locals, so the wrong read may stand a few
lines above the finding. Falling back on another field after testing the right one is not reported.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, program: &Program<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (conversion, go_field, outcome) in comparison.outcomes() {
        let (Outcome::Crossed(crossing), Some(field)) = (outcome, go_field.field) else { continue };
        let (name, member) = (&go_field.go.name, &crossing.member);
        let message: String = if comparison.verdict(go_field, Some(conversion)).is_error() {
            format!("this change makes `{}` fill `{name}` from `{member}`", conversion.site.function)
        } else {
            format!("field `{name}` is filled from `{member}`")
        };
        let label = match crossing.from.and_then(|other| comparison.go_fields.get(other)) {
            Some(other) => format!("gets the value of `{}`, and its own is lost", other.go.name),
            None => format!("`{}` is passed over", field.name()),
        };
        let finding = Finding::new(comparison.subject(go_field), crossing.statement.clone(), message)
            .label(label)
            .anchor(go_field.go.location.clone())
            .in_function(&conversion.site.function);
        let Some(finding) = witnessed(finding, comparison, go_field, Some(conversion)) else { continue };
        if comparison.is_rebuilt() {
            findings.push(finding.help(format!("fill `{}` from `{name}`", field.name())));
            continue;
        }
        findings.push(
            cure::uncross(comparison, program, conversion, (go_field, field), crossing)
                .attach(finding, "write", comparison),
        );
    }
    findings
}
