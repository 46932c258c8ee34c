package telemetry

import (
	"crypto/rand"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	window       = 30 * time.Second
	keptFailures = 8
)

// Recorder keeps a worker's heartbeat. It is safe for concurrent use.
type Recorder struct {
	slot Slot

	mu        sync.Mutex
	beat      Heartbeat
	samples   []sample // of the window
	lastReply time.Time
}

type sample struct {
	at     time.Time
	counts Counts
}

// NewRecorder starts a heartbeat in a claimed slot, and carries on the history of its last holder.
func NewRecorder(slot Slot, model, fingerprint string) *Recorder {
	now := time.Now()
	r := &Recorder{slot: slot, samples: []sample{{at: now}}, lastReply: now}
	r.beat = Heartbeat{ID: rand.Text(), Model: model, Shard: slot.Shard, Host: hostname(), PID: os.Getpid(), Started: now, State: Loading, Fingerprint: fingerprint}
	if job := os.Getenv("SLURM_ARRAY_JOB_ID"); job != "" {
		r.beat.Job = job + "_" + os.Getenv("SLURM_ARRAY_TASK_ID")
	}
	if last, _, err := slot.Read(); err == nil {
		r.beat.History, r.beat.Failures, r.beat.Earlier = last.History, last.Failures, last.Earlier
		r.beat.Earlier.Add(last.Run, 1)
	}
	return r
}

// Update changes the heartbeat, from the next Beat on.
func (r *Recorder) Update(change func(*Heartbeat)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	state, replies := r.beat.State, r.beat.Run.Replies
	change(&r.beat)
	if r.beat.State == Running && state != Running { // time spent loading is in no rate
		r.samples = append(r.samples[:0], sample{time.Now(), r.samples[len(r.samples)-1].counts})
	}
	if r.beat.State != state || r.beat.Run.Replies != replies {
		r.lastReply = time.Now()
	}
	if extra := len(r.beat.Failures) - keptFailures; extra > 0 {
		r.beat.Failures = slices.Delete(r.beat.Failures, 0, extra)
	}
}

// Beat writes the heartbeat, and returns it. One goroutine calls it.
func (r *Recorder) Beat() (Heartbeat, error) {
	h := r.advance()
	err := r.slot.Write(&h)
	return h, err
}

// advance brings the rates and the history up to now, and returns a copy that Update leaves alone.
func (r *Recorder) advance() Heartbeat {
	r.mu.Lock()
	defer r.mu.Unlock()
	h, now := &r.beat, time.Now()
	h.Time = h.Started.Add(now.Sub(h.Started)) // a clock that is set meanwhile leaves no mark
	last := r.samples[len(r.samples)-1]
	if h.State == Running || h.Run.Settled > last.counts.Settled {
		h.Run.GPUMillis += int(now.Sub(last.at).Milliseconds()) * max(len(h.GPUs), 1)
	}
	Spread(&h.History, h.Run.Settled-last.counts.Settled, h.Time, now.Sub(last.at))
	r.samples = append(r.samples, sample{now, h.Run})
	for len(r.samples) > 2 && now.Sub(r.samples[0].at) > window {
		r.samples = slices.Delete(r.samples, 0, 1)
	}
	h.Recent, h.Window, h.Quiet = h.Run, now.Sub(r.samples[0].at).Seconds(), now.Sub(r.lastReply).Seconds()
	h.Recent.Add(r.samples[0].counts, -1)

	copied := *h
	copied.Failures, copied.Servers, copied.Done = slices.Clone(h.Failures), slices.Clone(h.Servers), map[string][]int{}
	for question, counts := range h.Done {
		copied.Done[question] = slices.Clone(counts)
	}
	return copied
}
