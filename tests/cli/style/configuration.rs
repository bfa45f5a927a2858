//! What `buf.yaml` and `buf.work.yaml` make of a checkout.

use insta::assert_snapshot;

use super::rules;
use crate::support::Project;

const UNRULY: &str = "syntax = \"proto3\";\npackage a.v1;\nmessage bad { int32 Bad = 1; }\n";

fn with_config(config: &str) -> Project {
    Project::new(&[("buf.yaml", config), ("a/v1/a.proto", UNRULY)])
}

#[test]
fn each_version_selects_and_ignores_as_it_does_in_buf() {
    let both = "field-lower-snake-case message-pascal-case";
    for (config, expected) in [
        ("version: v1\n", both),
        ("version: v2\nlint:\nbreaking:\n  use:\n  ignore_only:\n", both),
        ("# Nothing yet.\n", both),
        ("\u{feff}version: v1\r\nlint:\r\n  except: [MESSAGE_PASCAL_CASE]\r\n", "field-lower-snake-case"),
        ("version: v1\nlint:\n  use: [DEFAULT, IMPORT_NO_WEAK]\n  except: [BASIC]\n", ""),
        ("version: v1beta1\nlint:\n  use: [STYLE_BASIC]\n", both),
        ("version: v2\nlint:\n  ignore: [./a/]\n", ""),
        ("version: v2\nlint:\n  ignore: [a/v]\n", both),
        (
            "version: v2\nlint:\n  ignore_only:\n    FIELD_LOWER_SNAKE_CASE: [a/v1/a.proto]\n",
            "message-pascal-case",
        ),
        ("version: v2\nmodules:\n  - path: .\n    lint:\n      use: [MINIMAL]\nlint:\n  use: [BASIC]\n", ""),
        ("version: v1beta1\nbuild:\n  roots: [a]\nlint:\n  use: [MINIMAL]\n", "package-directory-match"),
        ("version: v1beta1\nbuild:\n  roots: [a]\nlint:\n  ignore: [v1]\n", ""),
    ] {
        assert_eq!(rules(&with_config(config), "lint --style"), expected, "{config}");
    }
}

#[test]
fn options_change_what_rules_ask_for() {
    let text =
        "syntax = \"proto3\";\npackage a.v1;\nimport \"google/protobuf/empty.proto\";\nenum E { E_NONE = 0; }
        service CartAPI { rpc A(google.protobuf.Empty) returns (google.protobuf.Empty); }";
    let project = Project::new(&[("a/v1/a.proto", text), ("buf.yaml", "version: v1\n")]);
    assert_eq!(project.findings("lint --style").len(), 5);
    project.write(
        "buf.yaml",
        "version: v1\nlint:\n  enum_zero_value_suffix: _NONE\n  service_suffix: API
  rpc_allow_google_protobuf_empty_requests: true\n  rpc_allow_google_protobuf_empty_responses: true\n",
    );
    assert_eq!(rules(&project, "lint --style"), "");
}

#[test]
fn ignore_comments_are_on_in_v2_and_must_be_allowed_in_v1() {
    for (config, count) in [
        ("version: v1\n", 2),
        ("version: v1\nlint:\n  allow_comment_ignores: true\n", 1),
        ("version: v2\n", 1),
        ("version: v2\nlint:\n  disallow_comment_ignores: true\n", 2),
    ] {
        let project = with_config(config);
        project.edit("a/v1/a.proto", "message", "// buf:lint:ignore MESSAGE_PASCAL_CASE\nmessage");
        assert_eq!(project.findings("lint --style").len(), count, "{config}");
    }
}

#[test]
fn a_workspace_has_roots_and_rules_for_each_module() {
    let project = Project::new(&[
        ("api/buf.work.yaml", "version: v1\ndirectories: [one, vendor/two]\n"),
        ("api/one/buf.yaml", "version: v1\nlint:\n  use: [IMPORT_USED, PACKAGE_DIRECTORY_MATCH]\n"),
        ("api/one/b/b.proto", "package b; import \"a/v1/a.proto\"; message B { optional a.v1.bad a = 1; }"),
        ("api/vendor/two/buf.yaml", "version: v1\nlint:\n  use: [MESSAGE_PASCAL_CASE]\n"),
        ("api/vendor/two/a/v1/a.proto", UNRULY),
        ("elsewhere/c.proto", UNRULY),
    ]);
    assert_eq!(rules(&project, "lint --style"), "message-pascal-case");
    project.run("lint --style").says("not checked for style: 1 .proto file in no module of buf.yaml");
}

#[test]
fn a_configuration_that_covers_no_file_is_no_pass() {
    let project = Project::new(&[("tools/buf.yaml", "version: v1\n"), ("a.proto", UNRULY)]);
    project.refuses("lint --style", "no style rule could run");
}

#[test]
fn what_has_no_counterpart_is_named() {
    let project =
        with_config("version: v2\nlint:\n  use: [STANDARD, OUR_RULE]\nplugins:\n  - plugin: ours\n");
    project.edit("a/v1/a.proto", "message", "import \"buf/validate/validate.proto\";\nmessage");
    project.run("lint --style").exits(1).says("plugins and policies in buf.yaml");
}

#[test]
fn mistakes_name_their_line_and_stop_only_what_reads_them() {
    let mistakes = [
        "version: v2\nlint:\n  use:\n    - STANDART\n",
        "version: v2\nlint:\n  ignore_only:\n    ENUM_PASCALCASE: [a]\n",
        "version: v2\nlint:\n  exept: [BASIC]\n",
        "version: v3\n",
        "version: v2\nmodules:\n  - path: ../a\n",
        "version: v2\nlint: [\n",
    ];
    let refusal = |config: &str| {
        let project = with_config(config);
        project.run("lint").exits(0);
        project.run("lint --style").exits(2).stderr
    };
    assert_snapshot!(mistakes.map(refusal).concat());
}

#[test]
fn a_buf_yaml_above_the_configuration_counts() {
    let project = with_config("version: v2\nlint:\n  use: [MINIMAL, MESSAGE_PASCAL_CASE]\n");
    project.write("a/protowarden.toml", "");
    assert_eq!(rules(&project, "-C a lint --style"), "message-pascal-case");
}
