use rustc_hash::FxHashSet;

use super::{DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{File, Package};
use crate::rules::{Categories, Rule};
use crate::schema::FullName;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "rpc-no-delete",
    Categories::of(&[File, Package]),
    check,
    "An RPC was deleted from its service.",
    "Old clients get `UNIMPLEMENTED`, and code that calls it no longer compiles. Keep it, and deprecate
it.

```diff
-rpc Put(Item) returns (Receipt);
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (old, new) in &history.services {
        let service = new.declared;
        let kept: FxHashSet<&FullName> = service.methods.iter().map(|method| &method.name).collect();
        for method in old.declared.methods.iter().filter(|method| !kept.contains(&method.name)) {
            let message = format!("RPC `{}` was deleted from `{}`", method.name.last(), service.name.last());
            let finding = Finding::new(&method.name, new.file.at(&service.name_span), message);
            findings.push(finding.label("old clients still call it").help(DEPRECATE));
        }
    }
    findings
}
