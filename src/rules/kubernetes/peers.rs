//! The two ways in which Go code can be left behind by a field's peer.

use crate::base::finding::{Finding, Severity};
use crate::edit::go::layout;
use crate::edit::peers::{Gap, Side};
use crate::rules::{Check, Rule};

pub static UNSET: Rule = Rule {
    id: Side::Writer.rule(),
    severity: Severity::Warning,
    summary: "Go code sets a field that is being replaced, and not its peer.",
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
    check: Check::Go(unset),
};

fn unset(gap: &Gap) -> Option<Finding> {
    (gap.side == Side::Writer).then(|| {
        let message = format!("this sets `{}` and not its peer `{}`", gap.field.last(), gap.peer.name);
        finding_at(gap, message).label("a reader that has retired the old field gets nothing")
    })
}

pub static UNREAD: Rule = Rule {
    id: Side::Reader.rule(),
    severity: Severity::Warning,
    summary: "Go code reads a field that is being replaced, and never looks at its peer.",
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
    check: Check::Go(unread),
};

fn unread(gap: &Gap) -> Option<Finding> {
    (gap.side == Side::Reader).then(|| {
        let message = format!("this reads `{}` and not its peer `{}`", gap.field.last(), gap.peer.name);
        finding_at(gap, message).label("unset when the writer has retired the old field")
    })
}

pub type GoCheck = fn(&Gap) -> Option<Finding>;

/// The rule that reports the gaps of one side.
pub fn rule_for(side: Side) -> &'static Rule {
    match side {
        Side::Writer => &UNSET,
        Side::Reader => &UNREAD,
    }
}

fn finding_at(gap: &Gap, message: String) -> Finding {
    let help: String = match &gap.patch {
        Ok(_) => "run `protowarden fix`".to_owned(),
        Err(reason) if gap.lines.is_empty() => format!("`protowarden fix` leaves this to you, as {reason}"),
        Err(reason) => {
            format!("`protowarden fix` leaves this to you, as {reason}. Write{}", layout::quoted(&gap.lines))
        }
    };
    Finding {
        function: gap.function.clone(),
        anchors: gap.statement.iter().cloned().collect(),
        ..Finding::new(&gap.field, gap.location.clone(), message).help(help)
    }
}
