package tui

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"idio/data/analysis"
	"idio/data/plan"
	"idio/elicit/monitor"
	"idio/tui/screen"
)

// live is what is known of the study's files and workers, as they change.
type live struct {
	monitor    *monitor.Monitor // nil where there is nothing to watch
	snapshot   *monitor.Snapshot
	watchError error
	wantPolls  func() // starts polling, where that waits to be wanted

	version atomic.Value       // of the inputs, as last seen: a string
	readAt  map[string]reading // by norm
}

// reading is how far a norm had come when it was read.
type reading struct {
	monitor.Progress
	// late says that this was counted after the read began, and so may hold more than was read.
	late bool
}

const (
	pollEvery    = time.Second
	versionEvery = 2 * time.Second
)

// watch follows the workers and the files. Files that don't change cause no message, and so no frame.
func (w *workbench) watch() {
	w.readAt = map[string]reading{}
	w.version.Store("")
	wanted := make(chan struct{})
	w.wantPolls = sync.OnceFunc(func() { close(wanted) })
	if m := w.monitor; m != nil {
		go func() {
			// The first poll of the authors' files reads them whole, which mustn't slow the first fit.
			if _, err := os.Stat(filepath.Join(m.Dir, plan.File)); err != nil {
				select {
				case <-wanted:
				case <-w.ctx.Done():
					return
				}
			}
			w.every(pollEvery, func() {
				snapshot, err := m.Poll(w.ctx)
				w.send(func() { w.observe(snapshot, err) })
			})
		}()
	}
	if loader := w.Source.Loader; len(loader.Paths) > 0 {
		go w.every(versionEvery, func() {
			if version, err := loader.Version(); err == nil && w.version.Swap(version) != version {
				w.send(func() {})
			}
		})
	}
}

// every repeats a look at the disk, less often where it is so slow that it would take over 2% of the time.
func (w *workbench) every(interval time.Duration, look func()) {
	for w.ctx.Err() == nil {
		started := time.Now()
		look()
		select {
		case <-w.ctx.Done():
		case <-time.After(min(max(interval, 50*time.Since(started)), 3*interval)):
		}
	}
}

func (w *workbench) observe(snapshot *monitor.Snapshot, err error) {
	if w.watchError = err; err != nil {
		return
	}
	if w.snapshot == nil {
		w.stamp(snapshot, nil, true)
	}
	w.snapshot = snapshot
}

// noteRead records that norms have been read, with at least what a snapshot from before counts.
func (w *workbench) noteRead(before *monitor.Snapshot, ids ...string) {
	w.version.Store(w.study.Version)
	if before != nil {
		w.stamp(before, ids, false)
	}
	w.wantPolls()
}

func (w *workbench) stamp(s *monitor.Snapshot, ids []string, late bool) {
	if len(ids) == 0 {
		ids = s.Norms
	}
	for _, id := range ids {
		w.readAt[id] = reading{s.OfNorm(id), late}
	}
}

// arrived is the number of repetitions of a norm that have been settled since it was read.
func (w *workbench) arrived(id string) int {
	if w.snapshot == nil {
		return 0
	}
	return w.snapshot.OfNorm(id).Done - w.readAt[id].Done
}

// stale reports whether a norm may have changed since it was read. Any change to the files
// counts, unless the monitor shows that it was to other norms.
func (w *workbench) stale(n *analysis.Norm) bool {
	version, then := w.version.Load(), w.readAt[n.ID]
	if version == "" || version == n.Version {
		return false
	}
	// Once the work has ended, the counts can no longer explain a change.
	return then.Done == 0 || then.late || w.arrived(n.ID) != 0 || !w.snapshot.All.State.Active() && version != w.study.Version
}

// freshness says how complete the data behind a norm's results were (or all norms', for none),
// and whether more has come since.
func (w *workbench) freshness(id string) (spans []screen.Span) {
	var read monitor.Progress
	since, stale := 0, each(where(w.study.Norms, w.stale), func(n *analysis.Norm) string { return n.ID })
	for norm, then := range w.readAt {
		if id == "" || id == norm {
			read.Done, read.Total, since = read.Done+then.Done, read.Total+then.Total, since+w.arrived(norm)
		}
		if w.study.Norm(norm) == nil && w.arrived(norm) > 0 && len(w.Source.Norms) == 0 {
			stale = append(stale, norm)
		}
	}
	if read.Total > 0 && read.Done < read.Total {
		spans = append(spans, w.muted(cmp.Or(w.normName(id), "The study")+": "+completion(read.Fraction())+" complete when read  "))
	}
	what := "the files have changed"
	if since > 0 {
		what = count(since) + " more since"
	}
	switch {
	case w.changing != nil || len(stale) == 0:
		return spans
	case id == "" || slices.Contains(stale, id):
		return append(spans, ink(w.theme().Warning, "stale: "+what+"; f refits  "))
	}
	return append(spans, ink(w.theme().Warning, "stale: "+plural(len(stale), "other norm")+"; F refits all  "))
}

// liveBadge is the header's rate, while there is work under way.
func (w *workbench) liveBadge() (spans []screen.Span) {
	s, t := w.snapshot, w.theme()
	switch {
	case w.watchError != nil:
		return []screen.Span{ink(t.Bad, " not watching ")}
	case s == nil:
		return nil
	case len(s.Alerts) > 0:
		spans = append(spans, screen.Span{Text: " ▲" + count(len(s.Alerts)), Style: screen.Strong(t.Bad)})
	}
	unit := "/s "
	if w.width >= 110 {
		unit = " ratings/s "
	}
	if s.All.State.Active() {
		return append(spans, ink(w.stateColour(s.All.State), " ● "), screen.Plain(rate(s.All.RatingsPerS)+unit))
	}
	return append(spans, ink(w.stateColour(s.All.State), " "+string(s.All.State)+" "))
}
