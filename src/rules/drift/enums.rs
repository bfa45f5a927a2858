use crate::base::finding::{Finding, Severity};
use crate::drift::{Comparison, EnumFault, EnumLoss};
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-enum",
    severity: Severity::Warning,
    summary: "A conversion has no case for a value of an enum, or the value does not come back as itself.",
    text: r#"## Why

Go does not check that a `switch` or a table covers every constant. A value that was added later falls
through to the default, and the other side acts on another value than was meant. A cast does the same to
constants whose numbers are not those of the schema.

## Example

```go
switch level {
case Low:
	return pb.Level_LEVEL_LOW
case High:
	return pb.Level_LEVEL_HIGH
	// Urgent is forgotten
}
return pb.Level_LEVEL_UNSPECIFIED
```

## Cure

Add the case, or correct it. A zero value needs none, nor does a deprecated one or the counterpart of
the default. If a value is meant to stay local, name it under `ignore`.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, _: &Program<'_>) -> Vec<Finding> {
    comparison.enum_faults.iter().map(finding).collect()
}

fn finding(EnumFault { value, declaration, location, function, loss }: &EnumFault) -> Finding {
    let name = value.name();
    let about =
        |message: String| Finding::new(value.clone(), location.clone(), message).in_function(function);
    let mut finding = match loss {
        EnumLoss::NoCase { becomes } => about(format!("this conversion has no case for `{name}`"))
            .label(
                becomes
                    .as_ref()
                    .map_or("it is not converted".to_owned(), |other| format!("it becomes `{other}`")),
            )
            .help(format!("add a case for `{name}`")),
        EnumLoss::Changed { becomes, sent_at } => about(format!("`{name}` comes back as `{becomes}`"))
            .label("the value changes on the way")
            .help(format!("make this case and the one at {sent_at} agree"))
            .related(sent_at.clone(), format!("`{name}` is sent as this")),
        EnumLoss::Miscast { namesake, becomes } => about(format!("a cast makes `{becomes}` of `{name}`"))
            .label(format!("`{name}` and `{namesake}` have different numbers"))
            .help("convert it with a `switch`, or give the Go constant the number of the schema"),
    };
    finding.anchors.extend(declaration.clone());
    finding
}
