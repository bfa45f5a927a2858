use crate::base::finding::{Finding, Severity};
use crate::edit::peers::{Gap, Side};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "peer-unread",
    severity: Severity::Warning,
    summary: "Go code reads a REST-type field and never looks at its peer.",
    text: r#"## Why

A client or server that has retired the old field sends the peer alone, and this code finds nothing.

## Example

```go
start := request.GetStartTime() // nil if only start_timestamp was sent
```

## Cure

Prefer the peer, and fall back to the old field. `protowarden fix` writes that where it is certain.
Elsewhere the finding says why not, and gives the lines. Tests are not reported.
"#,
    check: Check::Go(check),
};

fn check(gap: &Gap) -> Option<Finding> {
    (gap.side == Side::Reader).then(|| {
        let message = format!("this reads `{}` and not its peer `{}`", gap.field.last(), gap.peer.name);
        super::finding_at(gap, message).label("unset when the writer has retired the old field")
    })
}
