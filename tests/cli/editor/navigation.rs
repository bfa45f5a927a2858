use insta::assert_snapshot;

use super::{GO, JOB, WINDOW, shop};

#[test]
fn a_name_in_go_leads_to_the_schema() {
    let project = shop();
    let mut editor = project.editor();
    let cases = [
        ("message.Get|Owner()", "job.proto: string [owner] = 2;"),
        ("|Owner: job.Owner", "job.proto: string [owner] = 2;"),
        ("&shop.Job|{", "job.proto: message [Job] {"),
        ("shop.|State_STATE_DONE", "window.proto: [STATE_DONE] = 1;"),
        ("client.|Submit", "job.proto: rpc [Submit](Job) returns (Plan);"),
        ("(server) |Submit", "job.proto: rpc [Submit](Job) returns (Plan);"),
        ("shop.|JobsClient", "job.proto: service [Jobs] {"),
    ];
    for (name, declaration) in cases {
        assert_eq!(editor.places("definition", GO, name), [declaration], "{name}");
    }
    for of_the_struct in ["Owner: job.|Owner", "|Owner: message", "return |Job{", "|fmt.Println"] {
        assert!(editor.places("definition", GO, of_the_struct).is_empty(), "{of_the_struct}");
    }
}

#[test]
fn the_hover_has_the_number_and_the_comment_in_both_languages() {
    let project = shop();
    let mut editor = project.editor();
    let hover = editor.ask_at("hover", GO, "|GetOwner");
    let text: &str = "```proto\nstring owner = 2;\n```\n\nWho pays for it.\n\nfield `shop.Job.owner`";
    assert_eq!(hover["contents"]["value"], text);
    assert_eq!(editor.covered(GO, &hover["range"]), "GetOwner");
    assert_eq!(editor.ask_at("hover", JOB, "|owner")["contents"]["value"], text);
    let plain = project.editor_with(&[], serde_json::json!({})).ask_at("hover", JOB, "|Window window");
    assert_eq!(plain["contents"]["value"], "message Window\n\nWhen work may run.\n\nmessage shop.Window");
}

#[test]
fn references_are_in_both_languages_and_an_rpc_leads_to_its_handler() {
    let project = shop();
    let mut editor = project.editor();
    let names = [
        (JOB, "|owner"),
        (JOB, "message |Plan"),
        (JOB, "|Submit"),
        (WINDOW, "enum |State"),
        (WINDOW, "|STATE_DONE"),
    ];
    assert_snapshot!(
        names.map(|(path, name)| editor.places("references", path, name).join("\n")).join("\n\n")
    );
    for name in ["rpc |Submit", "service |Jobs"] {
        let handlers: Vec<String> = editor.places("implementation", JOB, name);
        assert!(
            matches!(&handlers[..], [only] if only.starts_with("job.go: func (server) [Submit](")),
            "{handlers:?}"
        );
    }
}

#[test]
fn names_resolve_around_a_half_typed_line_in_either_language() {
    let project = shop();
    let mut editor = project.editor();
    let whole: Vec<String> = editor.places("references", JOB, "|owner");
    editor.open(GO).replace(GO, "\treturn Job{", "\tx := message.(\n\treturn Job{");
    editor.open(JOB).replace(JOB, "string id = 1;", "string id =");
    assert_eq!(editor.places("definition", GO, "|GetOwner"), ["job.proto: string [owner] = 2;"]);
    assert_eq!(editor.places("definition", JOB, "|Window window"), ["window.proto: message [Window] {"]);
    assert_eq!((whole.len(), editor.places("references", JOB, "|owner")), (2, whole));
}

#[test]
fn a_definition_may_be_in_a_go_module_or_a_well_known_file() {
    let project = shop();
    let modules = project.outside("modules");
    let money: &str = "syntax = \"proto3\";\npackage bank;\nmessage Money {\n  enum Unit { CENT = 0; }\n}\n";
    project.write(modules.join("example.com/bank@v1.2.0/money.proto"), money);
    project.write(modules.join("example.com/bank@v1.2.0/go.mod"), "module example.com/bank\n");
    project.edit("go.mod", "go 1.24\n", "go 1.24\n\nrequire example.com/bank v1.2.0\n");
    let imports: &str =
        "import \"example.com/bank/money.proto\";\nimport \"google/protobuf/duration.proto\";\nimport ";
    project.edit(JOB, "import ", imports);
    project.edit(
        JOB,
        "Plan {\n",
        "Plan {\n  bank.Money.Unit unit = 3;\n  google.protobuf.Duration wait = 4;\n",
    );
    let project = project.env("GOMODCACHE", modules);
    let mut editor = project.editor();
    let cases = [
        ("bank.|Money.Unit", "money.proto: message [Money] {"),
        ("bank.Money.|Unit", "money.proto: enum [Unit] { CENT = 0; }"),
        ("bank/|money.proto", "money.proto: []syntax = \"proto3\";"),
        ("protobuf.|Duration", "duration.proto: message [Duration] {"),
    ];
    for (name, declaration) in cases {
        assert_eq!(editor.places("definition", JOB, name), [declaration], "{name}");
    }
}
