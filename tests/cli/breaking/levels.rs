//! The levels that guard generated code, and the one that follows `buf.yaml`.

use insta::assert_snapshot;

use super::{changed, proto, rows, rules};
use crate::support::Project;

/// A revision, the next one, and the rules that the change breaks at `file` and at `package`.
const CHANGES: &str = r"
    message M {} message N {} | message M {} | message-no-delete | package-message-no-delete
    enum E { Z = 0; } enum F { Y = 0; } | enum E { Z = 0; } | enum-no-delete | package-enum-no-delete
    service S {} | | service-no-delete | package-service-no-delete
    2 message M { extensions 1 to 9; } extend M { optional int32 a = 1; optional int32 b = 2; } | 2 message M { extensions 1 to 8; } extend M { optional int32 a = 1; } | extension-message-no-delete extension-no-delete | extension-message-no-delete package-extension-no-delete
    message M { map<string, M> a = 1; } | message M { reserved 1; } | field-no-delete message-no-delete | field-no-delete package-message-no-delete
";

/// A revision, the next one, and the rules that the change breaks at both levels.
const CHANGES_AT_BOTH: &str = r#"
    message M {} service S { rpc R(M) returns (M); } | message M {} service S {} | rpc-no-delete
    enum E { Z = 0; Y = 1; } | enum E { Z = 0; reserved 1; } | enum-value-no-delete
    message M { int32 a = 1; } | message M { int64 a = 1; } | field-same-type
    message M { int32 a = 1; } | message M { optional int32 a = 1; } | field-same-cardinality
    message M { M a = 1; } | message M { optional M a = 1; } |
    message M { oneof o { M a = 1; } } | message M { M a = 1; } | field-same-oneof oneof-no-delete
    message M { int64 a = 1; } | message M { int64 a = 1 [jstype = JS_STRING]; } | field-same-jstype
    message M { bytes a = 1; } | message M { bytes a = 1 [ctype = CORD]; } | field-same-cpp-string-type
    message M { string a = 1 [ctype = STRING_PIECE]; } | message M { string a = 1; } |
    option go_package = "a"; | option java_package = "a"; | file-same-go-package file-same-java-package
    | option optimize_for = SPEED; option cc_enable_arenas = true; option java_multiple_files = false; |
    message M {} | message M { option no_standard_descriptor_accessor = true; } | message-no-remove-standard-descriptor-accessor
    2 message M { optional string a = 1; } enum E { Z = 0; } | message M { optional string a = 1; } enum E { Z = 0; } | enum-same-type field-same-java-utf8-validation field-same-utf8-validation file-same-syntax
"#;

/// Each change as (before, after, level, rules).
fn cases() -> impl Iterator<Item = [&'static str; 4]> {
    let alike = rows(CHANGES_AT_BOTH).map(|[before, after, rules]| [before, after, rules, rules]);
    let all = rows(CHANGES).chain(alike);
    all.flat_map(|[old, new, file, package]| [[old, new, "file", file], [old, new, "package", package]])
}

#[test]
fn each_change_breaks_the_rules_of_its_level() {
    for [before, after, level, expected] in cases() {
        assert_eq!(rules(&changed(before, after), level).join(" "), expected, "{after} at {level}");
    }
}

#[test]
#[ignore = "needs buf"]
fn buf_agrees_on_each_change() {
    for [before, after, level, expected] in cases() {
        assert_eq!(super::rules_of_buf(before, after, &level.to_uppercase()).join(" "), expected, "{after}");
    }
}

#[test]
fn a_move_within_a_package_breaks_only_the_file_level() {
    let project = changed("message M {}", "");
    project.remove("api/a.proto");
    project.write("api/b.proto", proto("message M {}"));
    assert_eq!(rules(&project, "file"), ["file-no-delete"]);
    assert_eq!(rules(&project, "package"), [""; 0]);
    project.edit("api/b.proto", "package p", "package q");
    assert_eq!(rules(&project, "package"), ["package-no-delete"]);
}

#[test]
fn a_file_that_no_longer_parses_is_not_called_deleted() {
    let run = changed("message M {}", "message M {").run("breaking --against HEAD --level file").exits(2);
    assert_eq!(run.stdout, "");
}

#[test]
fn the_default_level_fails_a_deleted_rpc_and_the_configuration_can_raise_it() {
    let project = changed("message M {}\nservice S { rpc R(M) returns (M); }", "message M {}\nservice S {}");
    let at_wire = project.run("breaking --against HEAD").exits(1);
    project.write("protowarden.toml", "[breaking]\nlevel = \"package\"\n");
    assert_snapshot!(format!("{at_wire}\n{}", project.run("check --against HEAD").exits(1)));
    project.run("breaking --against HEAD --level wire").says("[rpc-removed]");
}

#[test]
fn the_buf_level_follows_buf_yaml() {
    let unstable = |body: &str| proto(body).replace("package p", "package p.v1beta1");
    let project = Project::new(&[("api/a.proto", &unstable("message M { int32 a = 1; } message N {}"))]);
    project.commit();
    project.write("api/a.proto", unstable("message M { optional int32 a = 1; }"));
    for (config, expected) in [
        ("version: v2\n", "field-same-cardinality message-no-delete"),
        ("version: v2\nbreaking:\n  use: [WIRE]\n", ""),
        ("version: v1beta1\nbreaking:\n  use: [WIRE]\n", "field-same-cardinality"),
        ("version: v1\nbreaking:\n  except: [FIELD_SAME_LABEL]\n", "message-no-delete"),
        ("version: v1\nbreaking:\n  ignore: [api]\n", ""),
        (
            "version: v1\nbreaking:\n  ignore_only:\n    MESSAGE_NO_DELETE: [api/a.proto]\n",
            "field-same-cardinality",
        ),
        ("version: v1\nbreaking:\n  ignore_unstable_packages: true\n", ""),
    ] {
        project.write("buf.yaml", config);
        assert_eq!(rules(&project, "buf").join(" "), expected, "{config}");
    }
    project.write("buf.yaml", "version: v2\nbreaking:\n  use: [WIRE_JASON]\n");
    project.refuses("breaking --against HEAD --level buf", "did you mean `WIRE_JSON`?");
}

#[test]
fn modules_are_compared_one_by_one_and_may_move() {
    let config = |first: &str| {
        format!("version: v2\nmodules:\n  - path: {first}\n  - path: b\n    breaking:\n      use: [WIRE]\n")
    };
    let full = proto("message M {} message N {}");
    let project = Project::new(&[("buf.yaml", &config("a")), ("a/a.proto", &full), ("b/b.proto", &full)]);
    project.write("outside/broken.proto", "message {");
    project.commit();
    project.remove("a/a.proto");
    project.write("buf.yaml", config("moved"));
    project.write("moved/a.proto", &full);
    project.write("b/b.proto", proto("message M {}"));
    assert_eq!(rules(&project, "buf"), [""; 0]);
    project.write("moved/a.proto", proto("message M {}"));
    assert_eq!(rules(&project, "buf"), ["message-no-delete"]);
}

#[test]
fn a_file_of_no_module_is_compared_at_the_wire_level() {
    let project =
        changed("message M { string a = 1; } message N {}", "message M { string a = 1; } message N {}");
    project.write("side/buf.yaml", "version: v2\n");
    project.write("side/s.proto", proto("message S {}"));
    project.write("template.proto", "message {{name}}");
    project.commit();
    project.write("api/a.proto", proto("message M { int64 a = 1; }"));
    assert_eq!(rules(&project, "buf"), ["field-wire-compatible-type"]);
    project
        .run("breaking --against HEAD --level buf")
        .says("not compared: at HEAD: cannot parse template.proto");
    project.write("api/a.proto", "message {");
    project.refuses("breaking --against HEAD --level buf", "cannot parse api/a.proto");
}

#[test]
fn the_old_side_of_an_import_comes_from_the_old_revision() {
    for borrowed in ["third_party/kinds/kind.proto", "vendor/kinds/kind.proto"] {
        let project = Project::new(&[
            ("a.proto", &proto("import \"kinds/kind.proto\"; message M { Kind kind = 1; }")),
            (borrowed, &proto("enum Kind { Z = 0; }")),
        ]);
        project.commit();
        project.write(borrowed, proto("message Kind {}"));
        assert_eq!(rules(&project, "wire"), ["field-wire-compatible-type"], "{borrowed}");
    }
}
