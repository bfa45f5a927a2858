use crate::base::finding::{Finding, Severity};
use crate::edit::peers::{Gap, Side};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "peer-unset",
    severity: Severity::Warning,
    summary: "Go code sets a REST-type field and not its peer.",
    text: r#"## Why

A client or server that has retired the old field reads the peer alone, and gets nothing.

## Example

```go
request := &pb.PriceRequest{
	StartTime: &metav1.Time{Time: start},
	// StartTimestamp is not set
}
```

## Cure

Set both. `protowarden fix` writes that where it is certain. Elsewhere the finding says why not, and
gives the lines. Tests are not reported, nor are members of a oneof, of which only one can be set.
"#,
    check: Check::Go(check),
};

fn check(gap: &Gap) -> Option<Finding> {
    (gap.side == Side::Writer).then(|| {
        let message = format!("this sets `{}` and not its peer `{}`", gap.field.last(), gap.peer.name);
        super::finding_at(gap, message).label("a reader that has retired the old field gets nothing")
    })
}
