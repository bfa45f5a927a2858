use super::{Scope, payload_name, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Standard, StyleStandard};
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "rpc-response-standard-name",
    Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
    check,
    "An RPC's response is not named after it.",
    "The response of `GetCart` in `CartService` is `GetCartResponse` or `CartServiceGetCartResponse`.
`rpc_allow_google_protobuf_empty_responses` in `buf.yaml` also allows `google.protobuf.Empty`.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let allows_empty = scope.options.allows_empty_responses;
    scope
        .rpcs()
        .filter_map(|rpc| payload_name::check(rpc, &rpc.method.response.ty, "Response", allows_empty))
        .collect()
}
