//! Writers and readers of REST-type fields. No plugin runs, as the edits need the schema alone.

use insta::assert_snapshot;

use crate::support::Project;

const SCHEMA: &str = "syntax = \"proto3\";
option go_package = \"example.com/app/pb\";
import \"k8s.io/api/core/v1/generated.proto\";
import \"k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto\";
message Job {
  k8s.io.api.core.v1.Pod pod = 1;
  k8s.io.apimachinery.pkg.apis.meta.v1.Duration wait = 2;
}
";
const HEAD: &str = "package app

import (
	\"fmt\"
	\"time\"

	corev1 \"k8s.io/api/core/v1\"
	metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"

	\"example.com/app/pb\"
)
";

pub fn project(code: &str) -> Project {
    Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("protowarden.toml", "generate = []\n[lint]\nallow = [\"k8s-rest-type-deprecated\"]"),
        ("pb/job.proto", SCHEMA),
        ("app.go", &format!("{HEAD}\n{code}")),
    ])
}

/// The code below the imports, after `command`.
#[track_caller]
pub fn after(project: &Project, command: &str) -> String {
    project.run(command).exits(0);
    project.read("app.go").split_once("\n)\n\n").unwrap().1.to_owned()
}

#[test]
fn plain_repeated_and_map_fields_go_through_both_steps() {
    let project = Project::copy_of("tests/fixtures/migration");
    project.write("protowarden.toml", "generate = []");
    let code = || [project.read("wire/encode.go"), project.read("wire/decode.go")].join("\n");
    let before = project.files();
    let patch = project.run("fix --no-verify --diff").exits(0).stdout;
    assert!(
        before == project.files()
            && patch.contains("+++ b/api/job.proto")
            && patch.contains("+++ b/wire/decode.go")
    );

    project.run("fix --no-verify --deny peer-unset,peer-unread").exits(0);
    assert_snapshot!("fixed", code());
    project.run("retire --go --no-verify").exits(0);
    assert_snapshot!("retired", code());
}

#[test]
fn an_error_goes_the_way_of_the_function_s_others() {
    let project = project(
        "func Wrapped(job *pb.Job) (name string, wait time.Duration, err error) {
	if err := check(); err != nil {
		return \"\", 0, fmt.Errorf(\"check: %w\", err)
	}
	return job.Pod.Name, 0, nil
}

func First(job *pb.Job) (Result, *Result, error) { return Result{job.GetPod()}, nil, nil }

func Logged(pod *corev1.Pod) {
	if pod == nil {
		return
	}
	err := send(&pb.Job{Pod: pod})
	if err != nil {
		fmt.Printf(\"cannot send: %v\", err)
		return
	}
}

type Result struct{ Pod *corev1.Pod }

func send(*pb.Job) error { return nil }

func check() error { return nil }
",
    );
    assert_snapshot!(after(&project, "fix --no-verify --deny peer-unset,peer-unread"));
}

#[test]
fn a_site_that_is_not_certain_is_left_with_its_lines() {
    let code = "func Name(job *pb.Job) string {
	return job.GetPod().Name
}

func Poll(next func() *pb.Job) {
	for job := next(); job.Wait != nil; job = next() {
	}
}
";
    let project = project(code);
    assert_eq!(after(&project, "fix --no-verify"), code);
    assert_snapshot!(project.run("lint").stdout);
}

#[test]
fn a_field_that_is_changed_in_place_is_edited_nowhere() {
    let code = "func New(pod *corev1.Pod) (*pb.Job, error) {
	return &pb.Job{Pod: pod}, nil
}

func Rename(job *pb.Job) {
	job.Pod.Name = \"other\"
}
";
    let project = project(code);
    assert_eq!(after(&project, "fix --no-verify"), code);
    project.run("lint").says("app.go:18 may change the old field alone");
}

#[test]
fn a_half_done_migration_is_reported_whoever_wrote_it() {
    let project = project(
        "func Both(job *pb.Job, d time.Duration) *pb.Job {
	if job.WaitDuration == nil {
		d = job.Wait.Duration
	}
	next := &pb.Job{Wait: &metav1.Duration{Duration: d}}
	next.WaitDuration = convert(d)
	return next
}

func OldOnly(job *pb.Job) *pb.Job {
	return &pb.Job{Wait: &metav1.Duration{Duration: job.Wait.Duration}}
}

func Allowed(job *pb.Job) bool {
	// protowarden:allow peer-unread: counts the old clients
	return job.Wait != nil
}
",
    );
    assert_eq!(project.findings("lint --allow k8s-rest-type"), [""; 0]);
    project.run("lint --fix").exits(0);
    assert_eq!(project.findings("lint"), ["peer-unset Job.wait", "peer-unread Job.wait"]);
    assert!(after(&project, "fix --no-verify").ends_with("old clients\n\treturn job.Wait != nil\n}\n"));
    assert_eq!(project.findings("lint"), [""; 0]);
}

#[test]
fn a_setter_that_people_wrote_is_judged_by_its_body() {
    let project = project("func Use(job *pb.Job) { job.SetWait(time.Second) }");
    project
        .write("pb/setters.go", "package pb\nfunc (j *Job) SetWait(d time.Duration) { j.Wait = wrap(d) }\n");
    project.run("lint --fix").exits(0);
    assert_eq!(project.findings("lint"), ["peer-unset Job.wait"]);
    project.run("lint").says("pb/setters.go:2");
}

#[test]
fn fallbacks_that_people_wrote_go_with_what_only_they_used() {
    let project = project(
        "func Early(job *pb.Job) (*corev1.Pod, error) {
	if len(job.PodBytes) > 0 {
		return decode(job.PodBytes)
	}

	// Old clients send this.
	if job.Pod != nil {
		return job.Pod, nil
	}

	return nil, nil
}

func Flipped(job *pb.Job) (wait time.Duration, err error) {
	if job.Wait == nil && job.WaitDuration == nil {
		return 0, fmt.Errorf(\"no wait\")
	}
	if job.WaitDuration == nil {
		wait = job.Wait.Duration
	} else {
		wait = job.WaitDuration.AsDuration()
	}
	return wait, nil
}

func Switched(job *pb.Job) time.Duration {
	switch {
	case job.WaitDuration != nil:
		return job.WaitDuration.AsDuration()
	case job.Wait != nil:
		return job.Wait.Duration
	}
	return time.Minute
}

func Forward(job *pb.Job, waits []time.Duration) (all []*pb.Job) {
	for i, wait := range waits {
		old := metav1.Duration{Duration: waits[i]}
		all = append(all, &pb.Job{Pod: job.Pod, Wait: &old, WaitDuration: convert(wait)})
	}
	return all
}
",
    );
    project.run("lint --fix").exits(0);
    project.run("retire --go --no-verify").exits(0);
    assert_snapshot!(project.read("app.go"));
}

#[test]
fn a_bom_and_line_endings_stay_in_go() {
    let code = "func Wait(job *pb.Job) *pb.Job {\n\treturn &pb.Job{\n\t\tWait: &metav1.Duration{Duration: 2 * job.Wait.Duration},\n\t}\n}\n";
    let (clean, saved) = (project(code), project(code));
    let on_windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    saved.write("app.go", on_windows(clean.read("app.go")));
    for command in ["fix --no-verify", "retire --go --no-verify"] {
        clean.run(command).exits(0);
        saved.run(command).exits(0);
        assert_eq!(saved.read("app.go"), on_windows(clean.read("app.go")));
    }
    assert!(clean.read("app.go").contains("durationpb.New(2 * job.GetWaitDuration().AsDuration())"));
}

#[test]
fn go_that_does_not_parse_or_a_plugin_that_fails_changes_nothing() {
    project("func Wait(job *pb.Job) { job.Wait = }").refuses("fix --no-verify", "cannot parse app.go");

    let project = project("func Wait(job *pb.Job) any { return job.Wait }");
    project.script("plugin", "echo out of ink >&2; exit 1");
    project.write("pb/job.proto", "syntax = \"proto3\"; import \"own.proto\"; message Job { Own own = 1; }");
    project.write(
        "own.proto",
        "// This file was autogenerated by go-to-protobuf.\nsyntax = \"proto2\"; message Own {}",
    );
    project.write(
        "protowarden.toml",
        "[[generate]]\nfiles = [\"pb/job.proto\"]\nplugins = [{ program = \"./plugin\" }]",
    );
    project.refuses("fix --no-verify", "out of ink");
}

#[test]
fn go_waits_for_generated_code_that_only_the_project_s_script_can_make() {
    let code = "func Wait(job *pb.Job) any {\n\treturn job.Wait\n}\n";
    let project = project(code);
    let generated = "// Code generated by protoc-gen-go. DO NOT EDIT.\npackage pb\n";
    project.write("pb/job.pb.go", generated);
    project.run("fix --no-verify").exits(1).says("pb/job.pb.go cannot be regenerated here");
    assert_eq!(after(&project, "fix --no-verify"), code);
    project.write("pb/job.pb.go", format!("{generated}type Job struct {{\n\tWaitDuration any `protobuf:\"bytes,4,opt,name=wait_duration\"`\n}}\n"));
    assert!(after(&project, "fix --no-verify").contains("GetWaitDuration()"));
}
