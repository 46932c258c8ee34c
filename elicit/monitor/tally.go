package monitor

import (
	"maps"
	"math"
	"slices"
	"time"

	"idio/elicit/telemetry"
)

// historyLag leaves out the moments that the latest heartbeats may not cover yet.
const historyLag = telemetry.Interval * 5 / 4

var nan = math.NaN()

// tally gathers what is known of a model, or of all, before shares and means are taken.
type tally struct {
	state   State
	byNorm  []Progress
	workers int
	slowest float64 // the longest ETA of any part

	ratings, replies, tokens telemetry.Value // per second
	ever, recent             telemetry.Counts
	servers                  map[string]telemetry.Server // by host and endpoint, since workers share them
	gpus                     map[string]telemetry.GPU
	history                  [len(telemetry.Steps)][]float64
}

func newTally(norms int) *tally {
	t := &tally{state: Finished, byNorm: make([]Progress, norms), ratings: telemetry.Unknown, replies: telemetry.Unknown,
		tokens: telemetry.Unknown, servers: map[string]telemetry.Server{}, gpus: map[string]telemetry.GPU{}}
	for i := range t.history {
		t.history[i] = slices.Repeat([]float64{nan}, telemetry.TrackLength)
	}
	return t
}

func plus(a, b float64) float64 { return float64(telemetry.Value(a).Plus(telemetry.Value(b))) }

// addHistory adds tracks that were kept by a clock that is so far behind this one.
func (t *tally) addHistory(tracks *[len(telemetry.Steps)]telemetry.Track, now time.Time, behind time.Duration) {
	for i, step := range telemetry.Steps {
		track, current := tracks[i], now.Add(-behind-historyLag).UnixNano()/int64(step)
		for k := range t.history[i] {
			at := int64(len(track.Counts)-1) + current - int64(telemetry.TrackLength-k) - track.Last
			if at >= int64(len(track.Counts)) && len(track.Counts) > 0 {
				t.history[i][k] = plus(t.history[i][k], 0)
			} else if at >= 0 && len(track.Counts) > 0 {
				t.history[i][k] = plus(t.history[i][k], float64(track.Counts[at])/step.Seconds())
			}
		}
	}
}

func (t *tally) progress() (p Progress) {
	for _, norm := range t.byNorm {
		p.add(norm)
	}
	return p
}

// add takes a model's tally into that of all.
func (t *tally) add(part *tally, m Model) {
	t.state, t.workers = t.state.with(m.State), t.workers+m.Workers
	if m.ETA > t.slowest {
		t.slowest = m.ETA
	}
	t.ratings, t.replies = t.ratings.Plus(part.ratings), t.replies.Plus(part.replies)
	t.tokens = t.tokens.Plus(telemetry.Value(m.TokensPerS))
	t.ever.Add(part.ever, 1)
	t.recent.Add(part.recent, 1)
	for i, p := range part.byNorm {
		t.byNorm[i].add(p)
	}
	for key, s := range part.servers {
		s.TokensPerS = telemetry.Unknown // counted above
		t.servers[key] = s
	}
	maps.Copy(t.gpus, part.gpus)
	for i, rates := range part.history {
		for k, rate := range rates {
			t.history[i][k] = plus(t.history[i][k], rate)
		}
	}
}

// over sums and averages the known values of a reading.
func over[T any](items map[string]T, read func(T) telemetry.Value) (sum, mean float64) {
	total, n := telemetry.Unknown, 0
	for _, item := range items {
		if v := read(item); v.Known() {
			total, n = total.Plus(v), n+1
		}
	}
	return float64(total), float64(total) / float64(n)
}

func (t *tally) model(name string) Model {
	share := func(part, whole int) float64 { return float64(telemetry.Share(part, whole)) }
	latency := func(q float64) float64 { return float64(t.recent.Latency.Quantile(q)) }
	m := Model{Name: name, State: t.state, Progress: t.progress(), ByNorm: t.byNorm, History: t.history}
	m.Pace = Pace{
		Workers: t.workers, RatingsPerS: float64(t.ratings), RepliesPerS: float64(t.replies), TokensPerS: float64(t.tokens), ETA: nan,
		LatencyP50: latency(0.5), LatencyP90: latency(0.9), LatencyP99: latency(0.99),
		Invalid: share(t.ever.Invalid, t.ever.Replies), Refused: share(t.ever.Refused, t.ever.Replies),
		Retried: share(t.ever.Retries, t.ever.Replies), GivenUp: share(t.ever.GivenUp, t.ever.Settled),
	}
	// A server's own count goes first: llama.cpp's replies report the tokens of one choice only.
	if tokens, _ := over(t.servers, func(s telemetry.Server) telemetry.Value { return s.TokensPerS }); !math.IsNaN(tokens) {
		m.TokensPerS = tokens
	}
	m.InProgress, _ = over(t.servers, func(s telemetry.Server) telemetry.Value { return s.Running })
	m.QueueDepth, _ = over(t.servers, func(s telemetry.Server) telemetry.Value { return s.Waiting })
	_, m.KVCache = over(t.servers, func(s telemetry.Server) telemetry.Value { return s.KVCache })
	_, m.CacheHits = over(t.servers, func(s telemetry.Server) telemetry.Value { return s.CacheHits })
	_, m.GPUUse = over(t.gpus, func(g telemetry.GPU) telemetry.Value { return g.Use })
	switch {
	case m.complete():
		m.State, m.ETA = Finished, 0
	case m.State == Finished:
		m.State = Idle
	case m.Total > 0 && m.RatingsPerS > 0:
		m.ETA = max(t.slowest, float64(m.Total-m.Done)/m.RatingsPerS)
	}
	return m
}

// finish sums the models' tallies into the snapshot.
func (s *Snapshot) finish(names []string, tallies []*tally) {
	all := newTally(len(s.Norms))
	for i, t := range tallies {
		s.Models = append(s.Models, t.model(names[i]))
		all.add(t, s.Models[i])
	}
	s.All = all.model("all")
	slices.SortStableFunc(s.Failures, func(a, b telemetry.Failure) int { return b.Time.Compare(a.Time) })
	s.Failures = s.Failures[:min(len(s.Failures), shownFailures)]
}

const shownFailures = 50
