use super::{BREAKS_CODE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "oneof-no-delete",
    Categories::of(&[File, Package, Csr]),
    check,
    "A oneof was deleted or renamed.",
    "Code that switches on it no longer compiles. Keep it under its name.

```diff
-oneof target { string host = 1; }
+string host = 1;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.messages {
        let kept = new.declared.map_or(&[][..], |message| &message.oneofs);
        for oneof in old.declared.iter().flat_map(|message| &message.oneofs) {
            if kept.iter().all(|other| other.name != oneof.name) {
                let message = format!("oneof `{}` was deleted from `{}`", oneof.name, new.name.last());
                let finding = Finding::new(&new.name.join(&oneof.name), new.location(), message);
                findings.push(finding.label(BREAKS_CODE).help("restore it"));
            }
        }
    }
    findings
}
