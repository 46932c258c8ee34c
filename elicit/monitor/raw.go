package monitor

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"idio/data"
	"idio/data/norms"
	"idio/data/reply"
	"idio/elicit/telemetry"
)

const (
	rawReps = 5 // as the authors ask
	// The authors' jobs write 100,000 rows at a time, so a file is still at work after a long silence.
	rawSilence   = 15 * time.Minute
	rawForgotten = 24 * time.Hour
	rawWindow    = 30 * time.Second
)

// rawSource watches the authors' raw files grow. A repetition counts as settled at its first
// attempt, since their retries all come at the end.
type rawSource struct {
	files map[string]*rawFile
	words int
}

type rawFile struct {
	*data.RawFile
	info      fs.FileInfo
	questions map[string]*rawQuestion
	counts    telemetry.Counts
	failures  []telemetry.Failure
	growth    []growth // the latest, covering at least the window
	history   [len(telemetry.Steps)]telemetry.Track
}

type rawQuestion struct {
	scale norms.Norm
	done  int
}

type growth struct {
	at               time.Time // by the file system's clock
	settled, replies int
}

func (src *rawSource) poll(ctx context.Context, m *Monitor) (*Snapshot, error) {
	if m.Words != "" && src.words == 0 {
		words, err := data.ReadWords(m.Words)
		if err != nil {
			return nil, err
		}
		src.words = len(words)
	}
	files := map[string]*rawFile{}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, found := range data.RawFiles(m.Dir) {
		info, err := os.Stat(found.Path)
		if err != nil || len(m.Models) > 0 && !slices.Contains(m.Models, found.Model) {
			continue
		}
		f := src.files[found.Path]
		if f == nil || !os.SameFile(f.info, info) || info.Size() < f.info.Size() {
			f = &rawFile{RawFile: found, questions: map[string]*rawQuestion{}}
		}
		if files[found.Path] = f; f.info == nil || info.Size() > f.info.Size() {
			group.Go(func() error { return f.read(ctx, info) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	src.files = files
	return src.snapshot(), nil
}

func (f *rawFile) read(ctx context.Context, info fs.FileInfo) error {
	if err := f.ReadNew(ctx, func(row data.RawRow) { f.count(row, info.ModTime()) }); err != nil {
		return err
	}
	now := growth{info.ModTime(), f.counts.Settled, f.counts.Replies}
	if n := len(f.growth); n > 0 {
		telemetry.Spread(&f.history, now.settled-f.growth[n-1].settled, now.at, now.at.Sub(f.growth[n-1].at))
	}
	f.info, f.growth = info, append(f.growth, now)
	for len(f.growth) > 2 && now.at.Sub(f.growth[1].at) > rawWindow {
		f.growth = f.growth[1:]
	}
	return nil
}

func (f *rawFile) count(row data.RawRow, at time.Time) {
	q := f.questions[string(row.Norm)]
	if q == nil {
		if len(f.questions) == data.MaxNorms {
			return
		}
		q = &rawQuestion{scale: norms.Catalogue{}.Get(string(row.Norm))}
		f.questions[q.scale.ID] = q
	}
	if f.counts.Replies++; row.Retry {
		f.counts.Retries++
	} else {
		f.counts.Settled, q.done = f.counts.Settled+1, q.done+1
	}
	if kind := reply.Parse(row.Reply).On(q.scale).Kind; kind != reply.Rating {
		f.counts.AddInvalid(kind)
		f.failures = append(f.failures[max(0, len(f.failures)-shownFailures):], telemetry.NewFailure(at, f.Model, q.scale.ID, string(row.Word), row.Reply, kind))
	}
}

func (src *rawSource) snapshot() *Snapshot {
	s, byModel, seen := &Snapshot{Time: time.Now()}, map[string][]*rawFile{}, map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(src.files)) {
		f := src.files[path]
		byModel[f.Model] = append(byModel[f.Model], f)
		for question := range f.questions {
			seen[norms.Analysed(question)] = true
		}
	}
	s.Norms = slices.Sorted(maps.Keys(seen))
	if src.words == 0 {
		s.Notices = append(s.Notices, "the authors' files don't tell how much is to come; name the word list with --words")
	}
	names := slices.Sorted(maps.Keys(byModel))
	tallies := make([]*tally, len(names))
	for i, name := range names {
		tallies[i] = src.tally(s, byModel[name])
	}
	s.finish(names, tallies)
	for i := range s.Models {
		s.Models[i].GivenUp = nan
	}
	s.All.GivenUp = nan
	return s
}

func (src *rawSource) tally(s *Snapshot, files []*rawFile) *tally {
	t, reps := newTally(len(s.Norms)), map[bool]int{}
	var alerts []telemetry.Alert
	for _, f := range files {
		reps[f.Stochastic] = map[bool]int{true: rawReps, false: 1}[f.Stochastic]
		for question, q := range f.questions {
			t.byNorm[slices.Index(s.Norms, norms.Analysed(question))].Done += q.done
		}
		t.ever.Add(f.counts, 1)
		t.addHistory(&f.history, s.Time, 0)
		s.Failures = append(s.Failures, f.failures...)
		first, last := f.growth[0], f.growth[len(f.growth)-1]
		quiet, span := s.Time.Sub(last.at), last.at.Sub(first.at)
		if quiet > max(rawSilence, 3*span) {
			if span > 0 && quiet < rawForgotten {
				alerts = append(alerts, telemetry.Alert{Kind: telemetry.Stalled, Model: f.Model, Text: fmt.Sprintf("%s has not grown for %s", f.Path, Span(quiet.Seconds()))})
			}
			continue
		}
		t.state, t.workers = Running, t.workers+1
		if span > 0 {
			// Silence past the usual gap between writes brings the rate down.
			seconds := telemetry.Value((span + max(0, quiet-span/time.Duration(len(f.growth)-1))).Seconds())
			t.ratings = t.ratings.Plus(telemetry.Value(last.settled-first.settled) / seconds)
			t.replies = t.replies.Plus(telemetry.Value(last.replies-first.replies) / seconds)
		}
	}
	for i, norm := range s.Norms {
		t.byNorm[i].Total = src.words * len(norms.Questions(norm)) * (reps[true] + reps[false])
	}
	if t.workers == 0 {
		t.ratings, t.replies = 0, 0
	}
	if !t.progress().complete() {
		s.Alerts = append(s.Alerts, alerts...)
	}
	return t
}
