//! protox beside protoc, on schemas that were written to tell them apart.

mod golden;
mod validity;

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{BINARY, Project, REPOSITORY, protoc, seeded};

/// The schema, split where a comment may stand.
const PIECES: [&str; 16] = [
    "",
    "syntax = \"proto3\";",
    "option java_package = \"a\";",
    "message M {",
    "int32 a =",
    "1 [json_name = \"b\", deprecated = true];",
    ";",
    "oneof o {",
    "M m = 2;",
    "}",
    "reserved 3, 5 to 9;",
    "map<string, E> e = 4; }",
    "enum E { Z = 0;",
    "};",
    "service S { rpc R(M) returns (stream M) {",
    "} }",
];

fn gap() -> impl Strategy<Value = String> {
    let part = select(vec![
        "\n",
        "\n",
        " ",
        "\t",
        "// line\n",
        "//\n",
        "/* block */",
        "/**/",
        "/** é\n\n   * two\n\t*/",
        "/*\n**/",
    ]);
    prop::collection::vec(part, 0..5).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    #[ignore = "needs protoc"]
    fn the_request_is_protocs_wherever_comments_stand(gaps in prop::collection::vec(gap(), PIECES.len()), end in select(vec!["", "// last"])) {
        let project = Project::with_plugin(Vec::new());
        let text: String = PIECES.iter().zip(&gaps).flat_map(|(piece, gap)| [*piece, gap]).chain([end]).collect();
        project.write("a.proto", &text);
        project.program(&protoc(), "--plugin=protoc-gen-x=./plugin --x_out=. a.proto").exits(0);
        let theirs = std::fs::read(project.outside("plugin.request")).unwrap();
        project.run("generate --compiler protox").exits(0);
        prop_assert!(std::fs::read(project.outside("plugin.request")).unwrap() == theirs, "{text}");
    }
}

const OPTIONS: &str =
    "syntax = \"proto3\"; option go_package = \"x/o\"; import \"google/protobuf/descriptor.proto\";
message Rule { int32 low = 1; string text = 2; map<string, int32> limits = 3; double ratio = 4; }
extend google.protobuf.FieldOptions {
  Rule rule = 5002;
  repeated int32 marks = 5001 [packed = false];
  int32 draft = 5003 [retention = RETENTION_SOURCE];
}";

/// Schemas, and who must take each: `protox`, `protoc`, or nobody, as protoc rejects it.
const CASES: &[(&str, &str)] = &[
    (
        "protox",
        "message M { optional float a = 1 [default = 1.5]; optional bytes b = 2 [default = \"\\xff\\n\"]; optional int32 c = 3 [default = 0x10]; }",
    ),
    (
        "protox",
        "message M {\n// Above.\noptional group G = 1 { // Beside.\n} extensions 9; } extend M { optional int32 e = 9; }",
    ),
    (
        "protox",
        "message M { optional int32 a = 1 [(rule).text = \"x\", (marks) = 2, (rule).low = 0, (marks) = 1]; }",
    ),
    ("protoc", "message M { optional float a = 1 [default = 1e10]; }"),
    ("protoc", "message M { optional double a = 1 [default = 3.141592653589793]; }"),
    ("protoc", "message M { optional int32 a = 1 [(draft) = 1]; }"),
    (
        "protoc",
        "message M { optional int32 a = 1 [(rule) = { limits { key: \"b\" } limits { key: \"a\" } }]; }",
    ),
    ("protoc", "message M { optional int32 a = 1 [(rule) = { ratio: -0.0 }]; }"),
    (
        "protoc",
        "message M { extensions 1 [declaration = { number: 1, full_name: \".a\", type: \"int32\" }]; }",
    ),
    ("protoc", "message M { extensions 1; } extend M {\n// Above.\noptional group G = 1 {} }"),
    ("rejected", "message M { reserved 1 to 5, 3; }"),
    ("rejected", "message M { repeated string a = 1 [packed = true]; }"),
    ("rejected", "enum E { option allow_alias = true; A = 0; }"),
    ("rejected", "enum E { E_A = 0; A = 1; }"),
    ("rejected", "enum E { A = 1; } message M { map<int32, E> a = 1; }"),
    ("rejected", "message M { extensions 1; } extend M { optional int32 a = 1; optional int32 b = 1; }"),
];

#[test]
#[ignore = "needs Go and protoc"]
fn each_difference_is_repaired_or_handed_to_protoc() {
    for (taker, schema) in CASES {
        let text =
            format!("syntax = \"proto2\"; option go_package = \"x/a\"; import \"options.proto\";\n{schema}");
        let project =
            Project::new(&[("own/a.proto", &text), ("imported/options.proto", OPTIONS)]).with_real_tools();
        // This version embeds the options as it gets them, where later ones would hide a difference.
        let project = project.env("GO_PLUGIN", "v1.28.1").env("PROTOWARDEN", BINARY);
        project
            .program(&format!("{REPOSITORY}/hack/fidelity"), "own imported")
            .exits(0)
            .says(&format!("1 go-code\t{taker}"));
    }
}

#[test]
#[ignore = "needs protoc"]
fn an_edition_that_is_newer_than_the_plugin_is_refused() {
    let project = Project::with_plugin(Vec::new()).with_real_tools();
    // Supports editions, from proto2 up to 2023.
    project.write("../plugin.answer", b"\x10\x02\x18\xe6\x07\x20\xe8\x07");
    project.write("a.proto", "edition = \"2024\";");
    project.refuses("generate", "does not support edition 2024");
    project.edit("a.proto", "2024", "2023");
    project.run("generate").exits(0).says("goes to protoc 33.0");
}
