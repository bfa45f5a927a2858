//! Schemas that protox lets through and protoc refuses.

use crate::support::Project;

const PROTO2: &str = "proto2";
const PROTO3: &str = "proto3";

const IMPORTED: &str = r#"syntax = "proto2"; import "google/protobuf/descriptor.proto"; import "tag.proto";
enum Closed { ONE = 1; }
message Base { extensions 1 to 9; }
message Bounds { required int32 low = 1; optional Closed kind = 2; optional Tag tag = 3; repeated Tag tags = 4; }
extend google.protobuf.FileOptions {
  optional Bounds bounds = 5000;
  optional int32 misplaced = 5001 [targets = TARGET_TYPE_FIELD];
}
extend google.protobuf.FieldOptions { optional int32 unit = 5000; }"#;

const WRONG: &[(&str, &str)] = &[
    (PROTO3, "message Ping {} service Probe { rpc Ping(Ping) returns (Ping); }"),
    (PROTO3, "message bool {} service Probe { rpc Ask(bool) returns (bool); }"),
    (PROTO3, "message Size { int32 unit = 1 [(unit) = 2]; }"),
    (PROTO2, "message Box { oneof Base { int32 b = 1; } extend Base { optional int32 e = 1; } }"),
    (PROTO3, "message Box { oneof pick { ; int32 b = 1; } }"),
    (PROTO2, "extend Base {}"),
    (PROTO2, "extend Base { optional int32 size = 1 [json_name = \"s\"]; }"),
    (PROTO2, "extend Base { repeated Base list = 1 [packed = true]; }"),
    (PROTO2, "message Box { optional Closed kind = 1 [lazy = true]; }"),
    (PROTO3, "message Box { map<string, int64> ids = 1 [jstype = JS_STRING]; }"),
    (PROTO3, "message Box { map<string, bool> ids = 1; repeated IdsEntry more = 2; }"),
    (PROTO3, "service Probe { option features.enum_type = OPEN; }"),
    (PROTO2, "option optimize_for = LITE_RUNTIME; extend Base { optional int32 size = 1; }"),
    (PROTO2, "option (misplaced) = 1;"),
    (PROTO3, "option (bounds).low = 1; option (bounds).tag.text = ''; option (bounds).tag.text = 'a';"),
    (PROTO2, "option (bounds) = { kind: ONE };"),
    (PROTO2, "option (bounds) = { low: 1 kind: 2 };"),
    (PROTO2, "message Box { optional double side = 1 [default = 01.5]; }"),
    (PROTO3, "// \0\nmessage Box {}"),
];

const EVERYDAY: &[(&str, &str)] = &[
    (
        PROTO3,
        "message Ping {} service Probe { rpc Ping(.Ping) returns (.Ping) { option deprecated = true; } }",
    ),
    (PROTO3, "message Size { int32 side = 1 [(unit) = 2]; } message Other { int32 unit = 1; };"),
    (
        PROTO3,
        "message Box { map<string, Box> ids = 1; Box inner = 2 [lazy = true]; int64 n = 3 [jstype = JS_STRING]; }",
    ),
    (PROTO2, "option optimize_for = SPEED; extend Base { repeated Closed list = 1 [packed = true]; }"),
    (PROTO2, "option (bounds) = { low: 1 kind: ONE };"),
    (PROTO3, "option (bounds).low = 1; option (bounds).tags = { text: 'a' }; option (bounds).tags = {};"),
];

fn project(syntax: &str, body: &str) -> Project {
    Project::new(&[
        ("protowarden.toml", "[[generate]]\nfiles = [\"a.proto\"]\nplugins = [\"prost\"]\n"),
        ("a.proto", &format!("syntax = \"{syntax}\"; import \"imported.proto\";\n{body}")),
        ("imported.proto", IMPORTED),
        ("tag.proto", "syntax = \"proto3\"; message Tag { string text = 1; }"),
    ])
}

#[test]
fn protox_alone_takes_the_everyday_form_of_a_construct_and_no_other() {
    for (syntax, body) in WRONG {
        project(syntax, body).refuses("generate --compiler protox", "so that protoc can take this target");
    }
    for (syntax, body) in EVERYDAY {
        project(syntax, body).run("generate --compiler protox").exits(0);
    }
}

#[test]
fn a_fault_in_an_imported_file_counts() {
    let project = project(PROTO3, "message Box {}");
    project.write("imported.proto", "syntax = \"proto3\"; message Text { string text = 1 [packed = true]; }");
    project.refuses("generate --compiler protox", "imported.proto has a field that only protoc can check");
}

#[test]
#[ignore = "needs protoc"]
fn protoc_agrees_on_which_are_wrong() {
    for (syntax, body) in WRONG {
        project(syntax, body).with_real_tools().run("generate").exits(2).says("correct the schema");
    }
    for (syntax, body) in EVERYDAY {
        project(syntax, body).with_real_tools().run("generate --compiler protoc").exits(0);
    }
}
