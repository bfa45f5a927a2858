use insta::assert_snapshot;

use crate::support::Project;
use crate::uses::shop;

fn patch(project: &Project, arguments: &str) -> String {
    let before = project.files();
    let run = project.run(&format!("rename --no-verify --diff {arguments}")).exits(0);
    assert!(before == project.files());
    let changed = run.stdout.lines().filter(|line| line.starts_with('+'));
    changed.chain(run.stderr.lines()).map(|line| format!("{line}\n")).collect()
}

#[test]
fn each_kind_of_subject_is_renamed_in_the_schema_and_in_go() {
    let project = shop();
    let renames = [
        "Order.level priority",
        "card card_number",
        "LEVEL_HIGH LEVEL_URGENT",
        "shop.Order Purchase",
        "Level Tier",
    ];
    assert_snapshot!(renames.map(|arguments| patch(&project, arguments)).join("\n"));
}

#[test]
fn a_test_far_from_the_schema_follows_and_what_is_in_doubt_is_listed() {
    let project = shop();
    project.edit("pb/shop.proto", "string get_owner = 4;", "");
    project.refuses("rename --no-verify Order.owner customer", "app.go:12: type owned");
    let run = project.run("rename --no-verify --force Order.owner customer").exits(0);
    run.says("app.go:12: type owned").says("not renamed: app.go:21").says("other.Load().Owner");
    assert!(project.read("far/far_test.go").contains("app.Latest(nil).Customer"));
    assert!(project.read("app.go").contains("order.Customer = pet{Owner: \"a\"}.Owner"));
}

#[test]
fn references_comments_and_the_configuration_follow() {
    let schema = "syntax = \"proto2\";
package shop;
option go_package = \"example.com/app/pb\";
import \"google/api/annotations.proto\";
message Order {
  enum State { NEW = 0; }
  // id tells orders apart.
  optional string id = 1 [json_name = \"key\"];
  // Deprecated: use id.
  optional int32 number = 2 [deprecated = true];
  optional State state = 3 [default = NEW];
  optional string note = 4;
}
message Request { optional Order order = 1; optional .shop.Order.State state = 2; optional string id = 3; }
service Shop {
  rpc Put(Request) returns (Order) { option (google.api.http) = { put: \"/{order.id}/{id=a/*}\" body: \"order\" }; }
}
";
    let config = "generate = []\n[[drift]]\nstruct = \"example.com/app.Order\"\nmessage = \"shop.Order\" # ours\nignore = { note = \"unused\" }\n";
    let project = Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("protowarden.toml", config),
        ("pb/shop.proto", schema),
        ("order.go", "package app\n\ntype Order struct{ ID string }\n"),
    ]);
    project.refuses("rename --no-verify Order.id uid", "is no longer called `id` over HTTP");
    let renames = [
        "--force Order.id uid",
        "--force Request.order item",
        "Order.note remark",
        "--force NEW FRESH",
        "Order Purchase",
    ];
    assert_snapshot!(renames.map(|arguments| patch(&project, arguments)).join("\n"));
}

#[test]
fn a_bom_and_line_endings_stay() {
    let (clean, saved) = (shop(), shop());
    let on_windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let files = ["app.go", "pb/shop.proto"];
    files.iter().for_each(|path| saved.write(path, on_windows(clean.read(path))));
    for project in [&clean, &saved] {
        project.run("rename --no-verify Order.level priority").exits(0);
    }
    files.iter().for_each(|path| assert_eq!(saved.read(path), on_windows(clean.read(path))));
}

#[test]
fn a_name_that_is_taken_or_is_no_identifier_changes_nothing() {
    let project = shop();
    project.edit(
        "pb/shop.proto",
        "string owner = 1;",
        "string owner = 1; reserved \"gone\"; message Inner {}",
    );
    project.write("wrapper.go", "package app\n\nimport \"example.com/app/pb\"\n\ntype wrapper struct {\n\t*pb.Order\n\tRank int\n}\n\nvar _ = wrapper{}.Level\n");
    for (arguments, cause) in [
        ("Order.level owner", "that name is taken"),
        ("Order.level getOwner", "that name is taken"),
        ("Order.level payment", "that name is taken"),
        ("Order.level gone", "that name is taken"),
        ("LEVEL_HIGH Order", "that name is taken"),
        ("Order.level level", "it has that name"),
        ("Order.level 2nd", "no identifier"),
        ("Order.level a.b", "no identifier"),
        ("Order.level ''", "no identifier"),
        ("Order.level größe", "no identifier"),
        ("Level Inner", "would then mean another type"),
        ("Order.owner customer", "the Go name of this would change too"),
        ("Order.level rank", "the new name is taken in Go"),
        ("Order.levle rank", "did you mean `shop.Order.level`?"),
    ] {
        project.refuses(&format!("rename --no-verify {arguments}"), cause);
    }
}
