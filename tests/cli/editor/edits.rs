use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{GO, GO_TEXT, JOB, shop};
use crate::support::Project;
use crate::support::editor::{Editor, abilities};

const COPY: &str = "\t\tOwner: message.GetOwner(),\n";

fn titles(fixes: &[Value]) -> Vec<&str> {
    fixes.iter().map(|fix| fix["title"].as_str().unwrap()).collect()
}

fn renaming(editor: &Editor, path: &str, marked: &str, name: &str) -> Value {
    let mut params: Value = editor.cursor(path, marked);
    params["newName"] = json!(name);
    params
}

/// With the code of the real plugins, and a `go.mod` that builds it.
fn generated_shop() -> Project {
    let project = shop().with_real_tools();
    let requirements: &str =
        "require (\n\tgoogle.golang.org/grpc v1.72.0\n\tgoogle.golang.org/protobuf v1.36.6\n)\n";
    project.edit("go.mod", "go 1.24\n", &format!("go 1.24\n\n{requirements}"));
    let target: &str = "root = \"api\"\nfiles = [\"shop/*.proto\"]\n";
    let plugins: &str = "plugins = [{ name = \"go\" }, { name = \"go-grpc\", version = \"v1.5.1\" }]\n";
    project.write("protowarden.toml", format!("[[generate]]\n{target}{plugins}"));
    project.run("generate").exits(0);
    project.program("go", "mod tidy").exits(0);
    project.commit();
    project
}

#[test]
fn a_finding_is_answered_by_its_copy_or_by_an_allow_comment() {
    for abilities in [abilities(), json!({})] {
        let project = shop();
        let mut editor = project.editor_with(&[], abilities);
        editor.open(GO).replace(GO, COPY, "");
        let fixes: Vec<Value> = editor.quick_fixes(GO, "return |Job{");
        assert_eq!(titles(&fixes), ["Fix `Owner` in Go", "Allow drift-unassigned for `Owner`"]);
        editor.apply(&fixes[0]["edit"]);
        assert_eq!(editor.text(GO), GO_TEXT);

        let fixes: Vec<Value> = editor.replace(GO, COPY, "").quick_fixes(GO, "return |Job{");
        editor.apply(&fixes[1]["edit"]);
        editor.shows(GO, &[]);
        assert!(
            editor
                .text(GO)
                .contains("\t// protowarden:allow drift-unassigned: Owner, because …\n\treturn Job{")
        );
    }
}

#[test]
fn a_rest_type_gets_its_peer_in_the_schema_alone() {
    let project = Project::copy_of("examples/pricing");
    let (mut editor, path) = (project.editor(), "api/price.proto");
    let fixes: Vec<Value> = editor.open(path).quick_fixes(path, "v1.|Pod");
    assert_snapshot!(titles(&fixes).join("\n"));
    editor.apply(&fixes[1]["edit"]);
    project.run("lint --fix");
    assert_eq!(editor.text(path), project.read(path));
}

#[test]
fn a_rename_is_refused_as_the_command_refuses_it() {
    let project = shop();
    let mut editor = project.editor();
    let offered: Value = editor.ask_at("prepareRename", GO, "|GetOwner");
    assert_eq!(
        (editor.covered(GO, &offered["range"]).as_str(), &offered["placeholder"]),
        ("GetOwner", &json!("owner"))
    );
    assert_eq!(editor.ask_at("prepareRename", GO, "Println(job.|Owner"), Value::Null);
    for (marked, subject, name) in
        [("|owner", "shop.Job.owner", "note"), ("|Submit", "shop.Jobs.Submit", "Put")]
    {
        let refusal: String =
            editor.is_refused("textDocument/rename", renaming(&editor, JOB, marked, name)).message;
        let command: String = format!("rename {subject} {name}");
        assert!(refusal.ends_with(&format!("`protowarden {command}`")), "{refusal}");
        project.refuses(&command, refusal.split(['(', '\n']).next().unwrap().trim());
    }
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_rename_is_the_commands_change_on_unsaved_buffers() {
    let project = generated_shop();
    let mut editor = project.editor();
    editor.open(GO).replace(GO, "\tjob := decode", "\t_ = message.Owner\n\tjob := decode");
    let (typed, before) = (editor.text(GO), project.files());
    let edit: Value = editor.ask("textDocument/rename", renaming(&editor, GO, "|GetOwner", "payer"));
    assert!(before == project.files());
    let edited: Vec<String> = editor.apply(&edit);
    assert_eq!(edited, ["api/shop/job.pb.go", JOB, GO]);

    project.write(GO, typed);
    project.run("rename Job.owner payer").exits(0);
    edited.iter().for_each(|path| assert_eq!(editor.text(path), project.read(path)));
}

#[test]
#[ignore = "needs Go and protoc"]
fn a_fix_that_regenerates_is_planned_when_it_is_picked() {
    let project = generated_shop();
    for resolves in [true, false] {
        let mut editor = project.editor_with(&[], if resolves { abilities() } else { json!({}) });
        editor.open(GO).replace(GO, "\tNote  string\n", "\tNote  string\n\tTag   string\n");
        editor.replace(GO, "Println(job.Owner)", "Println(job.Tag == \"\")").replace(
            GO,
            "Owner: \"me\"",
            "Tag: \"a\"",
        );
        let fix: Value = editor.quick_fixes(GO, "|Tag").remove(0);
        assert_eq!(fix["edit"], Value::Null);
        let mut picked: Value = if resolves {
            editor.ask("codeAction/resolve", fix)
        } else {
            editor.ask("workspace/executeCommand", fix["command"].clone());
            editor.hears("workspace/applyEdit")
        };
        assert_eq!(editor.apply(&picked["edit"].take()).len(), 3);
        editor.shows(GO, &[]);
        assert!(editor.text(JOB).contains("string tag = 6;") && editor.text(GO).contains("message.GetTag()"));
    }

    let mut editor = project.editor();
    editor.open(JOB).replace(JOB, "note = 3;", "note = 3;\n  string tag = 6;");
    editor.open(GO).replace(GO, "\tNote  string\n", "\tNote  string\n\tTag   string\n");
    editor.replace(GO, "(job.Owner)", "(job.Tag == \"\")").replace(GO, "Owner: \"me\"", "Tag: \"a\"");
    assert_eq!(editor.quick_fixes(GO, "return |Job{")[0]["title"], "Fix `Tag` in Go (runs the plugins)");
}
