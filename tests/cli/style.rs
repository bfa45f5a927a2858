//! `lint --style` and `invalid-schema`.

mod configuration;
mod invalid;
mod properties;
mod protovalidate;

use insta::assert_snapshot;

use crate::support::Project;

const HEAD: &str = "syntax = \"proto3\";\npackage shop.v1;\n";
const FILE: &str = "shop/v1/cart.proto";
const OTHER: &str = "shop/v1/other.proto";
const PAYLOADS: &str = "message GetRequest {} message GetResponse {}";

/// What `use` lists, the files, and the rules that fire. A text that does not begin with `!` follows `HEAD`.
type Case = (&'static str, &'static [(&'static str, &'static str)], &'static str);

const CASES: &[Case] = &[
    (
        "STANDARD",
        &[(FILE, "message HTTPCart2 { int32 a_1 = 1; map<string, int32> b = 2; optional int32 c = 3; }")],
        "",
    ),
    (
        "STANDARD",
        &[(FILE, "message cart { int32 userID = 1; oneof Pay { int32 _a = 2; } }")],
        "field-lower-snake-case field-lower-snake-case message-pascal-case oneof-lower-snake-case",
    ),
    ("STANDARD", &[(FILE, "enum HTTPState2B { HTTP_STATE2B_UNSPECIFIED = 0; }")], ""),
    (
        "STANDARD",
        &[(FILE, "enum a_b { option allow_alias = true; A_B_UNSPECIFIED = 0; Paid = 0; }")],
        "enum-no-allow-alias enum-pascal-case enum-value-prefix enum-value-upper-snake-case enum-zero-value-suffix",
    ),
    (
        "STANDARD",
        &[(FILE, "!package shop.v1; enum E { E_A = 1; } message M { required E e = 1; }")],
        "enum-first-value-zero field-not-required syntax-specified",
    ),
    (
        "STANDARD",
        &[("shop/v1/MyCart.proto", "!syntax = \"proto3\";")],
        "file-lower-snake-case package-defined",
    ),
    (
        "STANDARD",
        &[(FILE, "!syntax = \"proto3\"; package myShop;")],
        "package-directory-match package-lower-snake-case package-version-suffix",
    ),
    ("STANDARD", &[("shop/v1p2beta3/a.proto", "!syntax = \"proto3\"; package shop.v1p2beta3;")], ""),
    ("STANDARD", &[("shop/v0/a.proto", "!syntax = \"proto3\"; package shop.v0;")], "package-version-suffix"),
    (
        "DIRECTORY_SAME_PACKAGE, PACKAGE_SAME_DIRECTORY",
        &[(FILE, ""), (OTHER, "!package b;"), ("c/c.proto", "")],
        "directory-same-package directory-same-package package-same-directory package-same-directory",
    ),
    (
        "STANDARD",
        &[
            (FILE, "option go_package = \"a\"; option java_multiple_files = false;"),
            (OTHER, "option go_package = 'a';"),
        ],
        "package-same-java-multiple-files package-same-java-multiple-files",
    ),
    (
        "STANDARD",
        &[
            (FILE, "import public \"shop/v1/other.proto\"; import \"google/protobuf/any.proto\";"),
            (OTHER, ""),
        ],
        "import-no-public import-used",
    ),
    (
        "STANDARD",
        &[
            (FILE, "import \"shop/v1/other.proto\"; message M { int32 a = 1 [(unit) = 1]; }"),
            (
                OTHER,
                "import \"google/protobuf/descriptor.proto\"; import \"google/protobuf/empty.proto\";
                 extend google.protobuf.FieldOptions { int32 unit = 5000; }",
            ),
        ],
        "import-used",
    ),
    (
        "MINIMAL, STABLE_PACKAGE_NO_IMPORT_UNSTABLE",
        &[
            (FILE, "import \"pay/v1beta/a.proto\";"),
            (OTHER, ""),
            ("pay/v1beta/a.proto", "!package pay.v1beta; import \"shop/v1/other.proto\";"),
        ],
        "package-no-import-cycle package-no-import-cycle stable-package-no-import-unstable",
    ),
    (
        "STANDARD, UNARY_RPC",
        &[(FILE, "message M {} service carts { rpc get(stream M) returns (stream M); }")],
        "rpc-no-client-streaming rpc-no-server-streaming rpc-pascal-case rpc-request-response-unique \
         rpc-request-standard-name rpc-response-standard-name service-pascal-case service-suffix",
    ),
    (
        "STANDARD",
        &[
            (OTHER, PAYLOADS),
            (
                FILE,
                "import \"shop/v1/other.proto\";
                 service AService { rpc Get(GetRequest) returns (GetResponse); }
                 service BService { rpc Get(GetRequest) returns (GetResponse); }",
            ),
        ],
        "rpc-request-response-unique rpc-request-response-unique rpc-request-response-unique \
         rpc-request-response-unique",
    ),
    (
        "COMMENTS",
        &[(
            FILE,
            "// Far.\n\nmessage M { // Beside.\n  oneof o {\n  /* Near. */\n  int32 a = 1; }\n}\n//\nenum E { Z = 0; }",
        )],
        "comment-enum comment-enum-value comment-message comment-oneof",
    ),
    (
        "COMMENTS",
        &[(FILE, "/*\n * M.\n */\nmessage M { int32 a = 1; }\nservice S { rpc R(M) returns (M); }")],
        "comment-field comment-rpc comment-service",
    ),
    (
        "BASIC",
        &[(
            FILE,
            "// buf:lint:ignore FIELD_LOWER_SNAKE_CASE old name\nmessage m { message N { int32 A = 1; } }",
        )],
        "message-pascal-case",
    ),
];

fn project(used: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("buf.yaml", &format!("version: v2\nlint:\n  use: [{used}]\n"))]);
    for (path, text) in files {
        project.write(path, text.strip_prefix('!').map_or_else(|| format!("{HEAD}{text}\n"), str::to_owned));
    }
    project
}

fn rules(project: &Project, arguments: &str) -> String {
    let findings = project.findings(arguments);
    let mut rules: Vec<&str> = findings.iter().map(|finding| finding.split(' ').next().unwrap()).collect();
    rules.sort_unstable();
    rules.join(" ")
}

#[test]
fn each_schema_breaks_its_rules() {
    for (used, files, expected) in CASES {
        assert_eq!(rules(&project(used, files), "lint --style"), *expected, "{files:?}");
    }
}

#[test]
fn a_comment_before_a_field_on_its_line_counts_as_it_does_for_protoc() {
    let project = project("COMMENT_FIELD", &[(FILE, "message M {\n  /* Near. */ int32 a = 1;\n}")]);
    assert_eq!(rules(&project, "lint --style"), "");
}

#[test]
#[ignore = "needs buf"]
fn buf_agrees_on_each_schema() {
    for (used, files, expected) in CASES {
        let run = project(used, files).program("buf", "lint --error-format json");
        let rule = |line: &str| {
            let finding: serde_json::Value = serde_json::from_str(line).unwrap();
            finding["type"].as_str().unwrap().to_lowercase().replace('_', "-")
        };
        let mut theirs: Vec<String> = run.stdout.lines().map(rule).collect();
        theirs.sort();
        assert_eq!(theirs.join(" "), *expected, "{run}");
    }
}

#[test]
fn style_is_off_until_it_is_asked_for() {
    let project = project("BASIC", &[(FILE, "message cart {}")]);
    assert_eq!(rules(&project, "lint"), "");
    project.write("protowarden.toml", "[lint]\nstyle = true\n");
    assert_eq!(rules(&project, "lint"), "message-pascal-case");
    assert_eq!(rules(&project, "check"), "message-pascal-case");
    project.edit(FILE, "message", "// protowarden:allow message-pascal-case: released\nmessage");
    assert_eq!(rules(&project, "lint"), "");
}

#[test]
fn findings_show_the_source_and_the_cure() {
    let text = "import \"google/protobuf/any.proto\";\nenum OrderState {\n  ORDER_STATE_UNSPECIFIED = 0;\n  PAID = 1;\n}";
    assert_snapshot!(project("STANDARD", &[("shop/v1/Cart.proto", text)]).run("lint --style"));
}

#[test]
fn fix_removes_unused_imports_and_says_the_syntax_but_renames_nothing() {
    let before = "// Licence.\r\n\r\n// The shop.\r\npackage shop.v1;\r\nimport \"google/protobuf/any.proto\";\r\n\
                  import \"google/protobuf/empty.proto\"; // Why.\r\nmessage cart {}\r\n";
    let project = project("STANDARD", &[(FILE, &format!("!{before}"))]);
    assert_eq!(rules(&project, "lint --style --fix"), "message-pascal-case");
    assert_eq!(
        project.read(FILE),
        "// Licence.\r\n\r\nsyntax = \"proto2\";\r\n\r\n// The shop.\r\npackage shop.v1;\r\n// Why.\r\nmessage cart {}\r\n"
    );
}

#[test]
fn fix_keeps_a_formatted_file_formatted_and_the_import_of_a_misspelled_type() {
    let formatted = |imports: &str| format!("syntax = \"proto3\";\n\n{imports}message M {{}}\n");
    let imports = "import \"google/protobuf/any.proto\";\nimport \"google/protobuf/empty.proto\";\n\n";
    let misspelled = format!("{imports}message N {{ google.protobuf.Anny a = 1; }}");
    let project =
        project("IMPORT_USED", &[(FILE, &format!("!{}", formatted(imports))), (OTHER, &misspelled)]);
    assert_eq!(rules(&project, "lint --style --fix"), "invalid-schema");
    assert_eq!(project.read(FILE), formatted(""));
    assert!(project.read(OTHER).contains(imports));
}

#[test]
fn an_absent_import_is_removed_only_if_nothing_can_come_from_it() {
    let imports = "import \"acme/api/http.proto\";\nimport \"tools/marks.proto\";\n";
    let fixed = |body: &str| {
        let project = project("IMPORT_USED", &[(FILE, &format!("{imports}{body}"))]);
        (rules(&project, "lint --style --fix"), project.read(FILE).matches("import").count())
    };
    assert_eq!(fixed("message M {}"), (String::new(), 0));
    assert_eq!(fixed("option (other.mark) = true;"), (String::new(), 2));
    assert_eq!(fixed("option (acme.api.route) = true;"), ("import-used".to_owned(), 2));
}

#[test]
fn an_import_that_only_an_options_value_needs_is_used() {
    let imports = "import \"google/protobuf/descriptor.proto\"; import \"shop/v1/other.proto\";";
    let option = "extend google.protobuf.FileOptions { optional M m = 5000; }";
    let project = project(
        "IMPORT_USED",
        &[
            ("shop/v1/m.proto", "!package shop.v1; message M { extensions 1 to 9; }"),
            (OTHER, "!package shop.v1; import \"shop/v1/m.proto\"; extend M { optional int32 part = 1; }"),
            (
                FILE,
                &format!(
                    "{imports} import \"shop/v1/m.proto\"; {option} option (m) = {{ [shop.v1.part]: 1 }};"
                ),
            ),
        ],
    );
    assert_eq!(rules(&project, "lint --style"), "");
}

#[test]
fn check_reports_an_unformatted_file_if_asked_to() {
    let project = Project::new(&[("a.proto", "syntax = \"proto3\";\n\nmessage M{}\n")]);
    assert_eq!(rules(&project, "check"), "");
    project.write("protowarden.toml", "[lint]\nformat = true\n");
    project.run("check").exits(1).says("a.proto is not formatted").says("+message M {}");
    project.run("format").exits(0);
    project.run("check").exits(0);
}
