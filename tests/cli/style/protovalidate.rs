//! The rule `protovalidate`.

use insta::assert_snapshot;

use crate::support::Project;

/// A field's type, its rules, and what is wrong with them.
const FIELDS: &str = r#"
    string | .string = {min_len: 1, max_len: 9, pattern: "^[\\w-.]+$", example: "a-b"} |
    google.protobuf.Int64Value | .int64 = {gt: 9, lt: 2} |
    other.Kind | .enum.defined_only = true |
    map<string, int32> | .map = {keys {string {min_len: 1}} values {int32 {gt: 0}}} |
    repeated int32 | .cel = {id: "a.b", expression: "this.all(i, v, v > i) && this[?0].orValue(1) > 0"} |
    bytes | .bytes = {prefix: "\xff", min_len: 2} |
    string | .string = {uuid: true, max_len: 32} | nothing meets
    string | .int32.gt = 1 | has `int32` rules for the type `string`
    repeated string | .string.min_len = 1 | for the type `repeated string`
    map<string, int32> | .map.values.string.min_len = 1 | has `string` rules for the type `int32`
    M | .enum.const = 1 | has `enum` rules for the type `M`
    int32 | .int32 = {gt: 1, lt: 2} | nothing meets
    uint32 | .uint32 = {gte: 5, in: [1, 2]} | nothing meets
    double | .double = {gte: 1, lte: 1.0} | the same `gte` and `lte`
    string | .string = {min_len: 9, max_len: 2} | nothing meets
    string | .string = {prefix: "éé", max_bytes: 3} | nothing meets
    string | .string = {suffix: "ab", not_contains: "a"} | nothing meets
    string | .string = {len: 2, min_len: 1} | `min_len` beside `len`
    string | .string = {const: "a", max_len: 1} | `max_len` beside `const`
    bytes | .bytes.pattern = "(a" | does not parse: unclosed group
    string | .string = {prefix: "a", example: ["ab", "b"]} | an example, "b", that breaks
    repeated M | .repeated.unique = true | only scalars
    repeated int32 | .repeated = {min_items: 2, max_items: 1} | nothing meets
    repeated int32 | .repeated.items.required = true | always there
    optional int32 | .ignore = IGNORE_IF_ZERO_VALUE | ignored anyway
    google.protobuf.Duration | .duration.lt = {seconds: 1, nanos: -1} | out of range
    google.protobuf.Timestamp | .timestamp = {lt_now: true, gt_now: true} | nothing meets
    string | .cel_expression = "this.size() >" | CEL that does not parse
    string | .cel_expression = "duration(this) < duration('-1h.5ms') + duration('0') && this.matches('^a')" |
    string | .cel_expression = "timestamp(this) > timestamp('2024-02-29T23:59:59.25-07:00')" |
    repeated string | .cel_expression = "this.all(it, duration(it) < duration('1d'))" | "1d", which is no duration
    string | .cel_expression = "[{1: timestamp('2023-02-29T00:00:00Z')}].size() > 0" | which is no timestamp
    string | .cel_expression = "timestamp(this) > timestamp('2023-02-01')" | which is no timestamp
    string | .cel_expression = "this.matches('(a')" | a pattern that does not parse
    double | .double.gt = nan | has `nan` in `gt`
    float | .float = {not_in: [1, nan]} | has `nan` in `not_in`
    string | .cel = {id: "a b", expression: "true"} | malformed
"#;

fn with_body(body: &str) -> Project {
    let imports =
        ["buf/validate/validate", "other/kind"].map(|name| format!("import '{name}.proto';")).concat();
    let schema = format!("syntax = 'proto3';\npackage p;\n{imports}\nmessage M {{\n  {body}\n}}\n");
    Project::new(&[("a.proto", &schema), ("buf.yaml", "version: v2\nlint:\n  use: [PROTOVALIDATE]\n")])
}

#[test]
fn each_fault_is_named_with_no_import_on_disk() {
    for line in FIELDS.trim().lines() {
        let [ty, rules, fault] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let run = with_body(&format!("{ty} a = 1 [(buf.validate.field){rules}];")).run("lint --style");
        assert_eq!(
            run.stdout.matches("[protovalidate]").count(),
            usize::from(!fault.is_empty()),
            "{line}\n{run}"
        );
        run.exits(i32::from(!fault.is_empty())).says(fault);
    }
}

#[test]
fn a_finding_points_at_the_key_and_can_be_ignored_as_in_buf() {
    let project = with_body(
        "option (buf.validate.message).cel = {id: 'a', expression: 'true'};
  option (buf.validate.message).cel = {id: 'a', expression: 'false'};
  string name = 1 [(buf.validate.field) = {
    required: true
    string: {min_len: 1, pattern: '[a'}
  }];
  // buf:lint:ignore PROTOVALIDATE
  string ignored = 2 [(buf.validate.field).bool.const = true];",
    );
    assert_snapshot!(project.run("lint --style").exits(1));
}

#[test]
fn a_oneof_rule_lists_fields_of_its_message_once() {
    let lint = |lists: &[&str]| {
        let rules =
            lists.iter().map(|list| format!("option (buf.validate.message).oneof = {{fields: [{list}]}};"));
        with_body(&format!("{} string a = 1; string b = 2;", rules.collect::<String>())).run("lint --style")
    };
    lint(&["'a', 'b'"]).exits(0);
    lint(&[""]).exits(1).says("with no fields");
    lint(&["'a', 'c'"]).exits(1).says("the unknown field \"c\"");
    lint(&["'a', 'a'"]).exits(1).says("lists \"a\" again");
    lint(&["'a', 'b'", "'b'"]).exits(1).says("lists \"b\" again");
}

#[test]
fn no_expression_is_too_deep_or_too_odd() {
    let deep = ["(".repeat(50_000), "!".repeat(50_000), "a.".repeat(20_000), "1+".repeat(20_000)];
    for text in deep.iter().map(String::as_str).chain([
        "'é",
        "\\\\u",
        "0x",
        "9999999999999999999999",
        "has(1)",
        "[\\\\",
        "`",
    ]) {
        let rules = format!("{{cel_expression: \"{text}\", string {{pattern: \"{text}\"}}}}");
        let run = with_body(&format!("string a = 1 [(buf.validate.field) = {rules}];"))
            .run("lint --style --format json");
        assert_eq!(run.code, Some(1), "{text:.20}: {}", run.stderr);
    }
}
