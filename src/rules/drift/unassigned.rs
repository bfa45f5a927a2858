use std::cell::LazyCell;

use super::witnessed::witnessed;
use crate::base::finding::{Finding, Severity};
use crate::drift::{AddedTo, ComparedField, Comparison, Conversion, Direction, Outcome, Verdict};
use crate::edit::cure::{self, Wire};
use crate::golang::typed::Program;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "drift-unassigned",
    severity: Severity::Error,
    summary: "A conversion leaves out a struct field that its message has too.",
    text: r#"## Why

Go sets a field that a literal leaves out to zero, without a word. The message has a field for it, and the
value still does not cross the wire through this conversion.

## Example

```go
return &pb.Options{
	MaxSize: options.MaxSize,
	// StartupTime is forgotten
}
```

## Cure

Add the line that the finding gives, or run `protowarden fix Options.StartupTime`. Setting only a deprecated
field is not enough, as new readers look at its peer. Nor is reading only that field, once senders fill only the peer.

In a pair that is not configured, this is an error only for the change that removes the copy, or that adds the
field to a conversion that was whole. If that is meant, say why in an allow comment.
"#,
    check: Check::Drift(check),
};

fn check(comparison: &Comparison<'_>, program: &Program<'_>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let wires = LazyCell::new(|| Wire::of_go_fields(comparison, program));
    for conversion in &comparison.conversions {
        let shares_place: bool = has_old_gap(comparison, conversion);
        let (mut left_out, mut uncured): (Vec<(&ComparedField<'_>, Wire)>, Vec<Finding>) = Default::default();
        for (index, go_field) in comparison.go_fields.iter().enumerate() {
            let field = go_field.field.filter(|field| !field.is_deprecated());
            let (Outcome::Unassigned, Some(field)) = (&conversion.outcomes[index], field) else { continue };
            let is_assigned = conversion.assigned.contains(&index);
            let finding = Finding { shares_place, ..finding(comparison, conversion, go_field, is_assigned) };
            match witnessed(finding, comparison, go_field, Some(conversion)) {
                // A new line would undo what the code says.
                Some(finding) if is_assigned => {
                    findings.push(finding.help("copy it, unless that value is meant"))
                }
                Some(finding) if comparison.is_rebuilt() => {
                    findings.push(finding.help(format!("copy it to `{}`", field.name())))
                }
                Some(finding) if let Some(wire) = wires[index].clone() => {
                    left_out.push((go_field, wire));
                    uncured.push(finding);
                }
                Some(finding) => findings.push(finding.help(format!("copy it through `{}`", field.name()))),
                None => {}
            }
        }
        let cures = cure::carry(comparison, program, conversion, &left_out);
        findings.extend(
            uncured.into_iter().zip(cures).map(|(finding, cure)| cure.attach(finding, "add", comparison)),
        );
    }
    findings
}

fn finding<'a>(
    comparison: &Comparison<'a>,
    conversion: &Conversion,
    go_field: &ComparedField<'a>,
    is_assigned: bool,
) -> Finding {
    let label = match conversion.direction {
        _ if is_assigned => "it gets another value here",
        _ if !conversion.is_fresh => "it keeps the value that it had",
        Direction::ToProto => "it is never sent",
        Direction::ToGo => "it becomes zero here",
    };
    let message: String = message(comparison, conversion, go_field);
    Finding::new(comparison.subject(go_field), conversion.site.location.clone(), message)
        .label(label)
        .anchor(go_field.go.location.clone())
        .in_function(&conversion.site.function)
}

fn has_old_gap(comparison: &Comparison<'_>, conversion: &Conversion) -> bool {
    let mut all = comparison.go_fields.iter().zip(&conversion.outcomes).zip(&conversion.verdicts);
    all.any(|((go_field, outcome), verdict)| {
        go_field.field.is_some() && outcome.is_gap() && *verdict == Verdict::Old
    })
}

fn message<'a>(comparison: &Comparison<'a>, conversion: &Conversion, go_field: &ComparedField<'a>) -> String {
    let (name, function) = (&go_field.go.name, &conversion.site.function);
    match comparison.verdict(go_field, Some(conversion)) {
        Verdict::CopyRemoved => format!("this change removes the copy of `{name}` from `{function}`"),
        Verdict::FieldAdded(added) => {
            let field: &str = go_field.field.map_or(name, |field| field.name());
            let addition: String = match added {
                AddedTo::Struct if comparison.is_rebuilt() => format!("`{name}` to `{}`", comparison.go.name),
                AddedTo::Struct => format!("`{name}` to the struct"),
                AddedTo::Message => format!("`{field}` to the message"),
                AddedTo::Both => format!("`{name}` to both sides"),
            };
            format!("this change adds {addition}, and `{function}` does not copy it")
        }
        _ => {
            let way = if conversion.direction == Direction::ToProto { "to" } else { "from" };
            format!("this conversion {way} the message leaves out field `{name}`")
        }
    }
}
