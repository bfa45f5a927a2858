use rustc_hash::FxHashMap;

use super::{Reported, http_names};
use crate::base::finding::{Finding, Severity};
use crate::base::names;
use crate::base::source::Span;
use crate::rules::{Check, Rule};
use crate::schema::FullName;
use crate::schema::history::{History, WireMethod};
use crate::schema::routes::{HTTP, Route, Router};

pub static RULE: Rule = Rule {
    id: "http-route-changed",
    severity: Severity::Error,
    summary: "A `google.api.http` route is gone, is taken over, or has another JSON or query name.",
    text: r#"## Why

HTTP clients know the method, the path, and the names in the query and the body. Their requests fail or are
misread if:

- the RPC no longer has the route, or a part of the path fills another field than one that is still there;
- a later RPC of the service gets a route that matches all of its requests, as grpc-gateway tries the last first;
- a field or an enum value that the route sends or takes, at any depth, is renamed. A gateway takes a field under
  its own name and its JSON name, and answers with the JSON name.

A further route is safe. So are a wider pattern, a body that takes no old field out of the query, a new name for a
field that only fills the path or is the whole body, and any change to what was deprecated. Routes of two services
are not compared with each other, as their order is not in the schema. An option that has become no route is reported
as not compared.

## Example

```diff
-option (google.api.http) = { get: "/v1/orders/{id}" };
+option (google.api.http) = { get: "/v2/orders/{id}" };
```

## Cure

Keep the old route under `additional_bindings`. Declare a wide route above the narrow ones. Keep a field's name, or
add a new field and deprecate the old one. If no client depends on it, say so in an allow comment.
"#,
    check: Check::Contract(check),
};

fn check(history: &History<'_>, reported: &Reported<'_>) -> Vec<Finding> {
    let mut live: Vec<(&WireMethod<'_>, &WireMethod<'_>)> = history.methods.clone();
    live.retain(|(old, _)| !old.declared.options.0.is_empty() && !old.is_deprecated());
    let mut findings: Vec<Finding> = live.iter().flat_map(|(old, new)| lost_routes(old, new)).collect();
    findings.extend(taken_routes(&live));
    findings.extend(http_names::changed(history, &live, reported));
    findings
}

/// The routes that their RPCs still have, and whose requests now go to another.
fn taken_routes(methods: &[(&WireMethod<'_>, &WireMethod<'_>)]) -> Vec<Finding> {
    let mut routers: FxHashMap<(&str, &FullName), [Router<'_>; 2]> = FxHashMap::default();
    let mut findings: Vec<Finding> = Vec::new();
    for (old, new) in methods.iter().filter(|(old, new)| old.file.source.text != new.file.source.text) {
        let [before, after] = routers
            .entry((old.file.path().as_str(), &old.service.name))
            .or_insert_with(|| [old, new].map(|it| Router::of(it.file, it.service)));
        let name: &FullName = &old.declared.name;
        for route in old.routes().iter().flatten() {
            let was_served: bool = before.matching(route).last().is_some_and(|(rpc, _)| rpc.name == *name);
            let is_kept: bool = after.matching(route).any(|(rpc, _)| rpc.name == *name);
            let Some((taker, wider)) = after.matching(route).last() else { continue };
            if was_served && is_kept && taker.name != *name {
                let taker = WireMethod { declared: taker, ..**new };
                findings.push(takeover(&taker, wider, name.last(), route));
            }
        }
    }
    findings
}

fn takeover(taker: &WireMethod<'_>, wider: &Route, loser: &str, lost: &Route) -> Finding {
    taker
        .finding(&span_of_routes(taker), &format!("takes over `{lost}` from `{loser}`"))
        .label(format!("grpc-gateway tries `{wider}` first, as it is declared later"))
        .help(format!("declare it above `{loser}`, or give it another path"))
}

fn span_of_routes(rpc: &WireMethod<'_>) -> Span {
    rpc.file.span_of(&rpc.declared.options, &[HTTP], None).unwrap_or(rpc.declared.name_span.clone())
}

fn lost_routes(old: &WireMethod<'_>, new: &WireMethod<'_>) -> Vec<Finding> {
    let [before, after] = [old, new].map(|it| it.file.meaning(&it.declared.options));
    if before.get(HTTP).is_none() || before.at(&[HTTP]) == after.at(&[HTTP]) {
        return Vec::new();
    }
    let span: Span = span_of_routes(new);
    let (before, after) = match (old.routes(), new.routes()) {
        (Ok(before), Ok(after)) => (before, after),
        // What was no route had no client.
        (Err(_), Ok(_)) => return Vec::new(),
        (_, Err(unknown)) => {
            let finding = new.finding(&span, &format!("has routes that were not compared: `{unknown}`"));
            return vec![
                finding.label("not compared, so old requests may fail").help("compare the two by hand"),
            ];
        }
    };
    let change = match after.as_slice() {
        [] => "has no route now".to_owned(),
        routes => format!("now serves {}", names::quoted(routes)),
    };
    let lost = before.iter().filter(|old| !after.iter().any(|it| it.serves(old, (new.schema, new.declared))));
    let findings =
        lost.map(|route| new.finding(&span, &change).label(format!("`{route}` is not served as it was")));
    findings.map(|finding| finding.help("keep the old route under `additional_bindings`")).collect()
}
