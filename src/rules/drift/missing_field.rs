use crate::base::finding::{Finding, Severity};
use crate::base::fix::{FieldFix, Fix, NewField};
use crate::drift::{Comparison, GoOption};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-missing-field",
    severity: Severity::Error,
    summary: "A Go option has no field in its message.",
    text: r#"## Why

The option cannot cross the wire. The other side gets zero, and nothing fails.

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

`protowarden drift --fix` adds the field. Then run `protowarden generate`, and give each conversion
the line that the finding shows. If the field is there under another name, use `rename`. If the
option is meant to stay local, use `ignore`.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>) -> Vec<Finding> {
    comparison.new_fields().into_iter().map(|(option, field)| finding(comparison, option, field)).collect()
}

fn finding(comparison: &Comparison<'_>, option: &GoOption<'_>, field: Option<NewField>) -> Finding {
    let message = format!("option `{}` has no field in `{}`", option.go.name, comparison.message.name.last());
    let finding = Finding::new(comparison.subject(option), option.go.location.clone(), message)
        .label("becomes zero after a gRPC call");
    let Some(mut field) = field else {
        return finding.help(format!(
            "add a field that can hold `{}`, or name the option under `rename` or `ignore` in protowarden.toml",
            option.go.written_type()
        ));
    };
    field.advice = ", or run `protowarden drift --fix`".to_owned();
    let (_, element) = comparison.field_shape(option).unwrap_or_default();
    for conversion in &comparison.conversions {
        let line = conversion.line(option, &field.name, &element);
        field.advice += &format!("\nthen at {}, add `{line}`", conversion.site.location);
    }
    let (file, message) = (comparison.file.path().to_owned(), comparison.message.name.to_string());
    finding.with_fix(Fix::Field(FieldFix { file, message, add: Some(field), supersede: None }))
}
