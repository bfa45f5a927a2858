use super::rule;
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::{History, lost_ranges};

pub static RULE: Rule = rule(
    "extension-message-no-delete",
    Categories::of(&[File, Package, Csr]),
    check,
    "A message no longer accepts some extension numbers.",
    "Extensions that other files declare with those numbers no longer compile. Restore the range.

```diff
-extensions 100 to 199;
+extensions 100 to 149;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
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
