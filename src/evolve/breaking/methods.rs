//! Rules for an RPC that both revisions have.

use super::rule;
use crate::finding::{Finding, Rule};
use crate::schema::{Method, ProtoFile};

pub static SAME_REQUEST: Rule = rule(
    "rpc-same-request-type",
    "An RPC takes another message.",
    r#"## Why

The server reads what old clients send as the wrong message.

## Example

```diff
-rpc Get(GetRequest) returns (Item);
+rpc Get(Query) returns (Item);
```

## Cure

Keep the RPC as it was, and add a new one.
"#,
);

pub static SAME_RESPONSE: Rule = rule(
    "rpc-same-response-type",
    "An RPC returns another message.",
    r#"## Why

Old clients read the answer as the wrong message.

## Example

```diff
-rpc Get(Query) returns (Item);
+rpc Get(Query) returns (Page);
```

## Cure

Keep the RPC as it was, and add a new one.
"#,
);

pub static SAME_CLIENT_STREAMING: Rule = rule(
    "rpc-same-client-streaming",
    "An RPC's request became, or stopped being, a stream.",
    r#"## Why

Client and server disagree on how many requests a call has.

## Example

```diff
-rpc Put(Item) returns (Receipt);
+rpc Put(stream Item) returns (Receipt);
```

## Cure

Keep the RPC as it was, and add a new one.
"#,
);

pub static SAME_SERVER_STREAMING: Rule = rule(
    "rpc-same-server-streaming",
    "An RPC's response became, or stopped being, a stream.",
    r#"## Why

Client and server disagree on how many responses a call has.

## Example

```diff
-rpc Get(Query) returns (Item);
+rpc Get(Query) returns (stream Item);
```

## Cure

Keep the RPC as it was, and add a new one.
"#,
);

pub static SAME_IDEMPOTENCY: Rule = rule(
    "rpc-same-idempotency-level",
    "An RPC's `idempotency_level` changed.",
    r#"## Why

Clients and proxies decide from it whether to retry a call, cache it, or send it as a GET.

## Example

```diff
-option idempotency_level = NO_SIDE_EFFECTS;
```

## Cure

Keep the RPC as it was, and add a new one.
"#,
);

pub fn check(old: &Method, new: &Method, file: &ProtoFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |rule: &'static Rule, span, change: String| {
        let finding =
            Finding::new(rule, &new.name, file.at(span), format!("RPC `{}` {change}", new.name.last()))
                .anchor(file.at(&new.statement));
        findings.push(finding.label("old clients call it the old way").help("restore it, and add a new RPC"));
    };
    let sides = [
        ("request", &old.request, &new.request, &SAME_REQUEST, &SAME_CLIENT_STREAMING),
        ("response", &old.response, &new.response, &SAME_RESPONSE, &SAME_SERVER_STREAMING),
    ];
    for (side, before, after, type_rule, stream_rule) in sides {
        if before.ty.name != after.ty.name {
            report(
                type_rule,
                &after.ty.span,
                format!("changed its {side} from `{}` to `{}`", before.ty.name, after.ty.name),
            );
        }
        if before.is_stream != after.is_stream {
            report(
                stream_rule,
                &after.ty.span,
                format!("{} streams its {side}", if after.is_stream { "now" } else { "no longer" }),
            );
        }
    }
    let [before, after] =
        [old, new].map(|method| method.options.word("idempotency_level").unwrap_or("IDEMPOTENCY_UNKNOWN"));
    if before != after {
        report(
            &SAME_IDEMPOTENCY,
            &new.name_span,
            format!("changed its idempotency level from `{before}` to `{after}`"),
        );
    }
    findings
}
