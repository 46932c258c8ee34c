package batch

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"idio/data/table"
	"idio/elicit"
	"idio/elicit/design"
	"idio/elicit/monitor"
	"idio/elicit/telemetry"
)

func (a *app) elicitCommand() *cobra.Command {
	var study studyFlags
	var shard string
	var serve, dryRun bool
	command := &cobra.Command{
		Use:   "elicit STUDY",
		Short: "Collect ratings from model servers; run it again to resume",
		Long: "Collect ratings from OpenAI-compatible servers into the folder STUDY, by the paper's protocol.\n" +
			"Flags are saved in its study.toml. The API key comes from $IDIO_API_KEY.",
		Example: "  idio elicit pilot --endpoint http://127.0.0.1:8000/v1 --model NAME --words words.txt --norms humor_engelthaler",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			job := elicit.Job{Serve: serve, ServerLog: a.stderr}
			var err error
			if job.Shard, err = design.ParseShard(shard); err != nil {
				return usageError{err}
			}
			draft, err := a.draftStudy(command, args[0], study, nil)
			if err != nil {
				return err
			}
			if job.Design, err = design.New(draft.Plan, draft.words); err != nil {
				return err
			}
			jobs, err := a.elicitJobs(job, study)
			if err != nil {
				return err
			}
			if dryRun {
				return a.previewJobs(command.Context(), jobs)
			}
			return a.runJobs(command.Context(), jobs, func() error { return draft.save(command.Context(), a.notify) })
		},
	}
	study.register(command)
	flags := command.Flags()
	flags.StringVar(&shard, "shard", "0/1", "collect only share i/n of the words, with i from 0")
	flags.BoolVar(&serve, "serve", false, "start each model's server in turn, with the serve command of study.toml")
	flags.BoolVar(&dryRun, "dry-run", false, "count the requests and show a prompt; send and write nothing")
	return command
}

// elicitJobs makes a job like the given one for each chosen model.
func (a *app) elicitJobs(like elicit.Job, study studyFlags) (jobs []elicit.Job, err error) {
	names := a.flags.models
	like.Norms = like.Design.NormIDs(a.flags.norms)
	if study.model != "" {
		names = []string{study.entry().Name}
	}
	models, err := like.Design.Select(names)
	if err != nil {
		return nil, err
	}
	if len(study.endpoints) > 0 && len(models) > 1 {
		return nil, usagef("say with --model which model --endpoint serves")
	}
	for _, m := range models {
		if like.Model = m; len(study.endpoints) > 0 {
			if like.Model, err = m.WithEndpoints(study.endpoints); err != nil {
				return nil, usageError{err}
			}
		}
		if study.keyEnv != "" {
			like.Model.KeyEnv = study.keyEnv
		}
		jobs = append(jobs, like)
	}
	return jobs, like.Design.CheckJournal(models...)
}

func (a *app) previewJobs(ctx context.Context, jobs []elicit.Job) error {
	var previews []elicit.Preview
	var sample []string
	for _, job := range jobs {
		p, err := job.Preview(ctx)
		if err != nil {
			return err
		}
		if previews = append(previews, p); sample == nil && p.Requests > 0 {
			sample = strings.Split("The first prompt:\n\n"+p.Sample.Prompt+"\n", "\n")
		}
	}
	for _, line := range sample {
		_, _ = fmt.Fprintln(a.stderr, table.Inert(line))
	}
	return a.emit(ctx, table.Of(previews, "nothing was sent; max_requests is for a server that gives one choice at a time, and retries come on top"))
}

// elicited is what a run did for one model.
type elicited struct {
	Model   string `col:"model"`
	Settled int    `col:"settled"` // repetitions
	GivenUp int    `col:"given_up"`
	Left    int    `col:"left"`
	Replies int    `col:"replies"`
	Faults  int    `col:"failed_requests"`
}

// runJobs runs jobs side by side, except that those which share a server or the GPUs take turns.
// The study is saved once a server has its model, so that a mistyped name leaves no trace in it.
func (a *app) runJobs(ctx context.Context, jobs []elicit.Job, save func() error) error {
	bar, beats, errs := a.progress(), make([]telemetry.Heartbeat, len(jobs)), make([]error, len(jobs))
	save = sync.OnceValue(save)
	defer debug.SetGCPercent(debug.SetGCPercent(300)) // the heap is small, and every request is garbage
	var mu sync.Mutex
	var all sync.WaitGroup
	last := map[string]chan struct{}{}
	for i, job := range jobs {
		job.Connected = save
		job.Notify = func(text string) {
			mu.Lock()
			defer mu.Unlock()
			bar.clear()
			a.notify(text)
		}
		job.Beat = func(h telemetry.Heartbeat) {
			mu.Lock()
			defer mu.Unlock()
			beats[i] = h
			bar.update(summarize(beats))
		}
		queue := fmt.Sprint(job.Model.Endpoints)
		if job.Serve {
			queue = ""
		}
		before, done := last[queue], make(chan struct{})
		last[queue] = done
		all.Go(func() {
			defer close(done)
			if before != nil {
				<-before
			}
			if errs[i] = elicit.Run(ctx, job); errs[i] != nil && len(jobs) > 1 && ctx.Err() == nil {
				job.Notify(errs[i].Error()) // now, since the others may go on for days
			}
		})
	}
	all.Wait()
	bar.clear()
	var rows []elicited
	for _, h := range beats {
		if h.Run.Replies > 0 || h.State == telemetry.Finished {
			rows = append(rows, elicited{h.Model, h.Run.Settled, h.Run.GivenUp, h.Goal - h.Run.Settled, h.Run.Replies, h.Run.Faults})
		}
	}
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) == 0 {
		return errors.Join(save(), a.emit(ctx, table.Of(rows)))
	}
	if len(rows) > 0 {
		_ = a.emit(context.WithoutCancel(ctx), table.Of(rows, "the replies so far are kept; run the same command to resume"))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(jobs) > 1 {
		return fmt.Errorf("%d of %d models are unfinished", len(errs), len(jobs))
	}
	// A broken connection to a server must not pass for a closed pipe on stdout.
	return errors.New(errs[0].Error())
}

// summarize gives the progress bar its fraction and its text.
func summarize(beats []telemetry.Heartbeat) (float64, string) {
	var run telemetry.Counts
	goal, rate := 0, telemetry.Unknown
	for _, h := range beats {
		run.Add(h.Run, 1)
		if goal += h.Goal; h.State == telemetry.Running {
			rate = rate.Plus(h.Rate(h.Recent.Settled))
		}
	}
	done := float64(telemetry.Share(run.Settled, goal))
	if !rate.Known() {
		return done, "waiting for the server"
	}
	return done, fmt.Sprintf("%s ratings/s, %d invalid, %d failed requests, ETA %s", humanize.CommafWithDigits(float64(rate), 1),
		run.Invalid, run.Faults, monitor.Span(float64(goal-run.Settled)/float64(rate)))
}
