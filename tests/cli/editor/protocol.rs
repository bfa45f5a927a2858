use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use super::{GO, GO_TEXT, JOB, JOB_TEXT, WINDOW, WINDOW_TEXT, shop};
use crate::mangled::mangled;
use crate::support::editor::abilities;
use crate::support::seeded;

#[test]
fn a_bad_message_costs_one_answer() {
    let project = shop();
    let mut editor = project.uninitialized_editor(&["--stdio"]);
    assert_eq!(editor.is_refused("shutdown", Value::Null).code, -32002);
    editor.initialize(abilities());
    assert_eq!(editor.is_refused("textDocument/noSuchThing", json!({})).code, -32601);
    assert_eq!(editor.is_refused("textDocument/hover", json!({ "position": "here" })).code, -32602);
    editor.send_body("{ no JSON");
    editor.hears("unreadable");
    editor.notify("textDocument/didChange", json!([]));

    let past_the_end = json!({ "line": 999, "character": 999 });
    let hover = |uri: &str| json!({ "textDocument": { "uri": uri }, "position": past_the_end });
    assert_eq!(editor.ask("textDocument/hover", hover(&editor.uri(JOB))), Value::Null);
    assert_eq!(editor.ask("textDocument/hover", hover("untitled:Untitled-1")), Value::Null);
    assert!(
        editor
            .is_refused("textDocument/hover", hover(&editor.uri("gone.proto")))
            .message
            .contains("cannot read gone.proto")
    );
    assert_eq!(editor.places("definition", JOB, "(|Job)"), ["job.proto: message [Job] {"]);

    editor.ask("shutdown", Value::Null);
    assert_eq!(editor.is_refused("workspace/symbol", json!({ "query": "" })).code, -32600);
    editor.notify("exit", Value::Null);
    assert_eq!((editor.leave(), project.editor().leave()), (Some(0), Some(1)));
}

#[test]
fn places_are_in_the_editors_encoding_however_the_file_is_saved() {
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        let project = shop();
        project.write(JOB, on_windows(JOB_TEXT));
        project.write(WINDOW, on_windows(&WINDOW_TEXT.replace("message", "/* 🙂 é */ message")));
        project.write(GO, on_windows(GO_TEXT));
        project.commit();
        let mut editor =
            project.editor_with(&[], json!({ "general": { "positionEncodings": ["ebcdic", encoding] } }));
        assert_eq!(editor.introduction["capabilities"]["positionEncoding"], encoding);
        editor.open(JOB).replace(JOB, "Window", "/* 🙂 é */ Window").replace(
            JOB,
            "window = 1;",
            "window = 1; Odd odd = 3;",
        );
        editor
            .replace(JOB, "proto3\";", "proto3\"; /* é */ oops;")
            .shows(JOB, &["invalid-schema oops", "invalid-schema Odd"]);
        assert_eq!(
            editor.places("definition", JOB, "*/ |Window"),
            ["window.proto: /* 🙂 é */ message [Window] {"]
        );

        editor.close(JOB).open(GO).replace(GO, "\t\tOwner: message.GetOwner(),\r\n", "");
        let fix: Value = editor.quick_fixes(GO, "return |Job{").remove(0);
        editor.apply(&fix["edit"]);
        assert_eq!(editor.text(GO), on_windows(GO_TEXT));
    }
}

#[test]
fn a_file_keeps_the_editors_spelling_and_a_link_to_the_folder() {
    let project = shop();
    let mut editor = project.uninitialized_editor(&[]);
    editor.root = project.outside("a link [1] #2");
    std::os::unix::fs::symlink(&project.root, &editor.root).unwrap();
    editor.initialize(abilities());
    editor.open(GO).replace(GO, "\t\tOwner: message.GetOwner(),\n", "").shows(GO, &["drift-unassigned Job"]);

    let spelled: String = editor.uri(JOB).replace("job.proto", "%6aob.proto");
    let document = json!({ "uri": spelled, "languageId": "proto", "version": 1, "text": JOB_TEXT });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(editor.ask_at("definition", GO, "|GetNote")["uri"], spelled);
}

#[test]
fn long_work_shows_progress_and_can_be_cancelled_or_typed_over() {
    let project = shop().without_go();
    // This `go` waits until the test lets it go on.
    let gate = project.outside("gate");
    project.script(
        project.outside("tools/go"),
        &format!("until [ -e '{}' ]; do sleep 0.05; done", gate.display()),
    );
    project.write("protowarden.toml", "generate = []\n");
    let mut editor = project.editor_with(&[], json!({ "window": { "workDoneProgress": true } }));
    let mut params: Value = editor.open(JOB).cursor(JOB, "|owner");
    params["newName"] = json!("payer");

    let cancelled: i32 = editor.send_request("textDocument/rename", params.clone());
    while editor.hears("$/progress")["value"]["title"] != "Renaming shop.Job.owner" {}
    assert_eq!(editor.places("definition", JOB, "(|Job)"), ["job.proto: message [Job] {"]);
    editor.notify("$/cancelRequest", json!({ "id": cancelled }));
    assert_eq!(editor.answer_to(cancelled).unwrap_err().code, -32800);

    let outdated: i32 = editor.send_request("textDocument/rename", params);
    // The answer shows that the server has had the edit.
    editor.replace(JOB, "pays", "asked").ask_at("hover", JOB, "|owner");
    project.write(gate, "");
    assert_eq!(editor.answer_to(outdated).unwrap_err().code, -32801);
}

#[test]
fn each_folder_is_a_project_of_its_own() {
    let (project, other) = (shop(), shop());
    other.edit(JOB, "(Job)", "(Jab)");
    other.commit();
    let mut editor = project.editor();
    let theirs: String = other.root.join(JOB).display().to_string();
    let folders = json!([{ "uri": editor.uri(other.root.to_str().unwrap()), "name": "other" }]);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": folders, "removed": [] } }),
    );
    editor.open(other.root.join(WINDOW).to_str().unwrap()).shows(&theirs, &["invalid-schema Jab"]);
    editor.open(JOB).shows(JOB, &[]);
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": [], "removed": folders } }),
    );
    editor.shows(&theirs, &[]);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_text_gets_an_answer_at_any_place(schema in mangled(JOB_TEXT), go in mangled(GO_TEXT), places: [Index; 4]) {
        let project = shop();
        let mut editor = project.editor();
        editor.open_with(JOB, &schema).open_with(GO, &go);
        for (path, text) in [(JOB, &schema), (GO, &go)] {
            let mut params: Value = editor.document(path);
            params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
            params["context"] = json!({ "includeDeclaration": true, "triggerKind": 1, "diagnostics": [] });
            for method in ["documentSymbol", "foldingRange", "semanticTokens/full", "formatting"] {
                editor.ask(&format!("textDocument/{method}"), params.clone());
            }
            for place in places {
                params["position"] = editor.position(text, text.floor_char_boundary(place.index(text.len())));
                params["range"] = json!({ "start": params["position"], "end": params["position"] });
                for method in ["completion", "definition", "hover", "references", "documentHighlight", "codeAction"] {
                    editor.ask(&format!("textDocument/{method}"), params.clone());
                }
            }
        }
    }
}
