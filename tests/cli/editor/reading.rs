use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{GO, JOB, JOB_TEXT, shop};

const FULL: &str = "// Two lines
// of comment.
syntax = \"proto2\";
package shop;
import \"shop/job.proto\";
import \"shop/window.proto\";
message Order {
  enum Size { SMALL = 0; }
  oneof when {
    shop.Window message = 1 [deprecated = true];
  }
  optional Size size = 2 [default = SMALL];
  optional strin
  map<string, Order.Size> sizes = 3;
}
";

fn outline(symbols: &Value, indent: &str) -> String {
    let lines = |it: &Value| {
        format!("{indent}{} {}\n{}", it["name"], it["kind"], outline(&it["children"], &format!("{indent}  ")))
    };
    symbols.as_array().unwrap().iter().map(lines).collect()
}

#[test]
fn a_half_typed_schema_has_an_outline_folds_and_colours() {
    let project = shop();
    let mut editor = project.editor();
    let document: Value = editor.open_with("api/order.proto", FULL).document("api/order.proto");
    let mut seen: String = outline(&editor.ask("textDocument/documentSymbol", document.clone()), "");
    for fold in editor.ask("textDocument/foldingRange", document.clone()).as_array().unwrap() {
        seen += &format!("\nfold {} to {} {}", fold["startLine"], fold["endLine"], fold["kind"]);
    }
    let data: Value = editor.ask("textDocument/semanticTokens/full", document)["data"].take();
    let legend: &Value = &editor.introduction["capabilities"]["semanticTokensProvider"]["legend"];
    let (mut line, mut column): (usize, usize) = (0, 0);
    seen += "\n\n";
    for [down, right, length, kind, bits] in serde_json::from_value::<Vec<usize>>(data).unwrap().as_chunks().0
    {
        (line, column) = (line + down, if *down == 0 { column + right } else { *right });
        let text: &str = &FULL.lines().nth(line).unwrap()[column..][..*length];
        let modifiers = (0..3).filter(|bit| bits >> bit & 1 == 1).map(|bit| &legend["tokenModifiers"][bit]);
        let role: Vec<&str> =
            [&legend["tokenTypes"][kind]].into_iter().chain(modifiers).flat_map(Value::as_str).collect();
        seen += &format!("{}{text}:{}", if *down == 0 { " " } else { "\n" }, role.join("."));
    }
    assert_snapshot!(seen);
}

#[test]
fn the_search_puts_the_best_match_first() {
    let project = shop();
    let mut editor = project.editor();
    let mut search = |query: &str| -> Vec<String> {
        let found: Value = editor.ask("workspace/symbol", json!({ "query": query }));
        found.as_array().unwrap().iter().map(|it| editor.place(&it["location"])).collect()
    };
    assert_eq!(search("Win"), ["window.proto: message [Window] {", "job.proto: Window [window] = 1;"]);
    assert_eq!(search("Job.no"), ["job.proto: string [note] = 3;"]);
}

#[test]
fn a_name_is_highlighted_wherever_its_file_has_it() {
    let project = shop();
    let mut editor = project.editor();
    let found: Value = editor.ask_at("documentHighlight", JOB, "(|Job)");
    assert_eq!(
        found.as_array().unwrap().iter().map(|it| &it["range"]["start"]["line"]).collect::<Vec<_>>(),
        [8, 22]
    );
}

#[test]
fn only_a_schema_that_parses_is_formatted() {
    let project = shop();
    let mut editor = project.editor();
    let format = |editor: &mut crate::support::editor::Editor, path: &str| {
        let mut params: Value = editor.document(path);
        params["options"] = json!({ "tabSize": 8, "insertSpaces": false });
        editor.ask("textDocument/formatting", params)
    };
    let edits: Value = format(editor.open(JOB).replace(JOB, "  string id = 1;", "string   id=1 ;"), JOB);
    assert_eq!(editor.edited(JOB, &edits), JOB_TEXT);
    assert_eq!(format(editor.replace(JOB, "=1", "="), JOB), json!([]));
    assert_eq!(format(editor.open(GO), GO), Value::Null);
}
