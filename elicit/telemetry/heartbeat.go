// Package telemetry is what workers tell those who watch them, through the study's folder alone:
//
//	STUDY/live/MODEL/0of2.json    the heartbeat of the shard's latest worker
//	                 0of2.lock    held while that worker lives
//	                 0of2.stop    asks it to stop
//
// A worker measures its rates on its own steady clock, so clocks that disagree between
// hosts bend none of them. Nothing here is data: live/ can be deleted between runs.
package telemetry

import (
	"math"
	"strconv"
	"strings"
	"time"

	"idio/data/reply"
	"idio/elicit/design"
)

// Value is a measurement, which is NaN where it is unknown.
type Value float64

// Unknown is the Value of what could not be measured.
var Unknown = Value(math.NaN())

// Known reports whether v was measured.
func (v Value) Known() bool { return v-v == 0 }

// Plus adds what is known; the sum is unknown only if both are.
func (v Value) Plus(other Value) Value {
	switch {
	case !v.Known():
		return other
	case !other.Known():
		return v
	}
	return v + other
}

// MarshalJSON writes null for unknown.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Known() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(v), 'g', -1, 64), nil
}

// UnmarshalJSON reads null as unknown.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = parseValue(string(text))
	return nil
}

func parseValue(text string) Value {
	if v, err := strconv.ParseFloat(text, 64); err == nil && Value(v).Known() {
		return Value(v)
	}
	return Unknown
}

// State is what a worker is doing.
type State string

// The states that a worker reports.
const (
	Loading  State = "loading" // waiting for its server
	Running  State = "running"
	Finished State = "finished"
	Stopped  State = "stopped" // on request, or by a signal
	Failed   State = "failed"
)

// Ended reports whether the worker said goodbye.
func (s State) Ended() bool { return s != Loading && s != Running }

// Heartbeat is a worker's report.
type Heartbeat struct {
	ID      string // of this run
	Model   string
	Shard   design.Shard
	Host    string
	PID     int
	Job     string // Slurm's job and task, such as "71_3"
	Started time.Time
	Time    time.Time // on the worker's clock
	State   State
	Error   string

	// Done counts settled repetitions by question and shard, for the design with this
	// Fingerprint. The other shards' counts are those found at the start.
	Fingerprint string
	Done        map[string][]int
	Goal        int // repetitions that this run set out to settle

	Run      Counts  // of this run
	Earlier  Counts  // of the shard's earlier runs
	Recent   Counts  // of the last Window seconds
	Window   float64 // at most 30
	Quiet    float64 // seconds since the last reply
	InFlight int
	Fault    string // the latest failed request

	Servers  []Server
	GPUs     []GPU
	Failures []Failure // the latest, oldest first
	History  [len(Steps)]Track
}

// Rate turns one of the Recent counts into a count per second.
func (h *Heartbeat) Rate(count int) Value {
	if h.Window <= 0 {
		return Unknown
	}
	return Value(float64(count) / h.Window)
}

// Failure is a reply that held no valid rating.
type Failure struct {
	Time     time.Time
	Model    string `col:"model"`
	Question string `col:"norm"`
	Word     string `col:"word"`
	Outcome  string `col:"outcome"` // a reply.Kind
	Reply    string `col:"reply"`   // its start
}

// NewFailure keeps the start of the reply.
func NewFailure(at time.Time, model, question, word, text string, kind reply.Kind) Failure {
	const shownBytes = 160
	return Failure{at, model, question, word, kind.String(), strings.ToValidUTF8(text[:min(len(text), shownBytes)], "")}
}

// Counts tallies a stretch of work.
type Counts struct {
	Settled int // repetitions, valid or given up
	GivenUp int
	Replies int
	Invalid int // replies without a valid rating, refusals included
	Refused int
	Retries int // replies to a retry stage
	Faults  int // failed requests

	Tokens   int // generated, over the Metered requests that said so
	Metered  int
	Repeated int // words whose first attempts gave two or more ratings,
	Varied   int // and those among them whose ratings differ

	GPUMillis int // spent collecting; a worker that sees no GPU counts as one

	Latency Histogram
}

// AddInvalid counts a reply without a valid rating.
func (c *Counts) AddInvalid(kind reply.Kind) {
	if c.Invalid++; kind.Refusal() {
		c.Refused++
	}
}

// Add adds other, times a factor of 1 or -1.
func (c *Counts) Add(other Counts, factor int) {
	from := other.fields()
	for i, field := range c.fields() {
		*field += factor * *from[i]
	}
	for i, n := range other.Latency {
		c.Latency[i] += factor * n
	}
}

func (c *Counts) fields() [12]*int {
	return [...]*int{&c.Settled, &c.GivenUp, &c.Replies, &c.Invalid, &c.Refused, &c.Retries, &c.Faults, &c.Tokens, &c.Metered, &c.Repeated, &c.Varied, &c.GPUMillis}
}

// Histogram counts latencies, in eight buckets to each doubling from 0.1 ms.
type Histogram [184]int

const (
	bucketsPerDoubling = 8
	firstBucket        = 100 * time.Microsecond
)

// Observe counts one latency.
func (h *Histogram) Observe(d time.Duration) {
	bucket := int(bucketsPerDoubling * math.Log2(float64(max(d, firstBucket))/float64(firstBucket)))
	h[min(bucket, len(h)-1)]++
}

// Quantile is the latency in seconds below which the share q of them lie.
func (h *Histogram) Quantile(q float64) Value {
	total := 0
	for _, n := range h {
		total += n
	}
	rank := q * float64(total)
	for bucket, n := range h {
		if n > 0 && rank <= float64(n) {
			return Value(firstBucket.Seconds() * math.Exp2((float64(bucket)+rank/float64(n))/bucketsPerDoubling))
		}
		rank -= float64(n)
	}
	return Unknown
}
