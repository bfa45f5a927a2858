use super::{ADD_AN_RPC, CALLED_THE_OLD_WAY, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "rpc-same-request-type",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "An RPC takes another message.",
    "The server reads what old clients send as the wrong message. Keep the RPC as it was, and add a new
one.

```diff
-rpc Get(GetRequest) returns (Item);
+rpc Get(Query) returns (Item);
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history
        .methods
        .iter()
        .filter(|(old, new)| old.declared.request.ty.name != new.declared.request.ty.name);
    changed
        .map(|(old, new)| {
            let (before, after) = (&old.declared.request.ty, &new.declared.request.ty);
            new.finding(
                &after.span,
                &format!("changed its request from `{}` to `{}`", before.name, after.name),
            )
            .label(CALLED_THE_OLD_WAY)
            .help(ADD_AN_RPC)
        })
        .collect()
}
