use super::drift::Comparison;
use crate::finding::{Finding, Fix, Rule, Severity};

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
};

pub fn check(comparison: &Comparison<'_>) -> Vec<Finding> {
    let mut numbers = comparison.message.fresh_numbers();
    let missing = comparison.options.iter().filter(|option| option.field.is_none());
    let findings = missing.map(|option| {
        let message = format!("option `{}` has no field in `{}`", option.go.name, comparison.message.name.last());
        let finding = Finding::new(&RULE, comparison.subject(option), option.go.location.clone(), message).label("becomes zero after a gRPC call");
        let field = comparison.new_field(option).filter(|_| !comparison.is_ignored(&option.go.name));
        let Some((field, number)) = field.and_then(|field| Some((field, numbers.next()?))) else {
            let ty = &option.go.written_type;
            return finding.help(format!("add a field that can hold `{ty}`, or name the option under `rename` or `ignore` in protowarden.toml"));
        };
        let mut help = format!("add `{}`, or run `protowarden drift --fix`", field.declaration(number));
        let (_, element) = comparison.field_shape(option).unwrap_or_default();
        for conversion in &comparison.conversions {
            help += &format!("\nthen at {}, add `{}`", conversion.location, conversion.line(option, &field.name, &element));
        }
        let (file, message) = (comparison.file.path().to_owned(), comparison.message.name.to_string());
        finding.help(help).with_fix(Some(Fix { file, message, add: Some(field), supersede: None }))
    });
    findings.collect()
}
