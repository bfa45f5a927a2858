use serde_json::{Value, json};

use super::{GO, GO_TEXT, JOB, JOB_TEXT, WINDOW, WINDOW_TEXT, shop};
use crate::drift::foreign::generated_code;
use crate::support::Project;
use crate::support::editor::abilities;

const COPY: &str = "\t\tOwner: message.GetOwner(),\n";
const LOST_COPY: &str = "drift-unassigned Job";
const LOST_TYPE: [&str; 2] = ["field-wire-compatible-type State", "invalid-schema State"];

#[test]
fn a_mistake_is_marked_until_it_is_mended_and_links_to_its_rule() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(JOB).replace(JOB, "Plan {\n", "Plan {\n  Windo next = 9;\n");
    let shown: Value = editor.shows(JOB, &["invalid-schema Windo"]).remove(0);
    assert_eq!((&shown["severity"], &shown["source"]), (&json!(1), &json!("protowarden")));
    assert_eq!(
        shown["message"],
        "`Windo` is not defined: protoc refuses this\nhelp: define it, or import the file that does"
    );
    let page: String = editor.text(&editor.path(&shown["codeDescription"]["href"]));
    assert_eq!(page, project.run("explain invalid-schema").stdout);
    editor.replace(JOB, "Windo ", "Window ").shows(JOB, &[]);
}

#[test]
fn a_half_typed_line_hides_no_other_mistake_and_looks_like_no_deletion() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(JOB).replace(JOB, "note = 3;", "note =").replace(JOB, "(Job)", "(Jab)");
    editor.shows(JOB, &["invalid-schema =", "invalid-schema Jab"]);
    // The whole project is checked for a file that is opened, and Go is marked only by that check.
    editor.open(GO).shows(GO, &[]);
    editor.shows(JOB, &["invalid-schema =", "invalid-schema Jab"]);
}

#[test]
fn a_statement_that_is_typed_key_by_key_is_marked_only_on_its_own_line() {
    let statements = [
        ("package shop;", "import \"google/protobuf/any.proto\";"),
        ("package shop;", "option java_package = \"a.b\";"),
        ("package shop;", "enum Size { SIZE_UNSPECIFIED = 0; }"),
        ("  reserved 5;", "  repeated shop.Window windows = 6 [deprecated = true];"),
        ("  reserved 5;", "  oneof choice { bool is_set = 6; }"),
        ("  reserved 5;", "  reserved 7 to 9, 61;"),
        ("  string note = 3;", "  map<string, State> states = 6 [(a.b) = { c: [1, 2] }];"),
        ("  string note = 3;", "  message Step { bool is_done = 1; }"),
        ("service Jobs {", "  rpc Get(Job) returns (stream Plan) { option deprecated = true; }"),
    ];
    let project = shop();
    let mut editor = project.editor();
    editor.open(JOB);
    let mut elsewhere: Vec<String> = Vec::new();
    for (above, statement) in statements {
        let line: usize = JOB_TEXT.lines().position(|line| line == above).unwrap() + 1;
        for typed in (1..=statement.len()).map(|count| &statement[..count]) {
            editor.replace_all(JOB, &JOB_TEXT.replacen(above, &format!("{above}\n{typed}"), 1));
            let shown = editor.diagnostics(JOB).into_iter().filter(|it| it["code"] == "invalid-schema");
            let misplaced = shown.filter(|it| it["range"]["start"]["line"] != line);
            elsewhere.extend(misplaced.map(|it| format!("{typed}: {}", it["message"])));
        }
    }
    assert!(elsewhere.is_empty(), "{}", elsewhere.join("\n"));
}

#[test]
fn drift_is_found_where_the_schema_is_known_only_by_its_code() {
    let code: &str = "package app\n\nimport \"example.com/app/pb\"\n\ntype Job struct{ ID, Owner, Zone string }\n\n\
                      func encode(j Job) *pb.Job { return &pb.Job{Id: j.ID, Owner: j.Owner, Zone: j.Zone} }\n";
    let project = Project::new(&[
        ("go.mod", "module example.com/app\n"),
        (GO, code),
        ("pb/jobs.pb.go", &generated_code()),
    ]);
    project.commit();
    project.editor().open(GO).replace(GO, ", Zone: j.Zone", "").shows(GO, &["drift-unassigned pb.Job"]);
}

#[test]
fn an_edit_shows_in_the_files_that_import_it_until_it_is_dropped() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(WINDOW).replace(WINDOW, "enum State", "enum Stage").shows(JOB, &LOST_TYPE);
    editor.close(WINDOW).shows(JOB, &[]);
}

#[test]
fn a_new_field_is_followed_through_both_languages_with_its_witness() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(GO).replace(GO, "\tNote  string\n", "\tNote  string\n\tTag   string\n");
    editor.replace(GO, "Println(job.Owner)", "Println(job.Tag == \"\")").replace(
        GO,
        "Owner: \"me\"",
        "Tag: \"a\"",
    );
    editor.shows(GO, &["drift-missing-field Tag"]);
    editor.open(JOB).replace(JOB, "note = 3;\n", "note = 3;\n  string tag = 6;\n");
    let shown: Value = editor.shows(GO, &["drift-unassigned shop.Job", LOST_COPY]).remove(1);
    let related = shown["relatedInformation"].as_array().unwrap().iter();
    let places: String =
        related.map(|it| format!("\n{}: {}", it["message"], editor.place(&it["location"]))).collect();
    insta::assert_snapshot!(shown["message"].as_str().unwrap().to_owned() + &places);
}

#[test]
fn a_conversion_that_does_not_parse_is_not_judged() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(GO).replace(GO, COPY, "").shows(GO, &[LOST_COPY]);
    editor.replace(GO, "Owner: job.Owner,", "Owner: job.(,").shows(GO, &[LOST_COPY]);
    editor.replace(GO, "message.GetId()", "message.(").shows(GO, &[]);
}

#[test]
fn the_diagnostics_are_the_findings_of_check() {
    let project = shop();
    project
        .write("buf.yaml", "version: v2\nmodules:\n  - path: api\nlint:\n  use: [FIELD_LOWER_SNAKE_CASE]\n");
    project.write("protowarden.toml", "generate = []\n");
    project.commit();
    let mut editor = project.editor();
    editor.open(JOB).replace(JOB, "string id", "// protowarden:allow no-such-rule: why\n  int32 id");
    editor.replace(JOB, "State state = 2;", "State state = 2;\n  k8s.io.api.core.v1.Pod myPod = 3;");
    editor.replace(JOB, "import ", "import \"k8s.io/api/core/v1/generated.proto\";\nimport ");
    let wanted = [
        "unused-allow // protowarden:allow no-such-rule: why",
        "field-wire-compatible-type int32",
        "k8s-rest-type k8s.io.api.core.v1.Pod",
        "field-lower-snake-case myPod",
    ];
    let shown: Vec<Value> = editor.shows(JOB, &wanted);
    editor.save(JOB);
    let report: Value = project.run("check --against --format json").exits(1).json();
    let in_file = report["findings"].as_array().unwrap().iter().filter(|it| it["path"] == JOB);
    let of_check: Vec<Value> =
        in_file.map(|it| json!([it["rule"], it["line"], it["severity"] == "error"])).collect();
    let line = |it: &Value| it["range"]["start"]["line"].as_u64().unwrap() + 1;
    let of_editor: Vec<Value> =
        shown.iter().map(|it| json!([it["code"], line(it), it["severity"] == 1])).collect();
    assert_eq!(of_editor, of_check);
}

#[test]
fn the_base_is_where_the_branch_began_and_follows_git() {
    let project = shop();
    project.git("switch --create topic").exits(0);
    project.edit(GO, COPY, "");
    project.commit();
    let mut editor = project.editor();
    editor.open(JOB).shows(GO, &[LOST_COPY]);
    project.git("branch --force main topic").exits(0);
    editor.shows(GO, &[]);

    project.editor_with(&["--against", "HEAD~"], abilities()).open(JOB).shows(GO, &[LOST_COPY]);
    let mut editor = project.editor_with(&["--against", "nowhere"], abilities());
    let said: Value = editor.open(JOB).hears("window/showMessage");
    assert!(said["message"].as_str().unwrap().contains("has no revision `nowhere`"), "{said}");
}

#[test]
fn a_change_on_disk_is_seen_whether_or_not_the_editor_watches() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(JOB).open(GO).shows(GO, &[]);
    project.edit(WINDOW, "enum State", "enum Stage");
    editor.shows(JOB, &LOST_TYPE);

    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut editor = project.editor_with(&[], watching);
    assert_eq!(
        editor.hears("client/registerCapability")["registrations"][0]["method"],
        "workspace/didChangeWatchedFiles"
    );
    editor.open(JOB).shows(JOB, &LOST_TYPE);
    project.write(WINDOW, WINDOW_TEXT);
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri(WINDOW), "type": 2 }] }),
    );
    editor.shows(JOB, &[]);
}

#[test]
fn a_saved_edit_is_still_a_change() {
    let project = shop();
    let mut editor = project.editor();
    editor.open(GO).replace(GO, COPY, "").shows(GO, &[LOST_COPY]);
    editor.save(GO).replace(GO, "package app", "package app // saved").shows(GO, &[LOST_COPY]);
    editor.replace_all(GO, GO_TEXT).shows(GO, &[]);
}

#[test]
fn a_wrong_configuration_is_marked_and_the_rest_goes_on() {
    let project = shop();
    project.write("protowarden.toml", "[lint]\nstile = true\n");
    let mut editor = project.editor();
    editor.open(JOB).replace(JOB, "(Job)", "(Jab)").shows("protowarden.toml", &["error stile"]);
    assert_eq!(editor.places("definition", JOB, "|Window window"), ["window.proto: message [Window] {"]);
    project.write("protowarden.toml", "[lint]\nstyle = false\n");
    editor.shows("protowarden.toml", &[]);
}

#[test]
fn a_folder_without_git_and_a_file_that_was_never_saved_are_checked() {
    let project = Project::new(&[(WINDOW, WINDOW_TEXT)]);
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();
    let mut editor = project.editor();
    editor.open_with(JOB, &JOB_TEXT.replace("(Job)", "(Jab)")).shows(JOB, &["invalid-schema Jab"]);
}

#[test]
fn typing_runs_no_plugin_and_writes_nothing_in_the_checkout() {
    let project = Project::with_plugin(Vec::new());
    project.commit();
    let before = project.files();
    let mut editor = project.editor();
    editor
        .open("a.proto")
        .replace("a.proto", "B b", "int32 b")
        .shows("a.proto", &["field-wire-compatible-type int32"]);
    assert_eq!(editor.quick_fixes("a.proto", "|int32").len(), 1);
    assert!(project.plugin_runs() == 0 && before == project.files());
}
