//! The rules about a service's name, and the messages that its RPCs share.

use rustc_hash::FxHashMap;

use super::scope::Rpc;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::base::names;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};
use crate::schema::{Element, well_known};

pub static RULES: &[Rule] = &[
    rule(
        "service-suffix",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        lacking_suffix,
        "A service's name does not end in `Service`.",
        "The ending keeps it from clashing with a message or a package. `service_suffix` in `buf.yaml` sets
another.

```diff
-service Cart {
+service CartService {
```
",
    ),
    rule(
        "rpc-request-response-unique",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        shared_payloads,
        "A message is the request or the response of more than one RPC, or both of one.",
        "A field that is added for one use then appears in all. Give each RPC its own two messages. In
`buf.yaml`, `rpc_allow_same_request_response`, `rpc_allow_google_protobuf_empty_requests` and
`rpc_allow_google_protobuf_empty_responses` make exceptions.
",
    ),
];

fn lacking_suffix(scope: &Scope<'_>) -> Vec<Finding> {
    let suffix: &str = &scope.options.service_suffix;
    let lacking = scope.declarations(&[Element::Service]).filter(|service| !service.name.ends_with(suffix));
    lacking
        .map(|service| {
            let message = format!("{service} does not end in `{suffix}`");
            Finding::new(service.subject(), service.at_name(), message)
                .label("it can clash with a message")
                .help(super::rename_to(&format!("{}{suffix}", service.name)))
        })
        .collect()
}

fn shared_payloads(scope: &Scope<'_>) -> Vec<Finding> {
    let options = scope.options;
    let mut findings = Vec::new();
    let mut users: FxHashMap<&str, Vec<Rpc<'_>>> = FxHashMap::default();
    for rpc in scope.rpcs() {
        let (request, response) = (request(&rpc), response(&rpc));
        users.entry(request).or_default().push(rpc);
        let is_exempt =
            request == well_known::EMPTY && options.allows_empty_requests && options.allows_empty_responses;
        if request != response {
            users.entry(response).or_default().push(rpc);
        } else if !options.allows_same_request_response && !is_exempt {
            findings.push(finding(&rpc, &format!("takes and returns `{request}`")));
        }
    }
    for (name, mut rpcs) in users {
        if name == well_known::EMPTY && options.allows_empty_requests {
            rpcs.retain(|rpc| response(rpc) == name && !options.allows_empty_responses);
        } else if name == well_known::EMPTY && options.allows_empty_responses {
            rpcs.retain(|rpc| request(rpc) == name);
        }
        if rpcs.len() > 1 {
            let fact = format!("shares `{name}` with {}", names::counted(rpcs.len() - 1, "other RPC"));
            findings.extend(rpcs.iter().map(|rpc| finding(rpc, &fact)));
        }
    }
    findings
}

fn request<'a>(rpc: &Rpc<'a>) -> &'a str {
    rpc.method.request.ty.name.as_str()
}

fn response<'a>(rpc: &Rpc<'a>) -> &'a str {
    rpc.method.response.ty.name.as_str()
}

fn finding(rpc: &Rpc<'_>, fact: &str) -> Finding {
    rpc.finding(fact)
        .label("a field added for one use appears in all")
        .help("give the RPC a request and a response of its own")
}
