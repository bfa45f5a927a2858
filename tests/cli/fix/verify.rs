//! Go compiles an edit before it is written.

use crate::support::Project;

const SCHEMA: &str = "syntax = \"proto3\";
option go_package = \"example.com/app/pb\";
message Job {
  string name = 1;
  int32 size = 2;
}
";

/// The checker does not know that `ID` is an array, nor what `Pick` gives.
const CODE: &str = "package app

import (
	\"slices\"

	\"example.com/app/pb\"
)

type ID [4]byte

type Job struct {
	Name string
	Size int32
}

func To(job Job) *pb.Job { return &pb.Job{Name: job.Name, Size: job.Size} }

func From(m *pb.Job) Job { return Job{Name: m.GetName(), Size: m.GetSize()} }

func Pick(jobs []*pb.Job) string { return slices.Repeat(jobs, 1)[0].Name }
";

fn project() -> Project {
    let project = Project::new(&[
        ("go.mod", "module example.com/app\ngo 1.24\nrequire google.golang.org/protobuf v1.36.10\n"),
        ("protowarden.toml", "[[drift]]\nstruct = \"example.com/app.Job\"\nmessage = \"Job\"\n"),
        ("pb/job.proto", SCHEMA),
        ("app.go", CODE),
    ])
    .with_real_tools()
    .env("GOFLAGS", "-trimpath");
    project.run("generate").exits(0);
    project.program("go", "mod tidy").exits(0);
    project
}

#[test]
#[ignore = "needs Go"]
fn a_cure_that_does_not_compile_is_withheld_whole() {
    let project = project();
    project.edit("app.go", "\tSize int32\n", "\tSize int32\n\tKey  ID\n");
    let before = project.files();
    project.run("fix --diff").exits(1).says("would remain: app.go:");
    project.run("fix").exits(1).says("the cure for `Job.Key` is withheld, as Go would report: app.go:");
    assert!(before == project.files());
    project.run("fix --no-verify").exits(0);
}

#[test]
#[ignore = "needs Go"]
fn code_that_did_not_build_before_is_edited_with_a_note() {
    let project = project();
    project.edit("app.go", "\tSize int32\n", "\tSize int32\n\tLoud bool\n");
    project.write("broken.go", "package app\n\nvar _ int = \"\"\n");
    project.run("fix").exits(0).says("did not build before it: broken.go:3");
    assert!(project.read("app.go").contains("Loud: m.GetLoud()"));
}

#[test]
#[ignore = "needs Go"]
fn go_settles_the_names_that_the_checker_cannot_and_refuses_a_clash() {
    let project = project();
    project.run("rename Job.name title").exits(0);
    assert!(project.read("app.go").contains("[0].Title }"));
    project.program("go", "vet ./...").exits(0);
    project.write("pb/own.go", "package pb\n\nfunc (j *Job) Label() {}\n");
    project.refuses("rename Job.title label", "nothing is renamed, as Go would report:");
}

#[test]
#[ignore = "needs Go"]
fn a_name_changed_by_hand_does_not_move_to_a_new_number() {
    let project = project();
    project.edit("pb/job.proto", "string name", "string title");
    let before = project.files();
    project.run("fix").exits(1).says("is now called `title`").says("nothing is changed, as Go would report");
    assert!(before == project.files());
}
