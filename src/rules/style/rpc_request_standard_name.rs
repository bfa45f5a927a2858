use super::{Scope, payload_name, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "rpc-request-standard-name",
    Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
    check,
    "An RPC's request is not named after it.",
    "The request of `GetCart` in `CartService` is `GetCartRequest` or `CartServiceGetCartRequest`.
`rpc_allow_google_protobuf_empty_requests` in `buf.yaml` also allows `google.protobuf.Empty`.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let allows_empty = scope.options.allows_empty_requests;
    scope
        .rpcs()
        .filter_map(|rpc| payload_name::check(rpc, &rpc.method.request.ty, "Request", allows_empty))
        .collect()
}
