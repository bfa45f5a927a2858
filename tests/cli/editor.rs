//! `protowarden lsp`, spoken to as an editor does.

mod completion;
mod diagnostics;
mod edits;
mod navigation;
mod neovim;
mod protocol;
mod reading;

use crate::support::Project;

const JOB: &str = "api/shop/job.proto";
const WINDOW: &str = "api/shop/window.proto";
const GO: &str = "job.go";

const JOB_TEXT: &str = "syntax = \"proto3\";

package shop;

import \"shop/window.proto\";

option go_package = \"example.com/app/api/shop\";

message Job {
  reserved 5;
  string id = 1;
  // Who pays for it.
  string owner = 2;
  string note = 3;
}

message Plan {
  Window window = 1;
  State state = 2;
}

service Jobs {
  rpc Submit(Job) returns (Plan);
}
";

const WINDOW_TEXT: &str = "syntax = \"proto3\";

package shop;

option go_package = \"example.com/app/api/shop\";

// When work may run.
message Window {
  int32 opens = 1;
}

enum State {
  STATE_UNSPECIFIED = 0;
  STATE_DONE = 1;
}
";

const GO_TEXT: &str = "package app

import (
	\"context\"
	\"fmt\"

	\"example.com/app/api/shop\"
)

type Job struct {
	ID    string
	Owner string
	Note  string
}

func encode(job Job) *shop.Job {
	return &shop.Job{
		Id:    job.ID,
		Owner: job.Owner,
		Note:  job.Note,
	}
}

func decode(message *shop.Job) Job {
	return Job{
		ID:    message.GetId(),
		Owner: message.GetOwner(),
		Note:  message.GetNote(),
	}
}

type server struct{ shop.UnimplementedJobsServer }

func (server) Submit(_ context.Context, message *shop.Job) (*shop.Plan, error) {
	job := decode(message)
	fmt.Println(job.Owner)
	return &shop.Plan{State: shop.State_STATE_DONE}, nil
}

func Send(client shop.JobsClient) {
	client.Submit(context.TODO(), encode(Job{Owner: \"me\"}))
}
";

/// Committed, with no configuration and no generated code.
fn shop() -> Project {
    let go_mod: &str = "module example.com/app\n\ngo 1.24\n";
    let project = Project::new(&[("go.mod", go_mod), (JOB, JOB_TEXT), (WINDOW, WINDOW_TEXT), (GO, GO_TEXT)]);
    project.commit();
    project
}
