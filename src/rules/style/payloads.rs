//! The rules about what an RPC takes and returns.

use super::scope::Rpc;
use super::spelling::Spelling::Pascal;
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Standard, StyleStandard, UnaryRpc};
use crate::rules::{Categories, Rule};
use crate::schema::{Side, well_known};

pub static RULES: &[Rule] = &[
    rule(
        "rpc-no-client-streaming",
        Categories::of(&[UnaryRpc]),
        |scope| streaming(scope, Side::Request),
        "An RPC streams its requests.",
        "Some proxies, gateways and browsers cannot carry a stream. Send one request, with a repeated field
or in pages.
",
    ),
    rule(
        "rpc-no-server-streaming",
        Categories::of(&[UnaryRpc]),
        |scope| streaming(scope, Side::Response),
        "An RPC streams its responses.",
        "Some proxies, gateways and browsers cannot carry a stream. Send one response, with a repeated field
or in pages.
",
    ),
    rule(
        "rpc-request-standard-name",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        |scope| misnamed(scope, Side::Request, scope.options.allows_empty_requests),
        "An RPC's request is not named after it.",
        "The request of `GetCart` in `CartService` is `GetCartRequest` or `CartServiceGetCartRequest`.
`rpc_allow_google_protobuf_empty_requests` in `buf.yaml` also allows `google.protobuf.Empty`.
",
    ),
    rule(
        "rpc-response-standard-name",
        Categories::of(&[Standard]).in_v1beta1(&[StyleStandard]),
        |scope| misnamed(scope, Side::Response, scope.options.allows_empty_responses),
        "An RPC's response is not named after it.",
        "The response of `GetCart` in `CartService` is `GetCartResponse` or `CartServiceGetCartResponse`.
`rpc_allow_google_protobuf_empty_responses` in `buf.yaml` also allows `google.protobuf.Empty`.
",
    ),
];

fn streaming(scope: &Scope<'_>, side: Side) -> Vec<Finding> {
    let findings = scope.rpcs().filter(|rpc| rpc.method.payload(side).is_stream).map(|rpc| {
        rpc.finding(&format!("streams its {side}s"))
            .label("not every proxy carries a stream")
            .help(format!("send one {side}, with a repeated field or in pages"))
    });
    findings.collect()
}

fn misnamed(scope: &Scope<'_>, side: Side, allows_empty: bool) -> Vec<Finding> {
    let findings = scope.rpcs().filter_map(|Rpc { file, service, method }| {
        let short = Pascal.spell(&format!("{}_{side}", method.name.last()));
        let long = Pascal.spell(service.name.last()) + &short;
        let ty = &method.payload(side).ty;
        let name = ty.name.last();
        if name == short || name == long || (allows_empty && ty.name.as_str() == well_known::EMPTY) {
            return None;
        }
        let message = format!("the {side} of RPC `{}` is called `{name}`", method.name.last());
        let finding =
            Finding::new(&method.name, file.at(&ty.span), message).anchor(file.at(&method.statement));
        Some(
            finding
                .label("not named after its RPC")
                .help(format!("use a message called `{short}` or `{long}`")),
        )
    });
    findings.collect()
}
