use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::UnaryRpc;
use crate::rules::{Categories, Rule};

pub static RULE: Rule = rule(
    "rpc-no-server-streaming",
    Categories::of(&[UnaryRpc]),
    check,
    "An RPC streams its responses.",
    "Some proxies, gateways and browsers cannot carry a stream. Send one response, with a repeated field
or in pages.
",
);

fn check(scope: &Scope<'_>) -> Vec<Finding> {
    let streaming = scope.rpcs().filter(|rpc| rpc.method.response.is_stream);
    streaming
        .map(|rpc| {
            rpc.finding("streams its responses")
                .label("not every proxy carries a stream")
                .help("send one response, with a repeated field or in pages")
        })
        .collect()
}
