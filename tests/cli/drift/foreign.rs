//! Messages and structs that other modules declare.

use prost::Message as _;

use super::NONE;
use super::witnesses::verdicts;
use crate::support::Project;

const GO_MOD: &str =
    "module example.com/app\nrequire (\n\texample.com/api v1.0.0\n\texample.com/model v1.0.0\n)\n";
const JOB: &str = "type Job struct{ ID, Owner, Zone string }\n";
const CODE: &str = "package main

import (
	\"example.com/api/pb\"
	\"example.com/model\"
)

func encode(j model.Job) *pb.Job { return &pb.Job{Id: j.ID, Owner: j.Owner, Zone: j.Zone} }
func decode(m *pb.Job) model.Job { return model.Job{ID: m.Id, Owner: m.Owner, Zone: m.Zone} }
func send(c pb.QueueClient) { c.Put(ctx, encode(model.Job{Zone: \"z\", Note: \"n\"})) }
func show(m *pb.Job) { println(decode(m).Zone, decode(m).Note) }
";

/// Only as much of a `.pb.go` file as shows its schema.
pub fn generated_code() -> String {
    let folder = tempfile::tempdir().unwrap();
    let schema =
        "syntax = 'proto3'; package jobs; message Job { string id = 1; string owner = 2; string zone = 3; }
        service Queue { rpc Put(Job) returns (Job); }";
    std::fs::write(folder.path().join("jobs.proto"), schema).unwrap();
    let descriptor = protox::compile(["jobs.proto"], [folder.path()]).unwrap().file[0].encode_to_vec();
    let escaped: String = descriptor.iter().map(|byte| format!("\\x{byte:02x}")).collect();
    format!("package pb\n\ntype Job struct{{}}\n\nconst file_jobs_proto_rawDesc = \"{escaped}\"\n")
}

/// `api` and `model` are the folders of the two modules.
fn app(api: &str, model: &str) -> Project {
    let project = Project::new(&[("go.mod", GO_MOD), ("main.go", CODE)]).env("PATH", "");
    project.write(format!("{api}/pb/jobs.pb.go"), generated_code());
    project.write(format!("{model}/job.go"), format!("package model\n\n{JOB}"));
    let modules = project.outside("modules");
    project.env("GOMODCACHE", modules)
}

const CACHED: [&str; 2] = ["../modules/example.com/api@v1.0.0", "../modules/example.com/model@v1.0.0"];

#[test]
fn a_pair_is_found_in_the_module_cache_and_in_vendor() {
    for [api, model] in [CACHED, ["vendor/example.com/api", "vendor/example.com/model"]] {
        let project = app(api, model);
        assert_eq!(project.findings("drift"), NONE);
        project.edit("main.go", ", Zone: j.Zone", "");
        project.run("drift").exits(0).says("add `Zone: j.Zone,`");
        project.write(
            "protowarden.toml",
            "[[drift]]\nstruct = \"example.com/model.Job\"\nmessage = \"jobs.Job\"\n",
        );
        assert_eq!(project.findings("lint"), ["drift-unassigned Job.Zone"], "{api}");
    }
}

#[test]
fn generated_code_whose_schema_is_absent_shows_its_messages() {
    let project = app(".", CACHED[1]);
    project.edit("main.go", "example.com/api/pb", "example.com/app/pb");
    project.edit("main.go", ", Zone: j.Zone", "");
    assert_eq!(project.findings("drift"), ["drift-unassigned Job.Zone"]);
}

#[test]
fn no_field_is_proposed_for_another_modules_schema() {
    let project = app(CACHED[0], CACHED[1]);
    project.edit(&format!("{}/job.go", CACHED[1]), "Zone string", "Zone, Note string");
    assert_eq!(verdicts(&project), ["listed Job.Note, set here, lost here, read here"]);
    let before = project.files();
    project.run("drift --fix").exits(0).says("the schema is another module's");
    assert!(project.files() == before);
}

#[test]
fn modules_that_are_not_on_disk_are_counted_and_never_look_clean() {
    let project = app("../elsewhere", "../elsewhere");
    project.refuses("drift", "2 imported modules are not on disk").says("run `go mod download`");
    project
        .write("protowarden.toml", "[[drift]]\nstruct = \"example.com/model.Job\"\nmessage = \"jobs.Job\"\n");
    project.refuses("lint", "there is no message `jobs.Job`").says("run `go mod download`");

    let project = app(CACHED[0], "../elsewhere");
    project.write("own.go", format!("package main\nimport \"example.com/api/pb\"\n{JOB}func f(j Job) *pb.Job {{ return &pb.Job{{Id: j.ID}} }}\n"));
    project.run("drift").exits(0).says("the imported module example.com/model is not on disk");
}
