use super::witnessed::witnessed;
use crate::base::finding::{Finding, Severity};
use crate::drift::Comparison;
use crate::edit::cure;
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-missing-field",
    severity: Severity::Error,
    summary: "A struct field has no field in its message.",
    text: r#"## Why

The value cannot cross the wire. The other side gets zero, and nothing fails.

## Example

```go
type Options struct {
	MaxSize     int32
	StartupTime time.Duration
}
```

```proto
message Options {
  int32 max_size = 1;
}
```

## Cure

`protowarden fix Options.StartupTime` adds the field, regenerates, and gives each conversion the line that the
finding shows. If one conversion needs a person, it does none of that. For a configured pair, `protowarden fix`
alone does it too, and `protowarden drift --fix` only adds the field. If the field is there under another name,
use `rename`. If the value is meant to stay local, use `ignore`.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, program: &Program<'_>) -> Vec<Finding> {
    let missing = comparison.missing().filter_map(|go_field| {
        let message = format!(
            "field `{}` is missing from message `{}`",
            go_field.go.name,
            comparison.message.name.last()
        );
        let finding = Finding::new(comparison.subject(go_field), go_field.go.location.clone(), message)
            .label("becomes zero after a gRPC call");
        Some((go_field, witnessed(finding, comparison, go_field, None)?))
    });
    cure::add_fields(comparison, program, missing.collect())
}
