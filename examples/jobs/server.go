package jobs

import (
	"context"

	"example.com/jobs/api"
)

type Server struct {
	api.UnimplementedQueueServer
	Run func(command string) error
}

func (s Server) Put(_ context.Context, message *api.Job) (*api.Receipt, error) {
	job := decode(message)
	if job.DryRun {
		return &api.Receipt{}, nil
	}
	return &api.Receipt{}, s.Run(job.Command)
}
