use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, lost_reservations};

pub static RULE: Rule = rule(
    "reserved-message-no-delete",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "A message no longer reserves a number or a name.",
    "The reservation kept new fields from being mistaken for a deleted one. Restore the reservation.

```diff
-reserved 3;
```
",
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
