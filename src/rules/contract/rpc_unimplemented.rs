use crate::base::finding::{Finding, Severity};
use crate::rules::{Check, Rule};
use crate::schema::{Method, ProtoFile, Service};
use crate::workspace::Server;

pub static RULE: Rule = Rule {
    id: "rpc-unimplemented",
    severity: Severity::Warning,
    summary: "A server that handles every older RPC of its service has no handler for a new one.",
    text: r#"## Why

A Go server embeds `UnimplementedShopServer`, or connect's `UnimplementedShopHandler`, so it still builds when
the service gains an RPC. Each call then gets `UNIMPLEMENTED`. A server that already left out an RPC, other than
a deprecated one, is taken to be partial on purpose. This rule needs `--against`.

## Example

```diff
 service Shop {
   rpc Get(GetRequest) returns (Order);
+  rpc Cancel(CancelRequest) returns (Order);
 }
```

## Cure

Write the method. If it comes in a later change, say so in an allow comment above the RPC.
"#,
    check: Check::Server(check),
};

/// `old` is the service at the base, and `file` declares it now.
fn check(server: &Server<'_>, old: &Service, file: &ProtoFile) -> Vec<Finding> {
    let is_new = |rpc: &&Method| old.methods.iter().all(|known| known.name != rpc.name);
    let live: Vec<&Method> =
        server.unhandled.iter().copied().filter(|rpc| !rpc.options.is_deprecated()).collect();
    if !live.iter().all(is_new) {
        return Vec::new();
    }
    let finding = |rpc: &Method| {
        let (name, owner): (&str, &str) = (rpc.name.last(), &server.name);
        Finding::new(
            &rpc.name,
            file.at(&rpc.name_span),
            format!("`{owner}` has no handler for the new RPC `{name}`"),
        )
        .label("each call gets `UNIMPLEMENTED`")
        .related(server.location.clone(), "it handles the older RPCs")
        .anchor(file.at(&rpc.statement))
        .help(format!("add the method to `{owner}`"))
    };
    live.into_iter().map(finding).collect()
}
