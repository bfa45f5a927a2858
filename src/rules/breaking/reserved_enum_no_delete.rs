use super::{Level, rule};
use crate::base::finding::Finding;
use crate::rules::Rule;
use crate::schema::history::{History, lost_reservations};

pub static RULE: Rule = rule(
    "reserved-enum-no-delete",
    &[Level::Wire, Level::WireJson],
    check,
    "An enum no longer reserves a number or a name.",
    r#"## Why

The reservation kept new values from being mistaken for a deleted one.

## Example

```diff
-reserved 2;
```

## Cure

Restore the reservation.
"#,
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.enums {
        for lost in lost_reservations(&old.declared.reserved, &new.declared.reserved) {
            let finding = new.finding(&format!("no longer reserves {lost}"));
            findings.push(finding.label("a later value could take it").help("restore the reservation"));
        }
    }
    findings
}
