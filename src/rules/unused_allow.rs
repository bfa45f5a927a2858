use super::allow::{Allow, MARKER};
use super::policy;
use crate::finding::{Finding, Rule, Severity};
use crate::source::Location;

pub static RULE: Rule = Rule {
    id: "unused-allow",
    severity: Severity::Warning,
    summary: "A suppression or a drift `ignore` silences nothing.",
    text: r#"## Why

A suppression that has outlived its finding will hide the next one. One with a misspelled rule, or
without a reason, never worked.

## Example

```proto
// protowarden:allow k8s-rest-type: old clients need it
bytes pod = 1;
```

## Cure

Remove the comment or the `ignore` entry, or correct it. The form is
`// protowarden:allow RULE: reason`, on the line of the declaration or above it, in proto or in Go.
One comment silences one finding. Where a line has several, name the field in the reason.
"#,
};

pub fn check(allow: &Allow, ran: &[&Rule], catalogue: &[&'static Rule]) -> Option<Finding> {
    let id = allow.rule.split_whitespace().next().unwrap_or_default();
    let (message, help) = match policy::find(id, catalogue) {
        Err(problem) => (problem.to_string(), problem.help.unwrap_or_default()),
        Ok(rule) if !ran.iter().any(|other| other.id == rule.id) => return None,
        Ok(_) if allow.reason.is_empty() || id != allow.rule => {
            (format!("this allow of `{id}` gives no reason"), format!("write it as `// {MARKER} {id}: why`"))
        }
        Ok(_) => (format!("there is no `{id}` finding here to allow"), "remove the comment".to_owned()),
    };
    Some(Finding::new(&RULE, id, allow.location.clone(), message).label("silences nothing").help(help))
}

pub fn unused_ignore(name: &str, location: Location) -> Finding {
    let message = format!("there is no drift finding about `{name}` to ignore");
    Finding::new(&RULE, super::drift_missing_field::RULE.id, location, message)
        .label("silences nothing")
        .help("remove the entry, or correct its name")
}
