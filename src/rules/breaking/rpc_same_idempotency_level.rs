use super::{ADD_AN_RPC, CALLED_THE_OLD_WAY, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Csr, File, Package, Wire, WireJson};
use crate::rules::{Categories, Rule};
use crate::schema::Method;
use crate::schema::history::History;

pub static RULE: Rule = rule(
    "rpc-same-idempotency-level",
    Categories::of(&[File, Package, WireJson, Wire, Csr]),
    check,
    "An RPC's `idempotency_level` changed.",
    "Clients and proxies decide from it whether to retry a call, cache it, or send it as a GET. Keep the
RPC as it was, and add a new one.

```diff
-option idempotency_level = NO_SIDE_EFFECTS;
```
",
);

fn check(history: &History<'_>) -> Vec<Finding> {
    let changed = history.methods.iter().filter(|(old, new)| level(old.declared) != level(new.declared));
    changed
        .map(|(old, new)| {
            let (before, after) = (level(old.declared), level(new.declared));
            new.finding(
                &new.declared.name_span,
                &format!("changed its idempotency level from `{before}` to `{after}`"),
            )
            .label(CALLED_THE_OLD_WAY)
            .help(ADD_AN_RPC)
        })
        .collect()
}

fn level(method: &Method) -> &str {
    method.options.word("idempotency_level").unwrap_or("IDEMPOTENCY_UNKNOWN")
}
