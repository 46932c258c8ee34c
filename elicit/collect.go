package elicit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"idio/data/journal"
	"idio/elicit/design"
	"idio/elicit/server"
	"idio/elicit/telemetry"
)

const (
	flushInterval = 10 * time.Millisecond
	syncInterval  = time.Second

	// A request that keeps failing while others succeed is set aside for a later run.
	maxTries    = 12
	maxSetAside = 60   // repetitions, before the run gives up
	maxWaiting  = 4096 // requests backing off, before no new ones start
)

var errStaysDown = errors.New("the server stays down")

// task is an Ask on its way to a server.
type task struct {
	design.Ask
	cell *cell
	then []design.Ask // the same prompt's other requests, which wait until the server has it cached

	tries    int // failed, while other requests succeeded
	answered int // the collector's count at the last failure
	crashes  int // of the server, on this request
	due      time.Time
}

type result struct {
	task
	replica  *replica
	request  server.Request
	response server.Response
	err      *server.Error
	sent, at time.Time
}

// collector runs requests until none is left. One goroutine owns all of its state; each request
// has another, which only talks to the server.
type collector struct {
	*worker
	replicas []*replica
	settings []byte // of every request
	series   [][2]journal.Series
	journal  *journal.Writer

	fresh    func() ([]design.Ask, bool) // nil once it has run dry
	ready    []task                      // retries, which go first while their prompt is still cached
	waiting  []task                      // backing off
	inFlight int                         // requests and probes
	results  chan result
	probes   chan probe

	settledBefore int       // repetitions, by earlier runs
	answered      int       // requests
	downSince     time.Time // the first failure since the last answer
	setAside      int
	lastAside     error
}

func (w *worker) collect(ctx context.Context, ledger *design.Ledger, endpoints []string, wait time.Duration) error {
	replicas, err := w.connect(ctx, endpoints, wait)
	if err != nil {
		return err
	}
	if w.Connected != nil {
		if err := w.Connected(); err != nil {
			return err
		}
	}
	c := &collector{worker: w, replicas: replicas, journal: journal.NewWriter(w.Design.Dir, w.Shard.Label()),
		results: make(chan result, 1024), probes: make(chan probe)}
	for _, r := range replicas {
		defer r.client.Close()
		if err := c.checkProfile(r); err != nil {
			return err
		}
	}
	for _, q := range w.Design.Questions {
		c.series = append(c.series, [2]journal.Series{w.Design.Series(w.Model, q, false), w.Design.Series(w.Model, q, true)})
	}
	for _, counts := range ledger.Done {
		c.settledBefore += counts[w.Shard.I]
	}
	var stop func()
	c.fresh, stop = iter.Pull(ledger.Remaining(w.Shard, w.Norms))
	defer stop()
	w.recorder.Update(func(h *telemetry.Heartbeat) { h.State = telemetry.Running })

	requests, cancel := context.WithCancel(ctx)
	err = c.loop(requests)
	cancel()
	err = cmp.Or(c.drain(), err)
	if closeErr := c.journal.Close(ctx.Err() == nil); closeErr != nil {
		return fmt.Errorf("can't write the journal: %w; mend that and run it again to resume", closeErr)
	}
	if err == nil && c.setAside > 0 {
		err = c.setAsideError()
	}
	return err
}

// checkProfile says before a replica's first request what it can't do.
func (c *collector) checkProfile(r *replica) error {
	if r.profile.Dialect == "" {
		return nil
	}
	if c.settings == nil {
		c.settings = r.profile.Settings
	}
	if !slices.Equal(c.settings, r.profile.Settings) {
		return fmt.Errorf("%s is another kind of server (%s) than the model's other replicas; use one kind in a run", r.client.Endpoint, r.profile.Dialect)
	}
	for _, caveat := range r.profile.Caveats {
		c.once(caveat, caveat)
	}
	return nil
}

func (c *collector) loop(ctx context.Context) (err error) {
	flush, sync := time.NewTicker(flushInterval), time.NewTicker(syncInterval)
	defer flush.Stop()
	defer sync.Stop()
	for err == nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		c.dispatch(ctx)
		if c.fresh == nil && len(c.ready)+len(c.waiting) == 0 && !slices.ContainsFunc(c.replicas, func(r *replica) bool { return r.inFlight > 0 }) {
			return nil
		}
		select {
		case r := <-c.results:
			c.inFlight, r.replica.inFlight = c.inFlight-1, r.replica.inFlight-1
			if r.err == nil {
				err = c.store(r)
			} else if ctx.Err() == nil {
				err = c.failed(r)
			}
		case p := <-c.probes:
			c.inFlight--
			if err = cmp.Or(p.admit(time.Now()), c.checkProfile(p.replica)); err == nil && p.err != nil && ctx.Err() == nil && c.allBenched() {
				err = c.checkPatience(p.err, time.Now())
			}
		case now := <-flush.C:
			c.wake(ctx, now)
			err = c.journal.Flush()
		case <-sync.C:
			c.journal.Sync()
		case <-ctx.Done():
		}
	}
	return err
}

func (c *collector) allBenched() bool {
	return !slices.ContainsFunc(c.replicas, func(r *replica) bool { return !r.benched })
}

// drain waits for the requests that were cancelled, and keeps the replies that came all the same.
func (c *collector) drain() (err error) {
	for ; c.inFlight > 0; c.inFlight-- {
		select {
		case r := <-c.results:
			if r.err == nil {
				err = cmp.Or(err, c.store(r))
			}
		case <-c.probes:
		}
	}
	return err
}

// dispatch fills the replicas, the emptiest first.
func (c *collector) dispatch(ctx context.Context) {
	for now := time.Now(); ; {
		var best *replica
		for _, r := range c.replicas {
			if r.free(now) && (best == nil || r.inFlight*best.limiter.limit < best.inFlight*r.limiter.limit) {
				best = r
			}
		}
		if best == nil || len(c.ready) == 0 && !c.pull() {
			return
		}
		t := c.ready[len(c.ready)-1]
		c.ready = c.ready[:len(c.ready)-1]
		if most := best.profile.MaxChoices; t.N > most {
			c.ready, t.N = append(c.ready, t.after(most)), most
		}
		c.send(ctx, t, best)
	}
}

// pull makes the next fresh task ready, if there is one and there is room for it.
func (c *collector) pull() bool {
	if c.fresh == nil || len(c.waiting) >= maxWaiting {
		return false
	}
	asks, ok := c.fresh()
	if c.enqueue(asks); !ok {
		c.fresh = nil
	}
	return ok
}

// enqueue makes the first of a prompt's requests ready, with the others to follow it.
func (c *collector) enqueue(asks []design.Ask) {
	if len(asks) > 0 {
		c.ready = append(c.ready, task{Ask: asks[0], cell: &cell{left: asks[0].N}, then: asks[1:]})
	}
}

// after is the task without its first n repetitions.
func (t task) after(n int) task {
	t.Rep, t.N, t.then = t.Rep+n, t.N-n, nil
	return t
}

func (c *collector) seriesOf(a design.Ask) *journal.Series {
	return &c.series[a.Question][min(a.Rep, 1)]
}

func (c *collector) send(ctx context.Context, t task, to *replica) {
	// A seed is kept through stray errors. One on which the server crashes every time is not.
	request := requestFor(c.Design, c.Model.Name, t.Ask, min(t.crashes/2, design.MaxDraws-1))
	profile, timeout := to.profile, to.timeout(c.Model.Timeout, t.tries)
	c.inFlight, to.inFlight = c.inFlight+1, to.inFlight+1
	go func() {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		sent := time.Now()
		response, err := to.client.Chat(ctx, profile, request)
		c.results <- result{t, to, request, response, err, sent, time.Now()}
	}()
}

func requestFor(d *design.Design, model string, a design.Ask, draw int) server.Request {
	q := d.Questions[a.Question]
	return server.Request{
		Prompt:      a.Step.Text(q.Prompt, d.Words[a.Word].Text, q.Norm),
		Temperature: a.Step.Temperature(d.Temperature * float64(min(a.Rep, 1))),
		Seed:        d.SeedOf(model, a, draw),
		N:           a.N,
	}
}

// wake ends the waits that are over.
func (c *collector) wake(ctx context.Context, now time.Time) {
	c.waiting = slices.DeleteFunc(c.waiting, func(t task) bool {
		if !now.Before(t.due) {
			c.ready = append(c.ready, t)
		}
		return !now.Before(t.due)
	})
	for _, r := range c.replicas {
		if r.benched && !r.probing && !now.Before(r.resume) {
			r.probing, c.inFlight = true, c.inFlight+1
			go func() { c.probes <- r.probe(ctx) }()
		}
	}
	c.recorder.Update(func(h *telemetry.Heartbeat) {
		h.InFlight = 0
		for i, r := range c.replicas {
			// One bench can be bad luck.
			h.InFlight, h.Servers[i].Benched = h.InFlight+r.inFlight, r.probes > 1
		}
	})
}
