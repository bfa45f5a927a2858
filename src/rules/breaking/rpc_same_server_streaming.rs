use super::{ADD_AN_RPC, CALLED_THE_OLD_WAY, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "rpc-same-server-streaming",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "An RPC's response became, or stopped being, a stream.",
    "Client and server disagree on how many responses a call has. Keep the RPC as it was, and add a new
one.

```diff
-rpc Get(Query) returns (Item);
+rpc Get(Query) returns (stream Item);
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history
        .methods
        .iter()
        .filter(|(old, new)| old.declared.response.is_stream != new.declared.response.is_stream);
    changed
        .map(|(_, new)| {
            let response = &new.declared.response;
            let change = if response.is_stream {
                "now streams its response"
            } else {
                "no longer streams its response"
            };
            new.finding(&response.ty.span, change).label(CALLED_THE_OLD_WAY).help(ADD_AN_RPC)
        })
        .collect()
}
