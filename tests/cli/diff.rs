//! `diff`, which lists what a change does to the contract.

use insta::assert_snapshot;
use prost::Message;

use crate::support::Project;

const SHOP: &str = r#"syntax = "proto3";
package shop;
option go_package = "example.com/shop/api";

message Order {
  string id = 1;
  int32 count = 2 [(buf.validate.field).int32 = {gte: 1, lte: 99}];
  string hint = 3;
  string note = 4;
  map<string, string> tags = 5;
}
enum State { STATE_UNSPECIFIED = 0; STATE_PAID = 1; }
service Shop {
  rpc Get(Order) returns (Order) { option (google.api.http) = { get: "/v1/orders/{id}" }; }
  rpc Ping(Order) returns (Order);
}
"#;

const MAIN: &str = r#"package main

import "example.com/shop/api"

func show(order *api.Order) string { return order.GetHint() }

func build() *api.Order { return &api.Order{Hint: "a", Count: 2} }
"#;

fn shop() -> Project {
    let project =
        Project::new(&[("api/shop.proto", SHOP), ("go.mod", "module example.com/shop\n"), ("main.go", MAIN)]);
    project.commit();
    project
}

/// Each change as `kind subject rules`.
fn changes(project: &Project, flags: &str) -> Vec<String> {
    let listed = project.run(&format!("diff --against HEAD --format json {flags}")).exits(0).json();
    let words = |change: &serde_json::Value| {
        let words =
            [&change["kind"], &change["subject"]].into_iter().chain(change["rules"].as_array().unwrap());
        words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    listed["changes"].as_array().unwrap().iter().map(words).collect()
}

#[test]
fn breaking_changes_come_first_with_the_go_that_they_touch() {
    let project = shop();
    for (from, to) in [
        ("  string hint = 3;\n", ""),
        ("gte: 1", "gte: 5"),
        (
            "string note = 4;",
            "// Use remark.\n  string note = 4 [deprecated = true];\n  repeated string remark = 6;",
        ),
        ("STATE_PAID", "STATE_SETTLED"),
        ("/v1/", "/v2/"),
        ("rpc Ping(Order) returns (Order)", "rpc Watch(Order) returns (stream Order)"),
        ("service Shop", "// What is owed.\nmessage Bill { int64 cents = 1; }\nservice Shop"),
    ] {
        project.edit("api/shop.proto", from, to);
    }
    let run = |format: &str| project.run(&format!("diff --against HEAD --format {format}")).exits(0);
    assert_snapshot!(run("human").stdout + "\n" + &run("markdown").stdout);
    let listed = run("json").json();
    assert_snapshot!(serde_json::to_string_pretty(&listed["changes"][2]).unwrap());
}

#[test]
fn comments_layout_order_and_spelling_are_no_change() {
    let project = shop();
    for (from, to) in [
        ("  string id = 1;\n", ""),
        (
            "string note = 4;",
            "string note=4 [deprecated = false, json_name = 'note']; /* a */ string id = 0x1;",
        ),
        (".int32 = {gte: 1, lte: 99}", ".int32.lte = 99, (buf.validate.field).int32.gte = 1"),
        (") = { get: \"/v1/orders/{id}\" }", ").get = '/v1/' 'orders/{id}'"),
        ("Ping(Order)", "Ping(.shop.Order)"),
    ] {
        project.edit("api/shop.proto", from, to);
    }
    project
        .write("api/shop.proto", format!("\u{feff}{}", project.read("api/shop.proto").replace('\n', "\r\n")));
    project.run("diff --against HEAD").exits(0).says("no change to the contract since HEAD");
}

#[test]
fn each_finding_goes_with_the_change_that_caused_it() {
    let edited = |from: &str, to: &str, level: &str| {
        let project = shop();
        project.write("api/shop.proto", SHOP.replace(from, to));
        changes(&project, &format!("--level {level}")).join(", ")
    };
    assert_eq!(edited("map<string, string> tags = 5", "reserved 5", "wire"), "removed shop.Order.tags");
    assert_eq!(
        edited("map<string, string> tags = 5", "reserved 5", "file"),
        "removed shop.Order.tags field-no-delete message-no-delete"
    );
    assert_eq!(edited("string id = 1;", "string id = 1; reserved 8, 9;", "wire"), "changed shop.Order");
    assert_eq!(edited("State {", "Stage {", "file"), "renamed shop.Stage enum-no-delete");
    assert_eq!(
        edited("string note = 4;", "oneof o { string note = 4; }", "wire"),
        "changed shop.Order.note field-same-oneof, added shop.Order.o"
    );
    assert_eq!(edited("service Shop", "service Till", "wire"), "renamed shop.Till rpc-removed");
    assert_eq!(edited("shop/api", "shop/v2", "file"), "changed api/shop.proto file-same-go-package");

    let project = shop();
    project.git("mv api/shop.proto api/till.proto").exits(0);
    assert_eq!(changes(&project, "--level file"), ["renamed api/till.proto file-no-delete"]);
    project.remove("api/till.proto");
    let gone =
        "removed shop.Shop rpc-removed, removed shop.State, removed api/shop.proto, removed shop.Order";
    assert_eq!(changes(&project, "").join(", "), gone);
}

#[test]
fn a_changed_go_name_is_shown_with_the_go_that_it_breaks() {
    let project = shop();
    project.edit("api/shop.proto", "hint = 3", "hint = 3 [(gogoproto.customname) = 'Tip']");
    project.run("diff --against HEAD").exits(0).says("Go name: Hint → Tip").says("main.go:7");

    let project = shop();
    project.write(
        "paid.go",
        "package main\n\nimport \"example.com/shop/api\"\n\nvar paid = api.State_STATE_PAID\n",
    );
    project.edit(
        "api/shop.proto",
        "package shop;",
        "package shop; option (gogoproto.goproto_enum_prefix_all) = false;",
    );
    project
        .run("diff --against HEAD")
        .exits(0)
        .says("Go name: State_STATE_PAID → STATE_PAID")
        .says("paid.go:5");
    project.write("api/shop.proto", SHOP.replace("enum State", "enum Stage"));
    project
        .run("diff --against HEAD")
        .exits(0)
        .says("Go name: State → Stage")
        .says("paid.go:5")
        .says("1 change");
}

#[test]
fn names_and_comments_stay_text() {
    let project = shop();
    let added = "// @team <img src=x> `a` [b](c) \u{1b}[2J\nstring more = 9;\n}";
    project.edit("api/shop.proto", "\n}", &format!("\n{added}"));
    project.edit("api/shop.proto", "/v1/orders/{id}\" }", "/`<b>@x`\\n# y\" }");
    assert_snapshot!(project.run("diff --against HEAD --format markdown").exits(0).stdout);
    let coloured = project.env("CLICOLOR_FORCE", "1").run("diff --against HEAD").exits(0);
    assert!(!coloured.says("\\u{1b}[2J").stdout.contains("\u{1b}[2J"));
}

#[test]
fn what_cannot_be_read_is_no_empty_list() {
    let project = shop();
    project
        .refuses("diff --against origin/main", "run `git fetch --tags origin main:refs/remotes/origin/main`");
    project.edit("api/shop.proto", "enum State {", "enum State");
    let failed = project.refuses("diff --against HEAD --format json", "cannot parse api/shop.proto").json();
    assert!(failed["changes"].is_null() && failed["errors"][0]["line"] == 12);
    let empty = Project::new(&[]);
    empty.commit();
    empty.refuses("diff --against HEAD", "there is no .proto file to examine");
}

/// Puts a version of `example.com/api` into the module cache, with generated code and no schema.
fn publish(project: &Project, version: &str, fields: &str) {
    for (package, body) in
        [("jobs", format!("message Job {{ {fields} }}")), ("other", format!("message O {{ {fields} }}"))]
    {
        let head =
            format!("syntax = 'proto3'; package {package}; option go_package = 'example.com/api/{package}';");
        project.write("../source/a.proto", head + &body);
        let mut file = protox::compile(["a.proto"], [project.outside("source")]).unwrap().file.remove(0);
        (file.name, file.source_code_info) = (Some(format!("{package}.proto")), None);
        let bytes: String = file.encode_to_vec().iter().map(|byte| format!("\\x{byte:02x}")).collect();
        let code = format!(
            "// Code generated by protoc-gen-go. DO NOT EDIT.\n\npackage {package}\n\nconst file_rawDesc = \"\" +\n\t\"{bytes}\"\n"
        );
        project.write(format!("../modules/example.com/api@{version}/{package}/{package}.pb.go"), code);
    }
}

#[test]
fn an_update_of_a_required_module_shows_what_it_does_to_the_contract() {
    let main = "package main\n\nimport \"example.com/api/jobs\"\n\nfunc owner(job *jobs.Job) string { return job.Owner }\n";
    let project = Project::new(&[
        ("go.mod", "module example.com/m\n\nrequire example.com/api v1.0.0\n"),
        ("main.go", main),
    ]);
    let cache = project.outside("modules");
    let project = project.env("GOMODCACHE", cache);
    publish(&project, "v1.0.0", "string id = 1; string owner = 2;");
    publish(&project, "v1.1.0", "string id = 1; int32 size = 3;");
    project.commit();
    project.edit("go.mod", "v1.0.0", "v1.1.0");
    assert_snapshot!(project.run("--offline diff --against HEAD").exits(0).stdout);

    project.edit("go.mod", "v1.1.0", "v1.2.0");
    let run = project.run("--offline diff --against HEAD").exits(0);
    run.says("not compared: example.com/api v1.0.0 → v1.2.0")
        .says("no change since HEAD in what was compared");
}
