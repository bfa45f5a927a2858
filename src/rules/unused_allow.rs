use crate::base::allow::{Allow, MARKER};
use crate::base::finding::{Finding, Severity, Subject};
use crate::base::problem::Problem;
use crate::base::source::Location;
use crate::rules::{Check, Rule};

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
    check: Check::Unused(check),
};

pub enum Unused {
    /// A comment for a rule that ran.
    Comment(Allow),
    /// A comment for no rule, and what looking it up said.
    UnknownRule(Allow, Problem),
    /// A key under a drift pair's `ignore`.
    Ignore(String, Location),
}

fn check(unused: &Unused) -> Finding {
    let (rule, location, message, help) = match unused {
        Unused::UnknownRule(allow, problem) => {
            (allow.id(), &allow.location, problem.to_string(), problem.help.clone().unwrap_or_default())
        }
        Unused::Comment(allow) if allow.reason.is_empty() || allow.id() != allow.rule => {
            let id = allow.id();
            let help = format!("write it as `// {MARKER} {id}: why`");
            (id, &allow.location, format!("this allow of `{id}` gives no reason"), help)
        }
        Unused::Comment(allow) => {
            let message = format!("there is no `{}` finding here to allow", allow.id());
            (allow.id(), &allow.location, message, "remove the comment".to_owned())
        }
        Unused::Ignore(name, location) => {
            let message = format!("there is no drift finding about `{name}` to ignore");
            ("drift-missing-field", location, message, "remove the entry, or correct its name".to_owned())
        }
    };
    Finding::new(Subject::Named(rule.to_owned()), location.clone(), message)
        .label("silences nothing")
        .help(help)
}
