// Package jobs sends jobs to a queue, and loses one of their fields on the way.
package jobs

import "example.com/jobs/api"

type Job struct {
	ID      string
	Command string
	DryRun  bool
}

func encode(job Job) *api.Job {
	return &api.Job{
		Id:      job.ID,
		Command: job.Command,
		DryRun:  job.DryRun,
	}
}

func decode(message *api.Job) Job {
	return Job{
		ID:      message.GetId(),
		Command: message.GetCommand(),
	}
}
