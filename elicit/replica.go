package elicit

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"idio/data/plan"
	"idio/elicit/server"
	"idio/elicit/telemetry"
)

const (
	benchAfter   = 6 // failures in a row
	firstBackoff = 50 * time.Millisecond
	lastBackoff  = 10 * time.Second
	probeTimeout = 5 * time.Second
	minTimeout   = 10 * time.Second
	firstTimeout = 2 * time.Minute // while nothing is known of the server's pace
)

// replica is one server of the model, and what has been learnt about it.
type replica struct {
	client  *server.Client
	profile server.Profile
	limiter *limiter

	inFlight int
	failures int       // in a row
	benched  bool      // until a probe finds it ready
	probing  bool      // now
	probes   int       // since it last answered a request
	resume   time.Time // of requests or probes, after a failure

	proven  int // the most choices that it has given at once
	short   int // answers in a row with fewer choices than asked
	slowest time.Duration
}

func backoff(failures int) time.Duration {
	wait := min(firstBackoff<<min(failures, 10), lastBackoff)
	return wait/2 + rand.N(wait/2)
}

func (r *replica) free(now time.Time) bool {
	return !r.benched && r.inFlight < r.limiter.limit && !now.Before(r.resume)
}

// timeout gives up on a request that takes far longer than any before it. It doubles with
// each try, so that a long reply is not lost to it.
func (r *replica) timeout(most time.Duration, tries int) time.Duration {
	usual := firstTimeout
	if r.slowest > 0 {
		usual = max(minTimeout, 10*r.slowest)
	}
	return min(usual<<min(tries, 8), most)
}

func (r *replica) answered(asked, got int, latency time.Duration, now time.Time) {
	r.failures, r.probes, r.proven, r.slowest = 0, 0, max(r.proven, got), max(r.slowest, latency)
	r.limiter.answered(got, now)
	if got < asked {
		if r.short++; r.short >= 5 {
			r.profile.MaxChoices, r.short = got, 0
		}
	} else if asked > 1 {
		r.short = 0
	}
}

func (r *replica) failed(err *server.Error, now time.Time) {
	r.failures++
	wait := err.RetryAfter
	if err.Cause != server.Broken {
		r.limiter.overloaded()
	}
	if err.Cause == server.Busy && wait == 0 && r.failures > 1 {
		wait = backoff(r.failures / r.limiter.limit)
	} else if err.Cause != server.Busy && r.failures >= benchAfter {
		r.benched, wait = true, max(wait, backoff(r.probes))
	}
	if until := now.Add(wait); until.After(r.resume) {
		r.resume = until
	}
}

// probe is the outcome of asking whether a replica is ready.
type probe struct {
	replica *replica
	profile server.Profile
	err     *server.Error
}

func (r *replica) probe(ctx context.Context) probe {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	profile, err := r.client.Discover(ctx)
	return probe{r, profile, err}
}

// admit takes a replica off the bench, or leaves it there for longer. The error is one that no waiting mends.
func (p probe) admit(now time.Time) error {
	r := p.replica
	r.probing, r.probes = false, r.probes+1
	switch {
	case p.err == nil && r.profile.Dialect == "":
		if r.profile, r.benched = p.profile, false; r.profile.Forgetful {
			r.limiter.keepNoBacklog()
		}
	case p.err == nil:
		r.benched = false
	case p.err.Cause == server.Fatal:
		return p.err
	default:
		r.resume = now.Add(max(p.err.RetryAfter, backoff(r.probes)))
	}
	return nil
}

// connect waits until at least one replica is ready; the others start on the bench.
func (w *worker) connect(ctx context.Context, endpoints []string, wait time.Duration) ([]*replica, error) {
	if len(endpoints) == 0 {
		return nil, fmt.Errorf("no endpoint; give --endpoint, set endpoints in %s, or start its server with --serve or 'idio submit'", plan.File)
	}
	var replicas []*replica
	var servers []telemetry.Server
	for _, endpoint := range endpoints {
		client := server.NewClient(endpoint, w.Model)
		replicas = append(replicas, &replica{client: client, limiter: newLimiter(w.Model.Concurrency), benched: true})
		servers = append(servers, telemetry.NewServer(client.Endpoint))
	}
	w.recorder.Update(func(h *telemetry.Heartbeat) { h.State, h.Servers = telemetry.Loading, servers })
	for round, start := 0, time.Now(); ; round++ {
		probes := make([]probe, len(replicas))
		var all sync.WaitGroup
		for i, r := range replicas {
			all.Go(func() { probes[i] = r.probe(ctx) })
		}
		all.Wait()
		for _, p := range probes {
			if err := p.admit(time.Now()); err != nil {
				return nil, err
			}
		}
		if slices.ContainsFunc(replicas, func(r *replica) bool { return !r.benched }) {
			for _, r := range replicas {
				r.probes = 0 // the wait for a server to load is no fault of its
			}
			return replicas, nil
		}
		last := probes[0].err
		if last.Cause != server.Down { // it is there, and perhaps loading
			wait = max(wait, w.Model.Patience)
		}
		if time.Since(start) > wait {
			return nil, errors.Join(context.Cause(ctx), fmt.Errorf("no server was ready within %v: %w", wait, last))
		}
		if round == 4 && !w.Serve {
			w.notify("waiting up to %v for %v", wait, last)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(max(last.RetryAfter, backoff(min(round, 4)))):
		}
	}
}
