// Package elicit collects ratings from model servers, by the paper's protocol, into a study's journal.
//
// Its sub-packages hold the prompts (prompt), the work and what is left of it (design), the
// servers (server), the cluster (slurm), and the reports that workers write (telemetry) and
// watchers read (monitor).
package elicit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"idio/data/journal"
	"idio/data/plan"
	"idio/elicit/design"
	"idio/elicit/server"
	"idio/elicit/telemetry"
)

const (
	connectWait   = 10 * time.Second // for a server that has never answered
	maxLaunches   = 3                // of a server that keeps dying with nothing settled
	gaugeInterval = 5 * time.Second
)

// ErrStopped ends a run that a watcher asked to stop.
var ErrStopped = errors.New("stopped on request; run it again to resume")

var errServerExited = errors.New("the model server ended")

// Job is one shard of one model.
type Job struct {
	Design *design.Design
	Model  plan.Model
	Shard  design.Shard
	Norms  []string // only these, if any

	// Serve starts the model's own server, in place of using its endpoints. Its output goes to ServerLog.
	Serve     bool
	ServerLog io.Writer

	// These are all optional, and are called from several goroutines.
	Notify    func(string)
	Beat      func(telemetry.Heartbeat) // each second, and at the end
	Connected func() error              // a server has the model, and nothing has been asked yet
}

// worker is a Job under way.
type worker struct {
	Job
	recorder *telemetry.Recorder
	told     sync.Map
}

// Run settles what is left of a job. It returns nil only if nothing is left then.
// However it ends, every reply that arrived is in the journal.
func Run(ctx context.Context, job Job) error {
	w := &worker{Job: job}
	if err := w.run(ctx); err != nil {
		return fmt.Errorf("%s: %w", job.Model.Name, err)
	}
	return nil
}

func (w *worker) run(ctx context.Context) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	slot := telemetry.SlotOf(w.Design.Dir, w.Model.Name, w.Shard)
	release, err := slot.Claim(ctx, func(rival telemetry.Slot) {
		w.notify("another run is collecting shard %v, which has some of these words; waiting for it to end", rival.Shard)
	})
	if err != nil {
		return err
	}
	defer release()
	if err := w.Design.CheckJournal(w.Model); err != nil {
		return err
	}
	w.recorder = telemetry.NewRecorder(slot, w.Model.Name, w.Design.Fingerprint)
	ledger, err := w.scan(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	var background sync.WaitGroup
	background.Go(func() { w.keepBeating(ctx, slot, stop) })
	background.Go(func() { w.keepGauging(ctx) })
	switch {
	case ledger.Left(w.Shard, w.Norms) == 0:
	case w.Serve:
		err = w.serveAndCollect(ctx, ledger)
	default:
		err = w.collect(ctx, ledger, w.Model.Endpoints, min(connectWait, w.Model.Patience))
	}
	w.recorder.Update(func(h *telemetry.Heartbeat) {
		switch h.InFlight = 0; {
		case err == nil:
			h.State = telemetry.Finished
		case errors.Is(err, context.Cause(ctx)):
			h.State = telemetry.Stopped
		default:
			h.State, h.Error = telemetry.Failed, err.Error()
		}
	})
	stop(nil)
	background.Wait()
	w.beat()
	return err
}

// notify says a thing once, whatever its details.
func (w *worker) notify(format string, args ...any) { w.once(format, fmt.Sprintf(format, args...)) }

func (w *worker) once(topic, text string) {
	if _, told := w.told.LoadOrStore(topic, true); !told && w.Notify != nil {
		w.Notify(w.Model.Name + ": " + text)
	}
}

// finishOrphans finishes the parts that earlier runs left open. Holding the slot means that
// no writer of an overlapping shard is alive.
func (w *worker) finishOrphans(ctx context.Context) error {
	stored, err := journal.List(w.Design.Dir)
	for _, series := range slices.DeleteFunc(stored, func(s journal.Series) bool { return s.Model != w.Model.Name }) {
		parts, err := series.Parts(w.Design.Dir)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if shard, err := design.ParseShard(part.Label()); err == nil && shard.Overlaps(w.Shard) {
				if err := errors.Join(context.Cause(ctx), part.Finish()); err != nil {
					return err
				}
			}
		}
	}
	return err
}

func (w *worker) scan(ctx context.Context) (*design.Ledger, error) {
	if err := w.finishOrphans(ctx); err != nil {
		return nil, err
	}
	ledger, err := w.Design.Scan(ctx, w.Model, w.Shard.N)
	if err != nil {
		return nil, err
	}
	if ledger.Damaged > 0 {
		w.notify("%d lines of the journal are damaged; their repetitions are asked for again", ledger.Damaged)
	}
	left := ledger.Left(w.Shard, w.Norms)
	w.recorder.Update(func(h *telemetry.Heartbeat) {
		h.Goal, h.Done = h.Run.Settled+left, map[string][]int{}
		for question, counts := range ledger.Done {
			h.Done[question] = slices.Clone(counts)
		}
	})
	return ledger, nil
}

// serveAndCollect starts the server again whenever it dies, so long as that gets work done.
func (w *worker) serveAndCollect(ctx context.Context, ledger *design.Ledger) error {
	for futile := 1; ; futile++ {
		process, err := server.Launch(w.Model, w.Design.Dir, w.ServerLog)
		if err != nil {
			return err
		}
		alive, end := context.WithCancelCause(ctx)
		go func() {
			<-process.Exited
			end(errServerExited)
		}()
		err = w.collect(alive, ledger, []string{process.Endpoint}, w.Model.Startup)
		if ctx.Err() != nil {
			process.Stop(500 * time.Millisecond)
			return err
		}
		process.Stop(15 * time.Second)
		if errors.Is(err, errServerExited) {
			err = fmt.Errorf("%w (%s); see its output in the log, and serve in %s", err, process.Ending(), plan.File)
		} else if !errors.Is(err, errStaysDown) {
			return err
		}
		left := ledger.Left(w.Shard, w.Norms)
		var scanErr error
		if ledger, scanErr = w.scan(ctx); scanErr != nil {
			return scanErr
		}
		if ledger.Left(w.Shard, w.Norms) < left {
			futile = 0
		} else if futile == maxLaunches {
			return err
		}
		w.told.Clear()
		w.notify("%v; starting it again", err)
	}
}

func (w *worker) beat() telemetry.Heartbeat {
	h, err := w.recorder.Beat()
	if err != nil {
		w.notify("can't write the heartbeat, so watchers will miss this run: %v", err)
	}
	for _, alert := range h.Alerts() {
		w.once(string(alert.Kind), alert.Text)
	}
	if w.Beat != nil {
		w.Beat(h)
	}
	return h
}

func (w *worker) keepBeating(ctx context.Context, slot telemetry.Slot, stop context.CancelCauseFunc) {
	every(ctx, telemetry.Interval, func() {
		if slot.AskedToStop(w.beat().ID) {
			stop(ErrStopped)
		}
	})
}

// keepGauging reads the servers' metrics, and the GPUs if a server is on this machine.
func (w *worker) keepGauging(ctx context.Context) {
	var gauges telemetry.Gauges
	var last time.Time
	var known []string
	every(ctx, telemetry.Interval/2, func() {
		var endpoints []string
		w.recorder.Update(func(h *telemetry.Heartbeat) {
			for _, s := range h.Servers {
				endpoints = append(endpoints, s.Endpoint)
			}
		})
		if slices.Equal(endpoints, known) && time.Since(last) < gaugeInterval {
			return
		}
		last, known = time.Now(), endpoints
		readings := gauges.Read(ctx, endpoints)
		var gpus []telemetry.GPU
		if slices.ContainsFunc(endpoints, server.Local) && !w.Design.Simulated {
			gpus = telemetry.ReadGPUs(ctx)
		}
		w.recorder.Update(func(h *telemetry.Heartbeat) {
			h.GPUs = gpus
			for i, reading := range readings {
				if i < len(h.Servers) && h.Servers[i].Endpoint == reading.Endpoint {
					reading.Benched = h.Servers[i].Benched
					h.Servers[i] = reading
				}
			}
		})
	})
}

// every calls do now, and then at each interval until the context ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		do()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}
