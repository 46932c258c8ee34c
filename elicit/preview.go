package elicit

import (
	"context"

	"idio/elicit/server"
)

// Preview is what a job would do, if no reply needed a retry.
type Preview struct {
	Model       string `col:"model"`
	Repetitions int    `col:"repetitions"`  // left to settle
	Requests    int    `col:"requests"`     // if the server takes several choices in one
	MaxRequests int    `col:"max_requests"` // if it doesn't
	Sample      server.Request
}

// Preview reads the journal, and neither writes nor sends anything.
func (job Job) Preview(ctx context.Context) (Preview, error) {
	p := Preview{Model: job.Model.Name}
	if err := job.Design.CheckJournal(job.Model); err != nil {
		return p, err
	}
	ledger, err := job.Design.Scan(ctx, job.Model, job.Shard.N)
	if err != nil {
		return p, err
	}
	for asks := range ledger.Remaining(job.Shard, job.Norms) {
		if p.Requests == 0 {
			p.Sample = requestFor(job.Design, job.Model.Name, asks[0], 0)
		}
		p.Requests += len(asks)
	}
	p.Repetitions = ledger.Left(job.Shard, job.Norms)
	p.MaxRequests = p.Repetitions
	return p, nil
}
