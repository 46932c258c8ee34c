// Package monitor watches a study, or a folder of the authors' raw files, as it is collected.
//
//	m, err := monitor.Open(dir)     // or monitor.Demo(), for a simulated run
//	defer m.Close()
//	snapshot, err := m.Poll(ctx)    // once a second or so; never from a drawing loop
//	note, err := m.Start(ctx)       // start or resume; the work outlives this process
//	note, err := m.Stop(ctx)
//
// Watching needs no write access, and any number can watch. A float64 that is not known is NaN.
// Words, replies and errors come as they are: pass them through table.Inert before showing them.
package monitor

import (
	"fmt"
	"math"
	"slices"
	"time"

	"idio/data/table"
	"idio/elicit/slurm"
	"idio/elicit/telemetry"
)

// Snapshot is a study at one moment. Nothing changes it later.
type Snapshot struct {
	Time      time.Time
	Simulated bool

	Norms  []string // the columns of each model's ByNorm
	Models []Model  // in the order of study.toml
	All    Model    // the models together

	Workers  []Worker
	Jobs     []slurm.Job
	JobsTime time.Time // when Slurm was asked, which is at most every 30 s
	GPUs     []telemetry.GPU
	Failures []telemetry.Failure // the latest replies without a valid rating, newest first
	Alerts   []telemetry.Alert
	Notices  []string // about the watching itself
}

// State is what a model, or one of its workers, is doing.
type State string

// The states, from the one that most needs to be seen. A model has the first of its workers' and jobs'.
const (
	Stalled  State = "stalled"
	Running  State = "running"
	Loading  State = "loading"
	Queued   State = "queued"
	Dead     State = "dead"
	Failed   State = "failed"
	Stopped  State = "stopped"
	Idle     State = "idle" // unfinished, with nothing at work
	Finished State = "finished"
)

var states = []State{Stalled, Running, Loading, Queued, Dead, Failed, Stopped, Idle, Finished}

// Active reports whether work is going on, or is about to.
func (s State) Active() bool { return slices.Index(states, s) <= slices.Index(states, Queued) }

func (s State) with(other State) State {
	return states[min(slices.Index(states, s), slices.Index(states, other))]
}

// Progress counts repetitions that are settled, whether valid or given up. Each pole of valence
// counts, as does the deterministic repetition. Total is 0 where it is not known.
type Progress struct{ Done, Total int }

// Fraction is the share done, from 0 to 1.
func (p Progress) Fraction() float64 {
	if p.Total == 0 {
		return math.NaN()
	}
	return min(float64(p.Done)/float64(p.Total), 1)
}

func (p Progress) complete() bool { return p.Total > 0 && p.Done >= p.Total }

func (p *Progress) add(other Progress) { p.Done, p.Total = p.Done+other.Done, p.Total+other.Total }

// Model is one model's progress and pace.
type Model struct {
	Name  string
	State State
	Progress
	ByNorm []Progress
	Pace

	// History holds RatingsPerS over time at each of the resolutions in telemetry.Steps:
	// telemetry.TrackLength values, oldest first, ending now. It is NaN before the first run.
	History [len(telemetry.Steps)][]float64
}

// Pace is how work is going. Rates and latencies are of the last 30 seconds.
type Pace struct {
	RatingsPerS float64 `col:"ratings_per_s"`        // repetitions settled
	ETA         float64 `col:"eta_s,detail"`         // at this pace
	RepliesPerS float64 `col:"replies_per_s,detail"` // retries included
	TokensPerS  float64 `col:"tokens_per_s,detail"`  // generated
	Workers     int     `col:"workers,detail"`       // alive

	LatencyP50 float64 `col:"latency_p50_s,detail"`
	LatencyP90 float64 `col:"latency_p90_s,detail"`
	LatencyP99 float64 `col:"latency_p99_s,detail"`

	// From the servers' metrics and nvidia-smi: requests, and then shares from 0 to 1.
	InProgress float64 `col:"in_progress,detail"`
	QueueDepth float64 `col:"queue_depth,detail"`
	KVCache    float64 `col:"kv_cache,share,detail"`
	CacheHits  float64 `col:"cache_hits,share,detail"`
	GPUUse     float64 `col:"gpu_use,share,detail"`

	// Shares of all replies so far, and for GivenUp of the repetitions settled.
	Invalid float64 `col:"invalid,share"`
	Refused float64 `col:"refused,share,detail"`
	Retried float64 `col:"retried,share,detail"`
	GivenUp float64 `col:"given_up,share,detail"`
}

// Worker is the latest run of one shard of a model.
type Worker struct {
	Model       string  `col:"model"`
	Shard       string  `col:"shard"`
	State       State   `col:"state"`
	Done        int     `col:"done"`
	Total       int     `col:"total"`
	RatingsPerS float64 `col:"ratings_per_s"`
	InFlight    int     `col:"in_flight"`
	Host        string  `col:"host"`
	PID         int     `col:"pid,detail"`
	Job         string  `col:"job"`
	Age         float64 `col:"heartbeat_age_s"`
	Error       string  `col:"error,detail"`
}

// OfNorm is how complete a norm's data are. A fit has gone stale once Done has moved since.
func (s *Snapshot) OfNorm(id string) Progress {
	if i := slices.Index(s.Norms, id); i >= 0 {
		return s.All.ByNorm[i]
	}
	return Progress{}
}

// Span writes a number of seconds for people, such as "3h 05m".
func Span(seconds float64) string {
	switch s := int(math.Ceil(seconds)); {
	case !(seconds >= 0 && seconds < 1e10):
		return table.Unknown
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %02ds", s/60, s%60)
	case s < 86400:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd %02dh", s/86400, s/3600%24)
	}
}
