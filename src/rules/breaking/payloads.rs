//! The rules that keep what an RPC takes and returns.

use super::{ADD_AN_RPC, CALLED_THE_OLD_WAY, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;
use crate::schema::{Payload, Side};

pub static RULES: &[Rule] = &[
    rule(
        "rpc-same-request-type",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        |history| other_type(history, Side::Request),
        "An RPC takes another message.",
        "The server reads what old clients send as the wrong message. Keep the RPC as it was, and add a new
one.

```diff
-rpc Get(GetRequest) returns (Item);
+rpc Get(Query) returns (Item);
```
",
    ),
    rule(
        "rpc-same-response-type",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        |history| other_type(history, Side::Response),
        "An RPC returns another message.",
        "Old clients read the answer as the wrong message. Keep the RPC as it was, and add a new one.

```diff
-rpc Get(Query) returns (Item);
+rpc Get(Query) returns (Page);
```
",
    ),
    rule(
        "rpc-same-client-streaming",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        |history| other_streaming(history, Side::Request),
        "An RPC's request became, or stopped being, a stream.",
        "Client and server disagree on how many requests a call has. Keep the RPC as it was, and add a new
one.

```diff
-rpc Put(Item) returns (Receipt);
+rpc Put(stream Item) returns (Receipt);
```
",
    ),
    rule(
        "rpc-same-server-streaming",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        |history| other_streaming(history, Side::Response),
        "An RPC's response became, or stopped being, a stream.",
        "Client and server disagree on how many responses a call has. Keep the RPC as it was, and add a new
one.

```diff
-rpc Get(Query) returns (Item);
+rpc Get(Query) returns (stream Item);
```
",
    ),
];

fn other_type(history: &History<'_>, side: Side) -> Vec<Finding> {
    changes(history, side, |old, new| {
        let (before, after) = (&old.ty.name, &new.ty.name);
        (before != after).then(|| format!("changed its {side} from `{before}` to `{after}`"))
    })
}

fn other_streaming(history: &History<'_>, side: Side) -> Vec<Finding> {
    changes(history, side, |old, new| {
        let when = if new.is_stream { "now" } else { "no longer" };
        (old.is_stream != new.is_stream).then(|| format!("{when} streams its {side}"))
    })
}

fn changes(
    history: &History<'_>,
    side: Side,
    change: impl Fn(&Payload, &Payload) -> Option<String>,
) -> Vec<Finding> {
    let findings = history.methods.iter().filter_map(|(old, new)| {
        let (before, after) = (old.declared.payload(side), new.declared.payload(side));
        Some(new.finding(&after.ty.span, &change(before, after)?))
    });
    findings.map(|finding| finding.label(CALLED_THE_OLD_WAY).help(ADD_AN_RPC)).collect()
}
