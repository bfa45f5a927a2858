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
    message M { bool a = 1; } | message M { reserved 1; bool a = 2; } | field-renumbered p.M.a
    message M { bool a = 1; } | message M { reserved 1; string a = 2; } |
    message M { bool a = 1 [deprecated = true]; } | message M { reserved 1; bool a = 2; } |
    message M { bool isOn = 1; } | message M { bool is_new = 1; bool is_on = 2; } | field-renumbered p.M.is_on
    enum Gear { LOW = 0; HIGH = 1; } | enum Gear { GEAR_LOW = 0; GEAR_HIGH = 1; GEAR_VERY_HIGH = 2; } |
    enum Gear { Low = 0; High = 1; } | enum Gear { GEAR_NONE = 0; GEAR_LOW = 1; GEAR_HIGH = 2; } | enum-value-renumbered p.Gear.GEAR_LOW, enum-value-renumbered p.Gear.GEAR_HIGH
    enum E { OLD_ON = 0; OLD_OFF = 1; } | enum E { NEW_OFF = 0; NEW_ON = 1; } | enum-value-renumbered p.E.NEW_OFF, enum-value-renumbered p.E.NEW_ON
    enum E { Z = 0; FAST = 1; } | enum E { Z = 0; QUICK = 1; VERY_FAST = 2; } |
    enum E { Z = 0; A = 1; } | enum E { Z = 0; reserved 1; A = 2; } | enum-value-renumbered p.E.A
    message M { optional int32 a = 1 [(buf.validate.field).required = true]; } | message M { int32 a = 1 [(buf.validate.field).required = true]; } | validation-tightened p.M.a
    message M { int32 a = 1 [(buf.validate.field).required = true]; } | message M { optional int32 a = 1 [(buf.validate.field).required = true]; } |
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
    string | P.string.uri = true | B.string.uri = true | of protovalidate
    string | B.string.uri = true | P.string.uri = true |
    string | P.string.uuid = true | B.string.uuid = true |
    string | B.string.ip = true | P.string.ip = true | "fe80::1%en0" was valid
    repeated string | P.repeated.items.string.hostname = true | B.repeated.items.string.hostname = true | "node.1" was valid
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
    .post = "/v1/{a}" | = {post: "/v1/{a}" body: "*"} | POST /v1/{a}
    .post = "/v1/{a}/{b}" | = {post: "/v1/{a}/{b}" body: "*"} |
    = {post: "/v1/{a}" body: "b"} | .post = "/v1/{a}" | POST /v1/{a} (body: b)
    .get = "/v1/{a}" | .get = "/v1/{a" | not compared
"#;

fn with_route(fields: &str, route: &str) -> String {
    format!(
        "message M {{ {fields} }}\nservice S {{\n  rpc R(M) returns (google.protobuf.Empty) {{ option (google.api.http){route}; }}\n}}"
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
        run.exits(i32::from(!lost.is_empty())).says(lost);
    }
    let renamed =
        changed(&with_route("string a = 1;", ".get = '/{a}'"), &with_route("string c = 1;", ".get = '/{c}'"));
    assert_eq!(rules(&renamed, "wire"), [""; 0]);
    renamed.write("api/a.proto", proto(&with_route("reserved 1; string name = 2;", ".get = '/{name}'")));
    assert_eq!(rules(&renamed, "wire"), [""; 0]);
}

/// Two routes in the order of their RPCs, and whether the second takes over the first.
const RIVALS: &str = "
    get: '/v1/recent' | get: '/v1/{a}' | yes
    get: '/v1/{a}' | get: '/v1/recent' |
    get: '/v1/{a}' | get: '/v1/{b}' | yes
    get: '/v1/recent' | post: '/v1/{a}' |
    get: '/v1/x/{a}' | get: '/v1/{a=**}' | yes
    get: '/v1/x/{a}' | get: '/v1/{a}' |
    get: '/v1' | get: '/v1/{a}' |
    post: '/v1/{a}:stop' | post: '/v1/{a}' | yes
    post: '/v1/{a}' | post: '/v1/{a}:stop' |
";

#[test]
fn a_later_route_that_matches_all_of_an_old_one_takes_it_over() {
    let rpc = |name: &str, route: &str| {
        format!("rpc {name}(M) returns (M) {{ option (google.api.http) = {{{route}}}; }}")
    };
    let service = |rpcs: &[&str]| {
        format!("message M {{ string a = 1; string b = 2; }} service S {{ {} }}", rpcs.concat())
    };
    for [old, new, is_taken] in rows(RIVALS) {
        let (old, new) = (rpc("Old", old), rpc("New", new));
        let project = changed(&service(&[&old]), &service(&[&old, &new]));
        let expected = if is_taken.is_empty() { "" } else { "http-route-changed p.S.New" };
        assert_eq!(project.findings("breaking --against HEAD").concat(), expected, "{new}");
        project.write("api/a.proto", proto(&service(&[&new, &old])));
        assert_eq!(rules(&project, "wire"), [""; 0], "{new}");
    }
}

const LIBRARY: &str = "
message Ask { string shelf_id = 1; Book book = 2; int32 page_size = 3; Order order = 4; }
message Book { string title = 1; map<string, Tag> tags = 2; string isbn = 3 [deprecated = true]; }
message Tag { string label = 1; }
enum Order { NEWEST = 0; }
message Reply { Page page = 1; string trace = 2; }
message Page { int32 row_count = 1; Mood mood = 2; }
enum Mood { CALM = 0; }
message Inner { string secret = 1; }
service S {
  rpc Put(Ask) returns (Reply) { option (google.api.http) = {put: '/v1/{shelf_id}' body: 'book' response_body: 'page'}; }
  rpc Plain(Inner) returns (Inner);
}";

/// A text of the schema, what replaces it, and the subject of the finding.
const NAMES: &str = "
    title | heading | p.Book.heading
    label | text | p.Tag.text
    title = 1 | heading = 1 [json_name = 'title'] |
    page_size = 3 | limit = 3 [json_name = 'pageSize'] | p.Ask.limit
    row_count = 1 | rows = 1 [json_name = 'rowCount'] |
    row_count = 1 | row_count = 1 [json_name = 'rows'] | p.Page.row_count
    NEWEST | ORDER_NEWEST | p.Order.ORDER_NEWEST
    NEWEST = 0; | option allow_alias = true; LATEST = 0; NEWEST = 0; |
    CALM = 0; | option allow_alias = true; QUIET = 0; CALM = 0; | p.Mood.QUIET
    shelf_id | shelf |
    book | volume |
    trace | span |
    isbn | old_isbn |
    secret | key |
    Tag | Label |
";

#[test]
fn names_count_where_a_route_shows_them() {
    for [from, to, subject] in rows(NAMES) {
        let found = changed(LIBRARY, &LIBRARY.replace(from, to)).findings("breaking --against HEAD");
        assert_eq!(found.concat().trim_start_matches("http-route-changed "), subject, "{to}");
    }
}

#[test]
fn a_field_that_moved_is_not_told_to_reserve_its_number() {
    let run =
        changed("message M { bool a = 5; }", "message M { bool a = 2; }").run("breaking --against HEAD");
    let run =
        run.exits(1).says("field `a` of `M` moved from 5 to 2").says("move it back to 5").says("1 error");
    assert!(!run.stdout.contains("add `reserved"));
}

#[test]
fn defined_only_tightens_when_an_enum_of_another_file_loses_a_value() {
    let fields = "E one = 1 [(buf.validate.field).enum.defined_only = true]; E free = 2;
        map<string, E> many = 3 [(validate.rules).map.values.enum.defined_only = true];";
    let project = Project::new(&[
        ("a.proto", &proto(&format!("import 'e.proto'; message M {{ {fields} }}"))),
        ("e.proto", &proto("enum E { Z = 0; A = 1; }")),
    ]);
    project.commit();
    project.edit("e.proto", "A = 1;", "A = 1; B = 2;");
    assert_eq!(rules(&project, "wire"), [""; 0]);
    project.edit("e.proto", "A = 1;", "reserved 1;");
    assert_eq!(
        project.findings("breaking --against HEAD"),
        ["validation-tightened p.M.one", "validation-tightened p.M.many"]
    );
    project.run("breaking --against HEAD").says("1 was valid");
}

#[test]
fn an_unknown_edition_is_refused() {
    let project = Project::new(&[("a.proto", "edition = '2027';\nmessage M {}\n")]);
    project.refuses("lint", "knows the editions \"2023\", \"2024\" and \"2026\"");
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
