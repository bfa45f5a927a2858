use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, lost_reservations};

pub static RULE: Rule = rule(
    "reserved-enum-no-delete",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "An enum no longer reserves a number or a name.",
    "The reservation kept new values from being mistaken for a deleted one. Restore the reservation.

```diff
-reserved 2;
```
",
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
