//! `rpc-unimplemented`.

use super::proto;
use crate::support::Project;

const SERVERS: &str = r#"package main

import (
	"example.com/m/api"
	"example.com/m/api/apiconnect"
	other "example.com/other/api"
)

type whole struct{ api.UnimplementedDeskServer }

func (whole) Post()  {}
func (*whole) List() {}

type reads struct{}

func (reads) List() {}

type composed struct {
	*reads
	apiconnect.UnimplementedDeskHandler
}

func (composed) Post() {}

type partial struct{ api.UnimplementedDeskServer }

func (partial) Post() {}

type namesake struct{ other.UnimplementedDeskServer }

func (namesake) Post() {}
func (namesake) List() {}

type client struct{}

func (client) Post() {}
func (client) List() {}
"#;

#[test]
fn only_a_server_that_was_complete_is_told_of_a_new_rpc() {
    let schema = "option go_package = 'example.com/m/api'; message N {}
        service Desk { rpc Post(N) returns (N); rpc List(N) returns (N); rpc Old(N) returns (N) { option deprecated = true; } }";
    let project = Project::new(&[
        ("go.mod", "module example.com/m\n"),
        ("protowarden.toml", "generate = []"),
        ("api/a.proto", &proto(schema)),
        ("main.go", SERVERS),
    ]);
    project.commit();
    project.edit("api/a.proto", "rpc Post", "rpc Recall(N) returns (N); rpc Post");
    let run = project.run("check --against HEAD").exits(0).says("2 warnings");
    run.says("`whole` has no handler for the new RPC `Recall`").says("`composed` has no handler");
    project.write("recall.go", "package main\n\nfunc (whole) Recall() {}\nfunc (reads) Recall() {}\n");
    assert_eq!(project.findings("check --against HEAD"), [""; 0]);
}
