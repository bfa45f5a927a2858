//! The rules that keep numbers and names set aside.

use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, lost_ranges, lost_reservations};

pub static RULES: &[Rule] = &[
    rule(
        "extension-message-no-delete",
        Categories::of(&[File, Package, Csr]),
        for_extensions,
        "A message no longer accepts some extension numbers.",
        "Extensions that other files declare with those numbers no longer compile. Restore the range.

```diff
-extensions 100 to 199;
+extensions 100 to 149;
```
",
    ),
    rule(
        "reserved-enum-no-delete",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        of_enums,
        "An enum no longer reserves a number or a name.",
        "The reservation kept new values from being mistaken for a deleted one. Restore the reservation.

```diff
-reserved 2;
```
",
    ),
    rule(
        "reserved-message-no-delete",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        of_messages,
        "A message no longer reserves a number or a name.",
        "The reservation kept new fields from being mistaken for a deleted one. Restore the reservation.

```diff
-reserved 3;
```
",
    ),
];

fn for_extensions(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.messages {
        let Some(before) = old.declared else { continue };
        let after = new.declared.map_or(&[][..], |message| &message.extension_ranges);
        for lost in lost_ranges(&before.extension_ranges, after) {
            let finding = new.finding(&format!("no longer has all of `extensions {lost}`"));
            findings.push(
                finding.label("extensions with those numbers no longer compile").help("restore the range"),
            );
        }
    }
    findings
}

fn of_enums(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.enums {
        for lost in lost_reservations(&old.declared.reserved, &new.declared.reserved) {
            let finding = new.finding(&format!("no longer reserves {lost}"));
            findings.push(finding.label("a later value could take it").help("restore the reservation"));
        }
    }
    findings
}

fn of_messages(history: &History<'_>) -> Vec<Finding> {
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
