use super::{Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::{History, lost_reservations};

pub static RULE: Rule = rule(
    "reserved-message-no-delete",
    &[Level::Wire, Level::WireJson],
    check,
    "A message no longer reserves a number or a name.",
    r#"## Why

The reservation kept new fields from being mistaken for a deleted one.

## Example

```diff
-reserved 3;
```

## Cure

Restore the reservation.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.messages {
        let (Some(before), Some(after)) = (old.reserved(), new.reserved()) else { continue };
        for lost in lost_reservations(before, after) {
            let finding = new.finding(&format!("no longer reserves {lost}"));
            findings.push(finding.label("a later field could take it").help("restore the reservation"));
        }
    }
    findings
}
