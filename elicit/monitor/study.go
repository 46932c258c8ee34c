package monitor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"idio/data/norms"
	"idio/data/plan"
	"idio/elicit/design"
	"idio/elicit/server"
	"idio/elicit/slurm"
	"idio/elicit/telemetry"
)

const (
	firstWait      = 300 * time.Millisecond // for Slurm and the scrapes
	scrapeInterval = 5 * time.Second
	maxSkew        = 3 * time.Second // between clocks, before history is shifted to make up for it
)

// studySource watches a study through its workers' heartbeats.
type studySource struct {
	design   *design.Design
	version  string // of the files behind the design
	perShard map[int][]int

	heard  map[telemetry.Slot]heard
	counts map[string]counted // by model

	jobs    slow[slurm.Report]
	scraped slow[scraped]
	gauges  telemetry.Gauges
}

// heard is when a slot's heartbeat was first seen as it is now, by this process's steady clock.
type heard struct {
	beat, at, looked time.Time
}

// report is a heartbeat as a watcher judges it.
type report struct {
	*telemetry.Heartbeat
	slot   telemetry.Slot
	age    time.Duration
	behind time.Duration // its clock, against the watcher's
	alive  bool
}

// scraped is what the configured endpoints and exporters say.
type scraped struct {
	servers []telemetry.Server
	gpus    []telemetry.GPU
	notices []string
}

func fileVersion(path string) string {
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(info.Size(), info.ModTime())
	}
	return ""
}

// reload reads the plan and its words again if either has changed.
func (src *studySource) reload(dir string, only []string) error {
	version := fileVersion(filepath.Join(dir, plan.File))
	if src.design != nil && src.version == version+fileVersion(src.design.WordsPath()) {
		return nil
	}
	d, err := design.Load(dir)
	if err == nil && len(only) > 0 {
		d.Models, err = d.Select(only)
	}
	if err == nil {
		src.design, src.version = d, version+fileVersion(d.WordsPath())
		src.perShard, src.counts = map[int][]int{}, map[string]counted{}
	}
	return err
}

// shardSize is the number of repetitions that one question has in a shard.
func (src *studySource) shardSize(s design.Shard) int {
	if src.perShard[s.N] == nil {
		src.perShard[s.N] = src.design.WordsPerShard(s.N)
	}
	return src.perShard[s.N][s.I] * src.design.PerWord()
}

func (src *studySource) poll(ctx context.Context, m *Monitor) (*Snapshot, error) {
	s, deadline := &Snapshot{}, time.Now().Add(firstWait)
	src.jobs.refresh(m, time.Second, func(ctx context.Context) slurm.Report { return slurm.Jobs(ctx, m.Dir) })
	if err := src.reload(m.Dir, m.Models); err != nil && src.design == nil {
		return nil, err
	} else if err != nil {
		s.Notices = append(s.Notices, "showing the study as it was, since "+err.Error())
	}
	d := src.design
	for _, q := range d.Questions {
		if id := norms.Analysed(q.ID); !slices.Contains(s.Norms, id) {
			s.Norms = append(s.Norms, id)
		}
	}
	reports, unwatched := make([][]report, len(d.Models)), []string(nil)
	for i, model := range d.Models {
		if reports[i] = src.read(model.Name); !slices.ContainsFunc(reports[i], func(r report) bool { return r.alive }) && !d.Simulated {
			unwatched = append(unwatched, model.Endpoints...)
		}
	}
	src.scraped.refresh(m, scrapeInterval, func(ctx context.Context) scraped { return src.scrape(ctx, unwatched, d.Scrape) })
	s.Time, s.Simulated = time.Now(), d.Simulated
	jobs, direct := src.jobs.get(deadline), src.scraped.get(deadline)
	s.Jobs, s.JobsTime, s.Notices = slices.Clone(jobs.Jobs), jobs.Time, append(s.Notices, direct.notices...)
	if problem := jobs.Problem; problem != "" || !src.jobs.ever {
		s.Notices = append(s.Notices, "the jobs' states are not known: "+cmp.Or(problem, "Slurm has not answered yet"))
	}

	var names []string
	var tallies []*tally
	gpus := map[string]telemetry.GPU{}
	for _, gpu := range direct.gpus {
		gpus[gpuKey(gpu)] = gpu
	}
	for i, model := range d.Models {
		t := newTally(len(s.Norms))
		done, err := src.done(ctx, model, reports[i])
		if err != nil {
			return nil, err
		}
		for _, q := range d.Questions {
			t.byNorm[slices.Index(s.Norms, norms.Analysed(q.ID))].add(Progress{done[q.ID], src.shardSize(design.Whole)})
		}
		src.addWorkers(s, t, model.Name, reports[i])
		for _, reading := range direct.servers {
			if t.workers == 0 && slices.Contains(model.Endpoints, reading.Endpoint) {
				t.servers[reading.Endpoint] = reading
			}
		}
		maps.Copy(gpus, t.gpus)
		names, tallies = append(names, model.Name), append(tallies, t)
	}
	s.GPUs = slices.SortedFunc(maps.Values(gpus), func(a, b telemetry.GPU) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Index, b.Index), cmp.Compare(a.UUID, b.UUID))
	})
	s.finish(names, tallies)
	return s, nil
}

func gpuKey(gpu telemetry.GPU) string { return cmp.Or(gpu.UUID, gpu.Host+"/"+gpu.Index) }

func (src *studySource) scrape(ctx context.Context, endpoints, exporters []string) (found scraped) {
	for _, address := range exporters {
		gpus, err := telemetry.ReadExporter(ctx, address)
		if found.gpus = append(found.gpus, gpus...); err != nil {
			found.notices = append(found.notices, "can't scrape: "+err.Error())
		}
	}
	found.servers = src.gauges.Read(ctx, slices.Compact(slices.Sorted(slices.Values(endpoints))))
	return found
}

// read returns a model's heartbeats, the one that started last at the end. A heartbeat's age
// comes from the file system's clock at first, and from the watcher's own once it has changed.
func (src *studySource) read(model string) (reports []report) {
	if src.heard == nil {
		src.heard = map[telemetry.Slot]heard{}
	}
	for _, slot := range telemetry.Slots(src.design.Dir, model) {
		h, written, err := slot.Read()
		if err != nil {
			continue
		}
		now := time.Now()
		last, known := src.heard[slot]
		if !last.beat.Equal(h.Time) {
			// It was written since the last look, whatever its date says.
			age := max(now.Sub(written), 0)
			if known {
				age = min(age, now.Sub(last.looked))
			}
			last.beat, last.at = h.Time, now.Add(-age)
		}
		last.looked = now
		src.heard[slot] = last
		r := report{Heartbeat: h, slot: slot, age: now.Sub(last.at)}
		if r.alive = slot.Alive(h, r.age); !r.alive && !h.State.Ended() {
			// It may have said goodbye and let go of its lock since the heartbeat was read.
			if again, _, err := slot.Read(); err == nil {
				r.Heartbeat = again
			}
		}
		if behind := last.at.Round(0).Sub(h.Time); behind.Abs() > maxSkew {
			r.behind = behind
		}
		reports = append(reports, r)
	}
	slices.SortStableFunc(reports, func(a, b report) int { return a.Started.Add(a.behind).Compare(b.Started.Add(b.behind)) })
	return reports
}

// addWorkers books a model's workers and jobs. t has its progress already.
func (src *studySource) addWorkers(s *Snapshot, t *tally, model string, reports []report) {
	complete, workers := t.progress().complete(), len(s.Workers)
	alert := func(kind telemetry.AlertKind, format string, args ...any) {
		s.Alerts = append(s.Alerts, telemetry.Alert{Kind: kind, Model: model, Text: strings.TrimSpace(fmt.Sprintf(format, args...))})
	}
	queued := func(shard design.Shard) bool {
		return slices.ContainsFunc(s.Jobs, func(j slurm.Job) bool { return j.Model == model && j.State == "PENDING" && j.Shard.Overlaps(shard) })
	}
	for i, r := range reports {
		if j := slices.IndexFunc(s.Jobs, func(j slurm.Job) bool { return j.ID == r.Job }); j >= 0 && (r.alive || r.State.Ended() && r.age < time.Since(s.JobsTime)) {
			s.Jobs[j].Update(r.Heartbeat)
		}
		t.addHistory(&r.History, s.Time, r.behind)
		t.ever.Add(r.Earlier, 1)
		t.ever.Add(r.Run, 1)
		s.Failures = append(s.Failures, r.Failures...)
		if !r.alive && slices.ContainsFunc(reports[i+1:], func(later report) bool { return later.Shard.Overlaps(r.Shard) }) {
			continue // other shards have taken over
		}
		w, alerts := src.worker(r), r.Alerts()
		switch {
		case r.alive && r.age > telemetry.Silence/3:
			w.State, w.RatingsPerS = Stalled, nan
			alert(telemetry.Stalled, "shard %v on %s has sent no heartbeat for %s", r.Shard, r.Host, Span(w.Age))
		case r.alive:
			if slices.ContainsFunc(alerts, func(a telemetry.Alert) bool { return a.Kind == telemetry.Stalled }) {
				w.State = Stalled
			}
			s.Alerts = append(s.Alerts, alerts...)
			t.addLiving(r, w)
		case r.State == telemetry.Finished:
			s.Alerts = append(s.Alerts, alerts...)
		case complete || queued(r.Shard):
		case w.State == Dead:
			alert(telemetry.Dead, "shard %v on %s died; its last heartbeat was %s ago", r.Shard, r.Host, Span(w.Age))
		case w.State == Failed:
			alert(telemetry.Errored, "shard %v failed: %s", r.Shard, r.Error)
		}
		if r.alive {
			t.workers++
		}
		t.state, s.Workers = t.state.with(w.State), append(s.Workers, w)
	}
	if t.workers == 0 {
		t.ratings, t.replies, t.tokens = 0, 0, 0
	}
	slices.SortFunc(s.Workers[workers:], func(a, b Worker) int { return cmp.Or(len(a.Shard)-len(b.Shard), strings.Compare(a.Shard, b.Shard)) })
	for _, j := range s.Jobs {
		// A worker that has ended is newer news than Slurm's, unless its task is back in the queue.
		told := slices.ContainsFunc(reports, func(r report) bool { return r.Job == j.ID && (r.State != telemetry.Stopped || !j.Failed()) })
		taken := slices.ContainsFunc(reports, func(r report) bool { return r.alive && r.Shard.Overlaps(j.Shard) })
		switch {
		case j.Model != model || complete || taken:
		case j.State == "PENDING", j.Active() && !told:
			t.state = t.state.with(Queued)
		case j.Failed() && !told:
			t.state = t.state.with(Failed)
			alert(telemetry.Errored, "job %s ended as %s; see its log in %s/. %s", j.ID, j.State, slurm.LogDir, j.Reason)
		}
	}
}

func (src *studySource) worker(r report) Worker {
	w := Worker{Model: r.Model, Shard: r.Shard.String(), State: State(r.State), Host: r.Host, PID: r.PID, Job: r.Job, Age: r.age.Seconds(), Error: r.Error}
	for _, q := range src.design.Questions {
		if w.Total += src.shardSize(r.Shard); len(r.Done[q.ID]) == r.Shard.N {
			w.Done += r.Done[q.ID][r.Shard.I]
		}
	}
	switch {
	case !slices.Contains(states, w.State), !r.alive && !r.State.Ended():
		w.State = Dead
	case r.State == telemetry.Running:
		w.RatingsPerS, w.InFlight = float64(r.Rate(r.Recent.Settled)), r.InFlight
	}
	return w
}

func (t *tally) addLiving(r report, w Worker) {
	t.ratings = t.ratings.Plus(telemetry.Value(w.RatingsPerS))
	t.replies = t.replies.Plus(r.Rate(r.Recent.Replies))
	if r.Run.Metered > 0 {
		t.tokens = t.tokens.Plus(r.Rate(r.Recent.Tokens))
	}
	if w.RatingsPerS > 0 {
		t.slowest = max(t.slowest, float64(w.Total-w.Done)/w.RatingsPerS)
	}
	t.recent.Add(r.Recent, 1)
	for _, reading := range r.Servers {
		key := reading.Endpoint
		if server.Local(key) {
			key = r.Host + key
		}
		t.servers[key] = reading
	}
	for _, gpu := range r.GPUs {
		t.gpus[gpuKey(gpu)] = gpu
	}
}
