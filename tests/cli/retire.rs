use insta::assert_snapshot;

use crate::support::Project;

fn project(proto: &str) -> Project {
    Project::new(&[("a.proto", &proto.replace("POD", "k8s.io.api.core.v1.Pod"))])
}

#[test]
fn fields_go_with_their_comments_and_the_imports_that_only_they_used() {
    let project = project(
        "syntax = \"proto3\";

import \"google/protobuf/any.proto\";
// For pods.
import \"k8s.io/api/core/v1/generated.proto\";

message M {
  // Stays.
  bytes pod_bytes = 1;

  // Goes.
  POD pod = 2 [deprecated = true]; // Goes too.

  string note = 3 [deprecated = true];

  // Deprecated: use payload.
  POD other = 4 [deprecated = true];

  oneof choice {
    POD one = 5 [deprecated = true];
    bytes one_bytes = 6;
  }
  bytes payload = 7;

  oneof emptied {
    POD last = 8 [deprecated = true];
  }
  bytes last_bytes = 9;
}
",
    );
    project.commit();
    project.run("retire").exits(0);
    assert_snapshot!(project.read("a.proto"));
    project.run("retire").exits(0).says("nothing left to retire");
    project.run("breaking --against HEAD --level wire-json").exits(0);
}

#[test]
fn any_deprecated_field_can_be_named_and_editions_reserve_without_quotes() {
    let project =
        project("edition = \"2023\"; package p; message M { string note = 1 [deprecated = true]; }");
    for _ in 0..2 {
        project.run("retire M.note").exits(0);
        assert_eq!(
            project.read("a.proto"),
            "edition = \"2023\"; package p; message M { reserved 1; reserved note; }"
        );
    }
}

#[test]
fn what_is_not_safe_to_remove_is_refused() {
    let project = project(
        "message M { optional int32 live = 1; required int32 needed = 2 [deprecated = true]; optional POD pod = 3 [deprecated = true]; optional bytes token = 4; }\n\
         message N { optional int32 live = 1; }",
    );
    project.refuses("retire M.live", "it is not deprecated");
    project.refuses("retire M.needed", "required field");
    project.refuses("retire", "it has no peer");
    project.refuses("retire M.pdo", "did you mean `M.pod`?");
    project.refuses("retire live", "could be any of `M.live`, `N.live`");
}

#[test]
fn one_peer_does_not_stand_for_two_fields() {
    let proto = "message M { optional POD pod = 1 [deprecated = true]; optional POD pod_info = 2 [deprecated = true]; optional bytes pod_bytes = 3; }";
    project(proto).refuses("retire", "it has no peer");
}

#[test]
fn the_go_lines_that_still_use_a_field_are_listed() {
    let project = Project::copy_of("examples/scaler");
    let code = "package wire\n\nimport \"example.com/scaler/api\"\n\nfunc f(r *api.PriceRequest, job Job) {\n\t_ = r.GetStartTime()\n\
                \t_ = &api.PriceRequest{StartTime: nil}\n\t_ = job.StartTime\n\t_ = load(r).StartTime\n\t_ = global.StartTime\n}\n";
    project.write("wire/price_test.go", code);
    let before = project.files();
    project.run("retire --diff").exits(0).says("+  reserved 2;");
    assert_eq!(project.files(), before);
    assert_snapshot!(project.run("retire"));
}

#[test]
fn comments_of_other_declarations_stay_and_a_bare_peer_gets_the_documentation() {
    let project = project(
        "// The licence.
import \"k8s.io/api/core/v1/generated.proto\";
message M {
  optional int32 wait = 1; // In seconds,
                           // and never negative.
  // The pod to price.
  // Deprecated: use pod_bytes.
  optional POD pod = 2 [deprecated = true];
  optional bytes pod_bytes = 3;
  // About the choice.
  oneof choice {
    // A note on its own.

    POD last = 4 [deprecated = true]; // Deprecated, and
                                      // soon gone.
  }
  optional bytes last_bytes = 5;
}
",
    );
    project.run("retire").exits(0);
    assert_snapshot!(project.read("a.proto"));
}

#[test]
fn a_field_that_the_schema_still_uses_is_refused() {
    let old = "optional string old = 1 [deprecated = true];";
    for proto in [
        "message M { optional group Old = 1 [deprecated = true] {} optional Old other = 2; }".to_owned(),
        format!(
            "message M {{ {old} }} service S {{ rpc Get(M) returns (M) {{ option (google.api.http).get = '/{{old}}'; }} }}"
        ),
    ] {
        project(&proto).refuses("retire M.old", "it is still used here");
    }
    let in_option = format!(
        "message M {{ {old} }} extend google.protobuf.FileOptions {{ optional M m = 5000; }} option (m) = {{ old: 'x' }};"
    );
    project(&in_option).refuses("retire M.old", "an option may name it");
}

#[test]
fn an_enum_value_and_an_rpc_go_and_the_go_that_needs_them_is_an_error() {
    let project = crate::uses::shop();
    project.refuses("retire LEVEL_HIGH", "it is not deprecated");
    project.edit("pb/shop.proto", "= 0;", "= 0 [deprecated = true];");
    project.refuses("retire LEVEL_UNSPECIFIED", "an enum's first value is its default");
    project.edit("pb/shop.proto", "HIGH = 1;", "HIGH = 1 [deprecated = true];");
    project.edit("pb/shop.proto", "(Order);", "(Order) { option deprecated = true; }");
    let run = project.run("retire --go --no-verify LEVEL_HIGH Shop.Place").exits(1);
    assert_snapshot!(run.stdout + &project.read("pb/shop.proto"));
    project.run("retire LEVEL_HIGH").exits(0).says("nothing left to retire");
}

#[test]
fn a_number_that_an_alias_keeps_is_not_reserved() {
    let project = project("enum E { option allow_alias = true; A = 0; B = 0 [deprecated = true]; }");
    project.run("retire E.B").exits(0);
    assert_eq!(project.read("a.proto"), "enum E { A = 0; reserved \"B\"; }");
}
