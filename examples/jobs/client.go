package jobs

import (
	"context"

	"example.com/jobs/api"
)

// Rehearse asks the queue to check a command without running it.
func Rehearse(ctx context.Context, queue api.QueueClient, command string) error {
	job := Job{ID: "rehearsal", Command: command, DryRun: true}
	_, err := queue.Put(ctx, encode(job))
	return err
}
