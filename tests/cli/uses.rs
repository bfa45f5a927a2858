use insta::assert_snapshot;

use crate::support::Project;

const SCHEMA: &str = "syntax = \"proto3\";
package shop;
option go_package = \"example.com/app/pb\";
enum Level {
  LEVEL_UNSPECIFIED = 0;
  LEVEL_HIGH = 1;
}
message Order {
  string owner = 1;
  Level level = 2;
  oneof payment {
    string card = 3;
  }
  string get_owner = 4;
}
service Shop {
  rpc Place(Order) returns (Order);
}
";

const CODE: &str = "package app

import (
	\"context\"

	\"example.com/app/pb\"
	\"example.com/other\"
)

type pet struct{ Owner string }

type owned interface{ GetOwner() string }

type server struct{ *pb.Order }

func (s server) Place(_ context.Context, order *pb.Order) (*pb.Order, error) {
	order.Owner = pet{Owner: \"a\"}.Owner
	if order.GetOwner_ == s.GetOwner() && order.Level == pb.Level_LEVEL_HIGH {
		return nil, nil
	}
	return &pb.Order{Owner: other.Load().Owner, Level: pb.Level_LEVEL_HIGH, Payment: &pb.Order_Card{Card: \"\"}}, nil
}

func Latest(client pb.ShopClient) *pb.Order {
	order, _ := client.Place(context.TODO(), nil)
	return order
}
";

pub fn shop() -> Project {
    Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("protowarden.toml", "generate = []\n"),
        ("pb/shop.proto", SCHEMA),
        ("app.go", CODE),
        // It never imports the generated package.
        ("far/far_test.go", "package far\n\nimport \"example.com/app\"\n\nvar _ = app.Latest(nil).Owner\n"),
    ])
}

#[test]
fn each_kind_of_subject_is_found_by_what_names_resolve_to() {
    let project = shop();
    let subjects = ["Order.owner", "get_owner", "card", "LEVEL_HIGH", "shop.Order", "Shop.Place"];
    let runs = subjects.map(|subject| project.run(&format!("uses {subject}")).exits(0));
    assert_snapshot!(runs.map(|run| run.stdout + &run.stderr).join("\n"));
}

#[test]
fn json_gives_the_kind_and_the_place() {
    let uses = shop().run("uses Shop.Place --format json").exits(0).json()["uses"].clone();
    assert_eq!(uses[1]["kind"], "call");
    assert_eq!(
        (&uses[1]["path"], &uses[1]["line"], &uses[1]["column"]),
        (&"app.go".into(), &25.into(), &21.into())
    );
}

#[test]
fn an_unknown_subject_gets_the_nearest_and_an_unread_file_is_no_pass() {
    let project = shop();
    project
        .refuses("uses Order.onwer", "there is no field `Order.onwer`")
        .says("did you mean `shop.Order.owner`?");
    project.refuses("uses Shop.Plaec", "there is no RPC `Shop.Plaec`");
    project.write("broken.go", "package app\nfunc f() { x.Owner = }\n");
    project.refuses("uses Order.owner", "cannot parse broken.go");
}
