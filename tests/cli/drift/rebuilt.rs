//! A message that is rebuilt, field by field, from another message.

use insta::assert_snapshot;

use super::NONE;
use crate::support::Project;

const SCHEMA: &str = "syntax = \"proto3\";\npackage rail;\noption go_package = \"example.com/rail/pb\";
message Search {
  string origin = 1;
  string goal = 2;
  int32 seats = 3;
}
message Lookup { string origin = 1; string goal = 2; int32 seats = 3; string trace = 4; }
";

const PROXY: &str = "package proxy

import \"example.com/rail/pb\"

func Retry(in *pb.Search) *pb.Search {
	return &pb.Search{Origin: in.Origin, Goal: in.GetGoal(), Seats: in.Seats}
}

func Forward(in *pb.Search, out chan *pb.Lookup) {
	out <- &pb.Lookup{Origin: in.Origin, Goal: in.Goal, Seats: in.Seats + 1}
}
";

fn project() -> Project {
    let files =
        [("go.mod", "module example.com/rail\n"), ("pb/rail.proto", SCHEMA), ("proxy/proxy.go", PROXY)];
    let project = Project::new(&files);
    project.commit();
    project
}

#[test]
fn a_new_field_fails_the_change_until_the_whole_copy_has_it() {
    let project = project();
    assert_eq!(project.findings("drift --all-gaps"), NONE);
    project.edit("pb/rail.proto", "seats = 3;\n", "seats = 3;\n  bool by_night = 4;\n");
    assert_snapshot!(project.run("drift --against HEAD").exits(1));
    project.edit("proxy/proxy.go", "in.Seats}", "in.Seats, ByNight: in.ByNight}");
    project.run("drift --against HEAD").exits(0);
}

#[test]
fn a_removed_copy_fails_unless_its_field_is_deprecated_or_a_comment_answers() {
    let project = project();
    project.edit("proxy/proxy.go", ", Seats: in.Seats + 1", "");
    project.run("drift --against HEAD").exits(1).says("removes the copy of `seats` from `Forward`");
    project.edit("pb/rail.proto", "seats = 3;\n", "seats = 3 [deprecated = true];\n");
    project.run("drift --against HEAD").exits(0);
    project.write("pb/rail.proto", SCHEMA);
    project.edit(
        "proxy/proxy.go",
        "\tout <-",
        "\t// protowarden:allow drift-unassigned: seats, as all trains are listed\n\tout <-",
    );
    project.run("drift --against HEAD").exits(0);
    project.commit();
    assert_eq!(project.findings("drift"), NONE);
}

#[test]
fn init_writes_no_such_pair() {
    let project = project();
    project.edit("proxy/proxy.go", "func Retry", "func Back(in *pb.Lookup) *pb.Search {\n\treturn &pb.Search{Origin: in.Origin, Goal: in.Goal, Seats: in.Seats}\n}\n\nfunc Retry");
    project.refuses("init --all-pairs", "no conversion was found to write down");
}
