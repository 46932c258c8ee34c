package tui

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
	"time"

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

	version string                      // of the inputs, as last seen
	readAt  map[string]monitor.Progress // how far each norm had come when it was read
}

const (
	pollEvery    = time.Second
	versionEvery = 2 * time.Second
)

// watch follows the workers and the files. Files that don't change cause no message, and so no frame.
func (w *workbench) watch() {
	w.readAt = map[string]monitor.Progress{}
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
	if loader, last := w.Source.Loader, ""; len(loader.Paths) > 0 {
		go w.every(versionEvery, func() {
			if version, err := loader.Version(); err == nil && version != last {
				last = version
				w.send(func() { w.version = version })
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
		w.stamp(snapshot, nil)
	}
	w.snapshot = snapshot
}

// noteRead records that norms have been read, with at least what a snapshot from before counts.
func (w *workbench) noteRead(before *monitor.Snapshot, ids ...string) {
	w.version = w.study.Version
	if before != nil {
		w.stamp(before, ids)
	}
	w.wantPolls()
}

func (w *workbench) stamp(s *monitor.Snapshot, ids []string) {
	if len(ids) == 0 {
		ids = s.Norms
	}
	for _, id := range ids {
		w.readAt[id] = s.OfNorm(id)
	}
}

// freshness says how complete the data behind a norm's results were (or all norms', for none),
// and whether more has come since.
func (w *workbench) freshness(id string) (spans []screen.Span) {
	var read monitor.Progress
	stale, since := false, 0
	for _, n := range w.study.Norms {
		if changed := w.version != "" && n.Version != w.version; changed && (id == "" || id == n.ID) {
			stale = stale || w.snapshot == nil || w.readAt[n.ID].Done == 0 || w.snapshot.OfNorm(n.ID) != w.readAt[n.ID] || !w.snapshot.All.State.Active() && w.version != w.study.Version
		}
	}
	for norm, then := range w.readAt {
		if w.snapshot != nil && (id == "" || id == norm) {
			read.Done, read.Total = read.Done+then.Done, read.Total+then.Total
			since += w.snapshot.OfNorm(norm).Done - then.Done
		}
	}
	if read.Total > 0 && read.Done < read.Total {
		spans = append(spans, w.muted(cmp.Or(w.normName(id), "study")+": "+completion(read.Fraction())+" collected when read  "))
	}
	if w.changing == nil && (stale || since > 0 && w.version != w.study.Version) {
		what := "the files have changed"
		if since > 0 {
			what = count(since) + " more since"
		}
		spans = append(spans, ink(w.theme().Warning, "stale: "+what+", f refits  "))
	}
	return spans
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
