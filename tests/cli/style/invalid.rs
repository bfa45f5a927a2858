//! `invalid-schema`.

use insta::assert_snapshot;

use super::rules;
use crate::support::{Project, protoc};

/// A schema, in proto3 unless it starts with `2`, and what is said of it. Nothing is said of a valid one.
const SCHEMAS: &[(&str, &str)] = &[
    ("message M { int32 a = 1; oneof o { int32 b = 1; } }", "is also that of `a`"),
    ("message M { int32 a = 0; }", "is not between 1 and"),
    ("message M { int32 a = 19500; }", "protobuf keeps for itself"),
    ("message M { reserved 9, 2 to 4; int32 a = 4; }", "of field `a` is reserved"),
    ("message M { reserved 2 to 4, 4; }", "is in two ranges"),
    ("message M { reserved \"a\"; int32 a = 1; }", "has a reserved name"),
    ("message M { reserved \"a\", \"a\"; }", "is reserved twice"),
    ("message M { int32 a = 1; message a {} }", "has the name of the field"),
    ("message M { int32 a_b = 1; int32 aB = 2; }", "are both `aB` in JSON"),
    ("2 message M { optional int32 a_b = 1; optional int32 aB = 2; }", ""),
    ("enum A { Z = 0; } enum B { Z = 0; }", "share the scope around it"),
    ("message M { enum A { Z = 0; } } enum B { Z = 0; }", ""),
    ("enum E { A = 0; B = 0; }", "is also that of `A`"),
    ("enum E { option allow_alias = true; A = 0; B = 0; }", ""),
    ("enum E { A = 1; }", "is not 0"),
    ("2 enum E { A = 1; }", ""),
    ("enum E {}", "has no value"),
    ("enum E { A = 0; B = -2; reserved -3 to -1; }", "of enum value `B` is reserved"),
    ("message Cart { Cort c = 1; }", "did you mean `Cart`?"),
    ("message M { google.protobuf.Duration d = 1; }", "add `import \"google/protobuf/duration.proto\";`"),
    ("import \"google/protobuf/any.proto\"; message M { google.protobuf.Nothing n = 1; }", "is not defined"),
    ("import \"google/protobuf/type.proto\"; message M { google.protobuf.Field.Kind k = 1; }", ""),
    ("message A { message B {} } message M { message A {} A.B b = 1; }", "here it means `p.M.A.B`"),
    ("message M { map<double, M> a = 1; }", "cannot be the key"),
    ("message Get {} service S { rpc Get(Get) returns (.p.Get); }", "write `.p.Get`"),
    ("message Get { message In {} } service S { rpc Get(p.Get) returns (.p.Get.In); }", ""),
    ("enum E { Z = 0; } message M {} service S { rpc R(E) returns (M); }", "`E` is not a message"),
    ("2 message M { extensions 5 to 9; } extend M { optional int32 a = 10; }", "accepts no extension"),
    ("2 message M { extensions 5 to max; optional int32 a = 6; }", "is kept for extensions"),
    ("2 message M { int32 a = 1; }", "has no label"),
    ("2 message M { map<string, M> a = 1; oneof o { group G = 2 {} } }", ""),
    ("message M { map<string, M> a = 1; } service S { rpc R(M.AEntry) returns (M); }", ""),
    ("message M { repeated group G = 1 {} }", "is a group"),
    ("2 message M { extensions 1 to max; } extend M { optional M a = 19000; }", "protobuf keeps for itself"),
    ("message M { required int32 a = 1; }", "is required"),
    ("message M { int32 a = 1 [default = 2]; }", "has a default"),
];

fn project(schema: &str) -> Project {
    let (syntax, body) = schema.strip_prefix("2 ").map_or(("proto3", schema), |body| ("proto2", body));
    Project::new(&[("a.proto", &format!("syntax = \"{syntax}\";\npackage p;\n{body}\n"))])
}

#[test]
fn each_mistake_is_named() {
    for (schema, said) in SCHEMAS {
        let project = project(schema);
        assert_eq!(rules(&project, "lint"), if said.is_empty() { "" } else { "invalid-schema" }, "{schema}");
        project.run("lint").says(said);
    }
}

#[test]
#[ignore = "needs protoc"]
fn protoc_refuses_just_those() {
    for (schema, said) in SCHEMAS {
        let run = project(schema).program(&protoc(), "-o out.bin a.proto");
        assert_eq!(run.code == Some(0), said.is_empty(), "{schema}: {run}");
    }
}

#[test]
fn check_fails_though_nothing_is_generated() {
    assert_snapshot!(project("message Cage {\n  Animal animal = 1;\n  string label = 1;\n}").run("check"));
}

#[test]
fn a_type_that_an_absent_or_ambiguous_import_may_define_is_not_undefined() {
    let project = project("import \"zoo.proto\"; message Cage { Animal animal = 1; }");
    assert_eq!(rules(&project, "lint"), "");
    project.write("one/zoo.proto", "");
    assert_eq!(rules(&project, "lint"), "invalid-schema");
    project.write("two/zoo.proto", "");
    assert_eq!(rules(&project, "lint"), "");
}

#[test]
fn a_type_that_an_import_defines_too_is_repeated() {
    let project = project("import \"b.proto\"; message Cage { message Door {} }");
    project.write("b.proto", "package p; message Cage { message Door {} }");
    assert_eq!(project.findings("lint"), ["invalid-schema p.Cage"]);
}

#[test]
fn test_data_may_be_wrong() {
    let project = project("");
    project.write("testdata/wrong.proto", "message M { Missing m = 0; }");
    assert_eq!(rules(&project, "lint"), "");
}

#[test]
fn a_late_syntax_and_a_second_package_do_not_parse() {
    project("edition = \"2023\";").refuses("lint", "`edition` must be the first statement");
    project("package q;").refuses("lint", "a file has only one `package`");
}
