use super::{ADD_AN_RPC, CALLED_THE_OLD_WAY, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "rpc-same-client-streaming",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "An RPC's request became, or stopped being, a stream.",
    "Client and server disagree on how many requests a call has. Keep the RPC as it was, and add a new
one.

```diff
-rpc Put(Item) returns (Receipt);
+rpc Put(stream Item) returns (Receipt);
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history
        .methods
        .iter()
        .filter(|(old, new)| old.declared.request.is_stream != new.declared.request.is_stream);
    changed
        .map(|(_, new)| {
            let request = &new.declared.request;
            let change =
                if request.is_stream { "now streams its request" } else { "no longer streams its request" };
            new.finding(&request.ty.span, change).label(CALLED_THE_OLD_WAY).help(ADD_AN_RPC)
        })
        .collect()
}
