//! The rules that keep an RPC, and what it takes and returns.

use rustc_hash::FxHashSet;

use super::{DEPRECATE, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::history::History;
use crate::schema::{FullName, Method, Payload, Side};

const ADD_AN_RPC: &str = "restore it, and add a new RPC";
const CALLED_THE_OLD_WAY: &str = "old clients call it the old way";

pub static RULES: &[Rule] = &[
    rule(
        "rpc-no-delete",
        Categories::of(&[File, Package]),
        deleted,
        "An RPC was deleted from its service.",
        "Old clients get `UNIMPLEMENTED`, and code that calls it no longer compiles. Keep it, and deprecate
it.

```diff
-rpc Put(Item) returns (Receipt);
```
",
    ),
    rule(
        "rpc-same-idempotency-level",
        Categories::of(&[File, Package, WireJson, Wire, Csr]),
        other_idempotency,
        "An RPC's `idempotency_level` changed.",
        "Clients and proxies decide from it whether to retry a call, cache it, or send it as a GET. Keep the
RPC as it was, and add a new one.

```diff
-option idempotency_level = NO_SIDE_EFFECTS;
```
",
    ),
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

fn deleted(history: &History<'_>) -> Vec<Finding> {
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

fn other_idempotency(history: &History<'_>) -> Vec<Finding> {
    let changed = history.methods.iter().filter(|(old, new)| level(old.declared) != level(new.declared));
    changed
        .map(|(old, new)| {
            let (before, after) = (level(old.declared), level(new.declared));
            let change = format!("changed its idempotency level from `{before}` to `{after}`");
            new.finding(&new.declared.name_span, &change).label(CALLED_THE_OLD_WAY).help(ADD_AN_RPC)
        })
        .collect()
}

fn level(method: &Method) -> &str {
    method.options.word("idempotency_level").unwrap_or("IDEMPOTENCY_UNKNOWN")
}

fn other_type(history: &History<'_>, side: Side) -> Vec<Finding> {
    changes(history, side, |old, new| {
        let (before, after) = (&old.ty.name, &new.ty.name);
        let is_other: bool = before != after && !history.is_renamed(before, after);
        is_other.then(|| format!("changed its {side} from `{before}` to `{after}`"))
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
