use super::witnessed::witnessed;
use crate::base::finding::{Finding, Severity};
use crate::base::fix::{FieldFix, Fix, NewField};
use crate::drift::{Comparison, GoOption};
use crate::edit::cure::{self, Planner, Wire};
use crate::golang::typed::Program;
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

`protowarden fix` adds the field, regenerates, and gives each conversion the line that the finding
shows. If one conversion needs a person, it does none of that. `protowarden drift --fix` only adds the field. If the field is there under another name, use
`rename`. If the option is meant to stay local, use `ignore`.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, program: &Program<'_>) -> Vec<Finding> {
    let missing: Vec<&GoOption<'_>> = comparison.missing().collect();
    if missing.is_empty() {
        return Vec::new();
    }
    let mut planner = Planner::new(comparison, program);
    let (mut findings, mut wires): (Vec<Finding>, Vec<(&GoOption<'_>, Wire)>) = (Vec::new(), Vec::new());
    let mut additions: Vec<(Finding, NewField)> = Vec::new();
    for option in missing {
        let message =
            format!("option `{}` has no field in `{}`", option.go.name, comparison.message.name.last());
        let finding = Finding::new(comparison.subject(option), option.go.location.clone(), message)
            .label("becomes zero after a gRPC call");
        let Some(finding) = witnessed(finding, comparison, option, None) else { continue };
        if !comparison.is_schema_ours {
            findings.push(finding.help(
                "the schema is another module's: send the option in another way, or ask for a field there",
            ));
            continue;
        }
        if let Some(field) = planner.renamed_field(option) {
            findings.push(finding.help(format!(
                "its field, number {}, is now called `{}`: undo that and run `protowarden rename`, which edits the Go too",
                field.number,
                field.name()
            )));
            continue;
        }
        match planner.new_field(option) {
            Some((field, wire)) => {
                additions.push((finding, field));
                wires.push((option, wire));
            }
            None => findings.push(finding.help(format!(
                "add a field that can hold `{}`, or name the option under `rename` or `ignore` in protowarden.toml",
                option.go.written_type()
            ))),
        }
    }
    for conversion in comparison.conversions.iter().filter(|conversion| conversion.is_whole) {
        for ((finding, field), cure) in
            additions.iter_mut().zip(cure::carry(comparison, program, conversion, &wires))
        {
            field.advice += &format!("\nthen at {}, add{}", conversion.site.location, cure.lines);
            field.needs_hand |= cure.fix.is_none();
            finding.fixes.extend(cure.fix);
        }
    }
    findings.extend(additions.into_iter().map(|(finding, mut field)| {
        if let Some(command) =
            cure::command_for(comparison, finding.subject.name()).filter(|_| !field.needs_hand)
        {
            field.advice.insert_str(0, &format!(", or run `{command}`"));
        }
        let (file, message) = (comparison.file.path().to_owned(), comparison.message.name.to_string());
        finding.with_fix(Fix::Field(FieldFix { file, message, add: Some(field), supersede: None }))
    }));
    findings
}
