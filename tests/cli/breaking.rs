mod base;
mod contract;
mod deletions;
mod levels;
mod renames;
mod servers;
mod stated;
mod submodules;

use insta::assert_snapshot;

use crate::support::Project;

/// A revision, the next one, and the rules that the change breaks at `wire` and only at `wire-json`.
const CHANGES: &str = r#"
    message M { int32 a = 1; } | message M {} | field-no-delete-unless-number-reserved | field-no-delete-unless-name-reserved
    message M { int32 a = 1; } | message M { reserved 1; reserved "a"; } | |
    message M { int32 a = 1; } | message M { int64 a = 1; } | | field-wire-json-compatible-type
    message M { fixed32 a = 1; } | message M { sfixed32 a = 1; } | |
    message M { string a = 1; } | message M { bytes a = 1; } | | field-wire-json-compatible-type
    message M { bytes a = 1; } | message M { string a = 1; } | field-wire-compatible-type | field-wire-json-compatible-type
    message M { map<string, int32> a = 1; } | message M { map<string, M> a = 1; } | field-wire-compatible-type | field-wire-json-compatible-type
    message M { M a = 1; } | message M { .p.M a = 1; } | |
    message M { E a = 1; } enum E { Z = 0; } | message M { E a = 1; enum E { Z = 0; Y = 1; } } | |
    message M { int32 a = 1; } | message M { repeated int32 a = 1; } | field-wire-compatible-cardinality | field-wire-json-compatible-cardinality
    message M { int32 a = 1; } | message M { optional int32 a = 1; } | |
    message M { int32 a = 1; } | message M { oneof o { int32 a = 1; } } | field-same-oneof |
    message M { int32 a = 1; } | message M { int32 b = 1; } | | field-same-json-name field-same-name
    message M { reserved 1 to 5; } | message M { reserved 1 to 2, 3 to 9; } | |
    message M { reserved 1 to 5; } | message M { reserved 1 to 4; } | reserved-message-no-delete |
    enum E { Z = 0; Y = 1; } | enum E { Z = 0; } | enum-value-no-delete-unless-number-reserved | enum-value-no-delete-unless-name-reserved
    enum E { Z = 0; } | enum E { Y = 0; } | | enum-value-same-name
    26 enum E { Z = 0 [(pb.enumvalue.json).string = "z"]; } | 26 enum E { Z = 0 [(pb.enumvalue.json) = {string: "y"}]; } | | enum-value-same-json-name
    26 enum E { Z = 0 [(pb.enumvalue.json).string = "z"]; } | 26 enum E { Z = 0; } | | enum-value-same-json-name
    26 enum E { Z = 0; } | 26 enum E { Y = 0 [(pb.enumvalue.json).string = "Z"]; } | | enum-value-same-name
    enum E { Z = 0; reserved "Y"; } | enum E { Z = 0; } | reserved-enum-no-delete |
    message M {} enum E { Z = 0; } | 2 message M {} enum E { Z = 0; } | | enum-same-json-format message-same-json-format
    2 message M { optional int32 a = 1 [default = 16]; } | 2 message M { optional int32 a = 1 [default = 0x10]; } | |
    2 message M { optional int32 a = 1 [default = 1]; } | 2 message M { optional int32 a = 1; } | field-same-default |
    2 message M {} | 2 message M { required int32 a = 1; } | message-same-required-fields |
    message M {} message N {} service S { rpc R(M) returns (M); } | message M {} message N {} service S { rpc R(stream N) returns (stream N) { option idempotency_level = IDEMPOTENT; } } | rpc-same-client-streaming rpc-same-idempotency-level rpc-same-request-type rpc-same-response-type rpc-same-server-streaming |
"#;

/// The lines of a table, split at `|`.
fn rows<const N: usize>(table: &str) -> impl Iterator<Item = [&str; N]> {
    table.trim().lines().map(|line| Vec::from_iter(line.split('|').map(str::trim)).try_into().unwrap())
}

fn proto(text: &str) -> String {
    if let Some(body) = text.strip_prefix("26 ") {
        let import = "import option \"google/protobuf/json_enumvalue_options.proto\";";
        // buf fails on such an import if it is unused.
        let import = if body.contains("(pb.") { import } else { "" };
        return format!("edition = \"2026\";\npackage p;\n{import}\n{body}\n");
    }
    let (syntax, body) = text.strip_prefix("2 ").map_or(("proto3", text), |body| ("proto2", body));
    format!("syntax = \"{syntax}\";\npackage p;\n{body}\n")
}

fn changed(before: &str, after: &str) -> Project {
    let project = Project::new(&[("api/a.proto", &proto(before))]);
    project.commit();
    project.write("api/a.proto", proto(after));
    project
}

fn rules(project: &Project, level: &str) -> Vec<String> {
    let findings = project.findings(&format!("breaking --against HEAD --level {level}"));
    let mut rules: Vec<String> =
        findings.iter().map(|finding| finding.split(' ').next().unwrap().to_owned()).collect();
    rules.sort();
    rules
}

#[test]
fn each_change_breaks_the_rules_of_its_level() {
    for [before, after, wire, json] in rows(CHANGES) {
        let project = changed(before, after);
        assert_eq!(rules(&project, "wire").join(" "), wire, "{after}");
        let mut both: Vec<&str> = wire
            .split_whitespace()
            .filter(|rule| !rule.contains("wire-compatible"))
            .chain(json.split_whitespace())
            .collect();
        both.sort_unstable();
        assert_eq!(rules(&project, "wire-json"), both, "{after}");
    }
}

fn rules_of_buf(before: &str, after: &str, category: &str) -> Vec<String> {
    let project = Project::new(&[("api/a.proto", &proto(after))]);
    project.write("../old/api/a.proto", proto(before));
    project.write("buf.yaml", format!("version: v2\nbreaking:\n  use: [{category}]\n"));
    let run = project.program("buf", "breaking --against ../old --error-format json");
    assert!(matches!(run.code, Some(0 | 100)), "{run}");
    let rule = |line: &str| {
        let finding: serde_json::Value = serde_json::from_str(line).unwrap();
        finding["type"].as_str().unwrap().to_lowercase().replace('_', "-")
    };
    let mut rules: Vec<String> = run.stdout.lines().map(rule).collect();
    rules.sort();
    rules
}

#[test]
#[ignore = "needs buf"]
fn buf_agrees_on_each_change() {
    for [before, after, _, _] in rows(CHANGES) {
        let project = changed(before, after);
        for (level, category) in [("wire", "WIRE"), ("wire-json", "WIRE_JSON")] {
            assert_eq!(rules(&project, level), rules_of_buf(before, after, category), "{after}");
        }
    }
}

#[test]
fn findings_say_what_changed_and_what_to_write() {
    let project = changed(
        "message M {\n  int32 gone = 1;\n  string note = 2;\n}",
        "message M {\n  double note = 2;\n}",
    );
    assert_snapshot!(project.run("breaking --against HEAD"));
    project.edit(
        "api/a.proto",
        "message M",
        "// protowarden:allow field-no-delete-unless-number-reserved: never released\nmessage M",
    );
    assert_eq!(rules(&project, "wire"), ["field-wire-compatible-type"]);
}

#[test]
fn a_moved_file_is_followed_and_a_namesake_elsewhere_is_not() {
    let project = changed("message M { int32 a = 1; }", "");
    project.write("other/a.proto", proto("message M { string unrelated = 1; }"));
    project.write("api/a.proto", proto("message M { int32 a = 1; }"));
    project.commit();
    project.remove("api/a.proto");
    assert_eq!(rules(&project, "wire"), [""; 0]);
    project.write("moved/b.proto", proto("message M {}"));
    assert_eq!(rules(&project, "wire"), ["field-no-delete-unless-number-reserved"]);
    project.remove("moved/b.proto");
    project.write("moved/a.proto", proto("message M { int32 a = 1; }").replace("package p", "package q"));
    assert_eq!(rules(&project, "wire"), ["file-same-package"]);
}

#[test]
fn a_tracked_file_that_git_ignores_is_compared() {
    let project = changed("message M { int32 a = 1; }", "message M {}");
    project.write(".gitignore", "api/\n");
    assert_eq!(rules(&project, "wire"), ["field-no-delete-unless-number-reserved"]);
}

#[test]
fn a_missing_revision_gets_the_command_that_fetches_it() {
    let project = changed("message M {}", "message N {}");
    project.commit();
    project.refuses(
        "breaking --against origin/release",
        "run `git fetch --tags origin release:refs/remotes/origin/release`",
    );
    let origin = project.root.display().to_string().replace(' ', "%20");
    project.git(&format!("clone --quiet --depth 1 file://{origin} ../shallow")).exits(0);
    project.refuses("-C ../shallow breaking --against HEAD~1", "run `git fetch --unshallow --tags origin`");
    project.git("-C ../shallow fetch --unshallow --tags origin").exits(0);
    project.run("-C ../shallow breaking --against HEAD~1").exits(0);
}

#[test]
fn a_revision_that_starts_with_a_dash_stays_an_argument() {
    changed("", "").refuses("breaking --against=--output=written", "has no revision `--output=written`");
}

#[test]
fn a_revision_without_a_schema_is_no_pass() {
    let project = Project::new(&[]);
    project.commit();
    project.write("a.proto", "");
    project.refuses("breaking --against HEAD", "has no .proto file to compare with");
}
