use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{JOB, JOB_TEXT, shop};
use crate::support::Project;
use crate::support::editor::Editor;

const OPTIONS: &str = "syntax = \"proto3\";
package extra;
import \"google/protobuf/descriptor.proto\";
message Limit { int32 most = 1; bool is_hard = 2; }
extend google.protobuf.FieldOptions { Limit limit = 50000; }
";

fn with_options() -> Project {
    let project = shop();
    project.write("api/extra/options.proto", OPTIONS);
    project
}

/// What is offered when `typed` stands as a new line below `above`.
fn offers(editor: &mut Editor, above: &str, typed: &str) -> Vec<Value> {
    editor.replace_all(JOB, &JOB_TEXT.replacen(above, &format!("{above}\n{typed}"), 1));
    let mut list: Value = editor.ask_at("completion", JOB, &format!("{above}\n{typed}|"));
    serde_json::from_value::<Option<_>>(list["items"].take()).unwrap().unwrap_or_default()
}

#[test]
fn each_place_gets_what_may_stand_there() {
    let project = with_options();
    let mut editor = project.editor();
    editor.open(JOB);
    let (in_file, in_message, in_service) = ("package shop;", "note = 3;", "service Jobs {");
    let places = [
        (in_file, "ser"),
        (in_file, "import \"extra"),
        (in_file, "import \"google/protobuf/ti"),
        (in_file, "option java_m"),
        (in_file, "option optimize_for = "),
        (in_message, "  Wind"),
        (in_message, "  repeated Timest"),
        (in_message, "  extra.L"),
        (in_message, "  map<s"),
        (in_message, "  string tag = "),
        (in_message, "  string ta"),
        (in_message, "  // Wind"),
        (in_message, "  string tag = 6 [depr"),
        (in_message, "  string tag = 6 [deprecated = true, (li"),
        (in_message, "  string tag = 6 [(extra.limit)."),
        (in_message, "  string tag = 6 [(extra.limit) = { most: 1, is_hard: "),
        (in_service, "  rpc Get(Pl"),
        (in_service, "  rpc Get(Plan) "),
    ];
    let lines = places.map(|(above, typed)| {
        let labels: Vec<Value> =
            offers(&mut editor, above, typed).iter().take(4).map(|it| it["label"].clone()).collect();
        format!("{}|  {}", typed.trim_start(), json!(labels))
    });
    assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_type_from_another_file_brings_its_import() {
    let project = with_options();
    let mut editor = project.editor();
    let offer: Value = offers(editor.open(JOB), "note = 3;", "  Limi").remove(0);
    let text: String = editor.edited(JOB, &json!([offer["textEdit"], offer["additionalTextEdits"][0]]));
    let wanted: String = JOB_TEXT.replace("import ", "import \"extra/options.proto\";\nimport ");
    assert_eq!(text, wanted.replace("note = 3;", "note = 3;\n  extra.Limit"));
}

#[test]
fn a_quick_fix_adds_a_missing_import() {
    let project = with_options();
    let mut editor = project.editor();
    editor.open(JOB).replace(JOB, "state = 2;", "state = 2;\n  Timestamp at = 6;\n  extra.Limit limit = 7;");
    for (name, import) in
        [("|Timestamp", "google/protobuf/timestamp.proto"), ("extra.|Limit", "extra/options.proto")]
    {
        let fixes: Vec<Value> = editor.quick_fixes(JOB, name);
        assert_eq!(fixes[0]["title"], format!("Import \"{import}\""));
        editor.apply(&fixes[0]["edit"]);
    }
    editor.shows(JOB, &[]);
    assert!(editor.text(JOB).contains("  google.protobuf.Timestamp at = 6;\n  extra.Limit limit = 7;"));
}
