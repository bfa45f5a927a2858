//! Go compiles an edit before it is written.

use crate::support::{BINARY, Project};

const SCHEMA: &str = "syntax = \"proto3\";
option go_package = \"example.com/app/pb\";
message Job {
  string name = 1;
  int32 size = 2;
}
";

/// The checker does not know what `Pick` gives.
const CODE: &str = "package app

import (
	\"slices\"

	\"example.com/app/pb\"
)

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
    // The checker reads the usual declaration, and this build takes the other.
    let project = project().env("GOFLAGS", "-trimpath -tags=slim");
    project.edit("app.go", "type Job struct {\n\tName string\n\tSize int32\n}\n", "");
    let job = |tag: &str, more: &str| {
        format!(
            "//go:build {tag}\n\npackage app\n\ntype Job struct {{\n\tName string\n\tSize int32\n{more}}}\n"
        )
    };
    project.write("full.go", job("!slim", "\tKey  string\n"));
    project.write("slim.go", job("slim", ""));
    let before = project.files();
    project.run("fix --diff").exits(1).says("would remain: full.go:");
    project.run("fix").exits(1).says("the cure for `Job.Key` is withheld, as Go would report: app.go:");
    assert!(before == project.files());
    project.run("fix --no-verify").exits(0);
}

#[test]
#[ignore = "needs Go"]
fn code_that_did_not_build_before_cannot_be_checked() {
    let project = project();
    project.edit("app.go", "\tSize int32\n", "\tSize int32\n\tLoud bool\n");
    project.write("broken.go", "package app\n\nvar _ int = \"\"\n");
    project.refuses("fix", "even without it Go reports").says("broken.go:3");
    project.run("fix --no-verify").exits(0);
    assert!(project.read("app.go").contains("Loud: m.GetLoud()"));
}

#[test]
#[ignore = "needs Go"]
fn go_settles_the_names_that_the_checker_cannot_and_refuses_a_clash() {
    let project = project();
    // This need not build, as its only `Name` is known to be another type's.
    let namesake = "package other\n\nimport \"example.com/app\"\n\nvar _ int = app.Job{}.Name\n";
    project.write("other/other.go", namesake);
    project.run("rename Job.name title").exits(0);
    assert!(project.read("app.go").contains("[0].Title }"));
    project.program("go", "vet . ./pb").exits(0);
    project.write("pb/own.go", "package pb\n\nfunc (j *Job) Label() {}\n");
    project.refuses("rename Job.title label", "Go would report:");
}

#[test]
#[ignore = "needs Go"]
fn a_name_changed_by_hand_does_not_move_to_a_new_number() {
    let project = project();
    project.edit("pb/job.proto", "string name", "string title");
    project.refuses("fix", "is now called `title`").says("Go would report");
}

#[test]
fn with_no_go_nothing_is_written_unless_the_user_says_so() {
    let project = crate::uses::shop().env("PATH", "/nonexistent");
    project.refuses("rename Order.level priority", "install Go and put it on the PATH, or pass --no-verify");
    project.run("rename --no-verify Order.level priority").exits(0);
}

#[test]
#[ignore = "needs Go"]
fn a_file_is_checked_in_a_build_that_includes_it() {
    let code = "package app\n\nimport (\n\t\"slices\"\n\n\t\"example.com/app/pb\"\n)\n\n\
                func last(jobs []*pb.Job) string { return slices.Repeat(jobs, 1)[0].Name }\n";
    let project = project();
    let program = code.replace("package app", "package main");
    let files = [
        ("tagged.go", format!("//go:build nightly && !quick\n\n{code}")),
        ("tool.go", format!("//go:build ignore\n\n{program}\nfunc main() {{}}\n")),
    ];
    files.iter().for_each(|(path, text)| project.write(path, text));
    project.run("rename Job.name title").exits(0);
    files.iter().for_each(|(path, text)| assert_eq!(project.read(path), text.replace(".Name", ".Title")));
}

#[test]
#[ignore = "needs Go"]
fn a_checkout_that_is_entered_through_a_link_is_checked() {
    let project = project();
    project.write("pb/own.go", "package pb\n\nfunc (j *Job) Label() {}\n");
    let link = project.outside("link");
    std::os::unix::fs::symlink(&project.root, &link).unwrap();
    let mut command = project.command(BINARY);
    command.current_dir(&link).env("PWD", &link).args(["rename", "Job.name", "label"]);
    project.finished(command.output().unwrap()).exits(2).says("Go would report:");
}

#[test]
#[ignore = "needs Go"]
fn a_missing_requirement_is_added_for_the_check_alone() {
    let project = project();
    project.remove("go.sum");
    let go_mod = project.read("go.mod");
    project.run("rename Job.name title").exits(0).says("next, run `go get google.golang.org/protobuf/");
    assert_eq!(project.read("go.mod"), go_mod);
    assert!(!project.root.join("go.sum").exists());
}

#[test]
#[ignore = "needs Go"]
fn retiring_what_the_program_needs_is_refused_and_what_a_test_needs_is_listed() {
    let project = project();
    project.edit("pb/job.proto", "size = 2;", "size = 2;\n  int32 old = 3 [deprecated = true];");
    project.run("generate").exits(0);
    let code = "package app\n\nimport \"example.com/app/pb\"\n\nvar _ = new(pb.Job).GetOld()\n";
    project.write("old.go", code);
    project.refuses("retire --go Job.old", "old.go:5");
    project.remove("old.go");
    project.write("old_test.go", code);
    project.run("retire --go Job.old").exits(1).says("old_test.go:5");
    project.program("go", "build ./...").exits(0);
}
