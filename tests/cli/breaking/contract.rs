//! The breaking rules that buf does not have.

use insta::assert_snapshot;
use proptest::prelude::*;

use super::{changed, proto, rows, rules};
use crate::support::{Project, seeded};

/// A revision, the next one, and the findings at the wire level.
const CHANGES: &str = "
    message M { bool a = 1; bool b = 2; } | message M { bool b = 1; bool a = 2; } | field-renumbered p.M.b, field-renumbered p.M.a
    message M { bool a = 1; } | message M { bool c = 1; bool a = 2; } | field-renumbered p.M.a
    message M { bool a = 1; bool b = 2; } | message M { reserved 1; bool a = 2; } | field-renumbered p.M.a
    message M { bool a = 1; } | message M { reserved 1; bool a = 2; } |
    message M { bool a = 1; } | message M { bool c = 1 [deprecated = true]; bool a = 2; } |
    message M { bool a = 1; } | message M { bool c = 1; string a = 2; } |
    message M { bool a = 1; string b = 2; } | message M { string b = 1; bool a = 2; } | field-wire-compatible-type p.M.b, field-wire-compatible-type p.M.a
    enum E { Z = 0; A = 1; } | enum E { Z = 0; B = 1; A = 2; } | enum-value-renumbered p.E.A
    enum E { option allow_alias = true; Z = 0; A = 0; } | enum E { Z = 0; A = 1; } |
    message M {} service S { rpc R(M) returns (M); } | message M {} service T { rpc R(M) returns (M); } | rpc-removed p.S.R
    message M {} service S { rpc R(M) returns (M) { option deprecated = true; } } | message M {} service S {} |
    message M {} service S { option deprecated = true; rpc R(M) returns (M); } | message M {} |
    message M { int32 a = 1; } | message M { int32 a = 1; string b = 2 [(buf.validate.field).string.min_len = 1]; } | validation-tightened p.M.b
    message M { int32 a = 1; } | message M { int32 a = 1; optional string b = 2 [(buf.validate.field).string.min_len = 1]; } |
    message M { int32 a = 1; } | message M { int32 a = 1; string b = 2 [(buf.validate.field).string.max_len = 9]; } |
    message M { optional int32 a = 1 [(validate.rules).int32.gt = 0]; } | message M { int32 a = 1 [(validate.rules).int32.gt = 0]; } | validation-tightened p.M.a
    message M { oneof o { int32 a = 1; } } | message M { oneof o { option (validate.required) = true; int32 a = 1; } } | validation-tightened p.M.o
    message M { oneof o { option (validate.required) = true; int32 a = 1; } } | message M { oneof o { option (buf.validate.oneof).required = true; int32 a = 1; } } |
    message M { option (validate.disabled) = true; int32 a = 1 [(validate.rules).int32.gt = 0]; } | message M { int32 a = 1 [(validate.rules).int32.gt = 0]; } | validation-tightened p.M.a
    message M { int32 a = 1; } | message M { option (buf.validate.message).cel_expression = 'this.a > 0'; int32 a = 1; } | validation-tightened p.M
    message M { M a = 1; M b = 2; } | message M { option (buf.validate.message).oneof = {fields: ['a', 'b']}; M a = 1; M b = 2; } | validation-tightened p.M
    message M { M a = 1; } | message M { option (buf.validate.message).oneof = {fields: ['a', 'b']}; M a = 1; M b = 2; } |
";

#[test]
fn each_change_has_its_findings() {
    for [before, after, expected] in rows(CHANGES) {
        assert_eq!(
            changed(before, after).findings("breaking --against HEAD").join(", "),
            expected,
            "{after}"
        );
    }
}

/// A field's type, its old and new rules, and what is said. `B` is protovalidate, and `P` protoc-gen-validate.
const RULES: &str = r#"
    int32 | B.int32.gte = 10 | B.int32.gte = 100 | 10 was valid
    int32 | B.int32.gte = 10 | B = {int32 {gt: 0x9}} |
    int32 | P.int32 = {gt: 0, lt: 5} | B.int32 = {in: [1, 2, 3, 4]} |
    int32 | B.int32 = {gt: 10, lt: 5} | B.int32 = {gt: 10, lt: 4} | 4 was valid
    int32 | B.int32.gt = 0 | B.int32.gt = 0, B.required = true |
    int32 | B.int32.gt = 5, B.ignore = IGNORE_IF_ZERO_VALUE | B.int32.gt = 5 | a message without it was valid
    int32 | B.int32.gt = 5 | B.int32.gt = 9, B.ignore = IGNORE_ALWAYS |
    uint32 | deprecated = false | B.uint32.gte = 0 |
    double | B.double.lte = 1 | B.double.lt = 1.0 | 1.0 was valid
    float | B.float.gt = 0.1 | B.float.gte = 1e-1f |
    google.protobuf.Duration | B.duration.lt.seconds = 2 | B.duration.lt = {seconds: 1, nanos: 500000000} | 1.999999999s was valid
    M | deprecated = false | P.message.required = true | a message without it was valid
    M | P.message.required = true | B.required = true |
    M | P.message.skip = true | B.required = false | the rules of its type
    string | B.string.max_len = 9 | B.string.max_len = 8 | max_len: 8
    string | B.string.max_bytes = 9 | B.string.max_len = 9 |
    string | B.string.max_len = 9 | B.string.max_bytes = 9 | max_bytes: 9
    string | B.required = true | B.string.min_len = 1 |
    string | B.string.uuid = true | B.string.uuid = true, B.required = true |
    string | P.string = {email: true, ignore_empty: true} | B.string.email = true | a message without it was valid
    string | B.string.ipv4 = true | B.string.address = true |
    string | B.string.ip = true | B.string.ipv4 = true | ipv4: true
    string | B.string.prefix = "ab" | B.string = {prefix: "a", contains: "b", min_len: 2} |
    string | B.string = {in: ["a", "bc"]} | B.string.pattern = "^[a-c]+$" |
    string | B.string = {in: ["a", "bc"]} | B.string.in = "a" | "bc" was valid
    string | B.string.pattern = "^a*$" | B.string.pattern = "^[ab]*$" |
    string | B.string.pattern = "^[ab]*$" | B.string.pattern = "^a*b*$" | "ba" was valid
    string | B.string.pattern = "^\\w{1,9}$" | B.string = {pattern: "^[[:alnum:]_-]*$", max_bytes: 9} |
    string | B.string.pattern = "^.{1,9}$" | B.string.max_bytes = 35 | was valid
    string | B.string.uuid = true | B.string = {pattern: "^[-a-zA-Z0-9]+$", max_len: 36} |
    string | B.string.max_len = 900 | B.string.max_len = 99 | a text of 100 bytes was valid
    string | B.string.max_len = 90000 | B.string.max_len = 9999 | what was valid may be refused
    string | B.string.pattern = "a.{30}$" | B.string.pattern = "[ab].{30}$" | not compared
    string | B.string.email = true | B.string.pattern = "@" | not compared
    bytes | B.bytes.prefix = "\xff\xfe" | B.bytes.contains = "\xfe" |
    string | B.cel_expression = "this != 'a'" | B.cel = {id: "x", expression: "this!='a'"} |
    string | B.cel_expression = "this != 'a'" | B.cel_expression = "this != 'b'" | not compared
    string | B.string.(mine) = 1 | B.string.(mine) = 2 | not compared
    string | B = {a = 1} | B = {a = 2} | not compared
    repeated string | B.repeated.max_items = 3 | B.repeated.max_items = 2 | a count of 3 was valid
    repeated string | B.repeated.min_items = 1 | B.required = true, B.repeated.items.string.max_len = 2 | items.string
    map<string, M> | deprecated = false | P.map.keys.string.min_len = 1 | "" was valid
"#;

fn with_rules(ty: &str, rules: &str) -> String {
    let rules =
        rules.replace("B.", "B .").replace("B ", "(buf.validate.field)").replace("P.", "(validate.rules).");
    format!("message M {{ {ty} a = 1 [{rules}]; }}")
}

#[test]
fn validation_rules_are_compared_by_what_they_accept() {
    for [ty, before, after, expected] in rows(RULES) {
        let run =
            changed(&with_rules(ty, before), &with_rules(ty, after)).run("breaking --against HEAD").exits(0);
        assert_eq!(
            run.stdout.matches("[validation-tightened]").count(),
            usize::from(!expected.is_empty()),
            "{after}: {run}"
        );
        run.says(if expected.is_empty() { "no breaking change" } else { expected });
    }
}

/// A lower bound, an upper one and the excluded numbers, each of which may be absent.
type Bounds = (Option<(bool, i32)>, Option<(bool, i32)>, Vec<i32>);

fn bounds() -> impl Strategy<Value = Bounds> {
    let bound = || prop::option::of((any::<bool>(), -3..4));
    (bound(), bound(), prop::collection::vec(-3..4, 0..3))
}

fn accepts((lower, upper, excluded): &Bounds, value: i32) -> bool {
    let is_above = lower.is_none_or(|(or_equal, bound)| value > bound || (or_equal && value == bound));
    let is_below = upper.is_none_or(|(or_equal, bound)| value < bound || (or_equal && value == bound));
    let is_reversed = lower.zip(*upper).is_some_and(|((_, lower), (_, upper))| lower > upper);
    !excluded.contains(&value) && if is_reversed { is_above || is_below } else { is_above && is_below }
}

fn message_with(number: usize, (lower, upper, excluded): &Bounds) -> String {
    let bound = |key: &str, it: &Option<(bool, i32)>| {
        it.map(|(or_equal, bound)| format!("{key}{}: {bound}", if or_equal { "e" } else { "" }))
            .unwrap_or_default()
    };
    let rules = format!("B.int32 = {{{} {} not_in: {excluded:?}}}", bound("gt", lower), bound("lt", upper));
    with_rules("int32", &rules).replace("message M", &format!("message M{number}"))
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn bounds_are_tighter_just_if_some_number_is_newly_refused(pairs in prop::collection::vec((bounds(), bounds()), 200)) {
        let (before, after): (String, String) =
            pairs.iter().enumerate().map(|(n, (old, new))| (message_with(n, old), message_with(n, new))).unzip();
        let tighter = pairs.iter().enumerate().filter(|(_, (old, new))| (-5..6).any(|it| accepts(old, it) && !accepts(new, it)));
        let expected: Vec<String> = tighter.map(|(n, _)| format!("validation-tightened p.M{n}.a")).collect();
        prop_assert_eq!(changed(&before, &after).findings("breaking --against HEAD"), expected);
    }
}

/// The old and the new `google.api.http`, and the route that is lost.
const ROUTES: &str = r#"
    = {get: "/v1/{a}"} | .get = "/v2/{a}" | GET /v1/{a}
    = {get: "/v1/{a}"} | .custom = {kind: "GET", path: "/v1/{a=*}"} |
    = {get: "/v1/{a}"} | = {get: "/v2/{a}" additional_bindings [{post: "/x"}, {get: "/v1/{a}"}]} |
    = {get: "/v1" additional_bindings {get: "/x"}} | .get = "/v1" | GET /x
    .get = "/v1/{a=x/*}" | .get = "/v1/{a=**}" |
    .get = "/v1/{a=**}" | .get = "/v1/{a}" | GET /v1/{a=**}
    .get = "/v1/{a}/{b}" | .get = "/v1/{b}/{a}" | GET /v1/{a}/{b}
    .post = "/v1/{a}:stop" | .post = "/v1/{a}:halt" | POST /v1/{a}:stop
    = {post: "/v1" body: "*"} | = {post: "/v1" body: "a"} | POST /v1 (body: *)
    .get = "/v1/{a}" | .get = "/v1/{a" | not compared
"#;

fn with_route(fields: &str, route: &str) -> String {
    format!(
        "message M {{ {fields} }}\nservice S {{\n  rpc R(M) returns (M) {{ option (google.api.http){route}; }}\n}}"
    )
}

#[test]
fn routes_are_compared_by_the_requests_that_they_take() {
    let fields = "string a = 1; string b = 2;";
    for [before, after, lost] in rows(ROUTES) {
        let run =
            changed(&with_route(fields, before), &with_route(fields, after)).run("breaking --against HEAD");
        assert_eq!(
            run.stdout.matches("[http-route-changed]").count(),
            usize::from(!lost.is_empty()),
            "{after}: {run}"
        );
        run.exits(0).says(lost);
    }
    let renamed =
        changed(&with_route("string a = 1;", ".get = '/{a}'"), &with_route("string c = 1;", ".get = '/{c}'"));
    assert_eq!(rules(&renamed, "wire"), [""; 0]);
    renamed.write("api/a.proto", proto(&with_route("reserved 1; string name = 2;", ".get = '/{name}'")));
    assert_eq!(rules(&renamed, "wire"), [""; 0]);
}

#[test]
fn findings_say_what_an_old_program_meets() {
    let order =
        |fields: &str, route: &str| with_route(&format!("\n  {}\n", fields.replace("; ", ";\n  ")), route);
    let project = changed(
        &order(
            "bool paid = 1; bool sent = 2; int32 count = 3 [(buf.validate.field).int32.gte = 1];",
            ".get = '/v1'",
        ),
        &order(
            "bool open = 1; bool paid = 2; int32 count = 3 [(buf.validate.field).int32.gte = 5];",
            ".get = '/v2'",
        ),
    );
    assert_snapshot!(project.run("breaking --against HEAD").exits(1));
}

#[test]
fn a_change_that_a_rule_of_buf_reports_is_not_reported_again() {
    let project = changed(
        "message M { bool a = 1; bool b = 2; } service S { rpc R(M) returns (M); }",
        "message M { bool b = 1; bool a = 2; }",
    );
    let own = |level: &str| {
        let mut found = rules(&project, level);
        found.retain(|rule| rule.ends_with("renumbered") || rule == "rpc-removed");
        found.len()
    };
    assert_eq!(["wire", "wire-json", "package", "file", "buf"].map(own), [3, 1, 0, 0, 0]);
    assert_eq!(own("file --allow field-same-name,field-same-json-name,service-no-delete"), 3);
}

#[test]
fn a_service_that_moves_to_another_module_keeps_its_rpcs() {
    let service = proto("message M {} service S { rpc R(M) returns (M); }");
    let config = "version: v2\nmodules: [{path: a}, {path: b}]\nbreaking: {use: [WIRE]}\n";
    let project = Project::new(&[("buf.yaml", config), ("a/a.proto", &service)]);
    project.commit();
    project.remove("a/a.proto");
    project.write("b/b.proto", service);
    assert_eq!(rules(&project, "buf"), [""; 0]);
}
