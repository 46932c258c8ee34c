// Package jobs keeps reading and fitting off the loop that handles keys.
//
// A view asks for what it needs each time it is drawn. An answer that is known comes back at
// once; otherwise the work starts, and the view is drawn again when it ends. Work that a frame
// no longer asks for is cancelled, so a late answer can never land under the wrong heading.
//
// A Runner belongs to one goroutine: the one that runs the functions it sends.
package jobs

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"idio/data/analysis"
)

// Job is work in progress.
type Job struct {
	Label    string
	cancel   context.CancelFunc
	progress atomic.Uint64
}

// Progress is the fraction done, or 0 where the work doesn't tell.
func (j *Job) Progress() float64 { return math.Float64frombits(j.progress.Load()) }

// Question names an answer. A slot remembers only its latest answer, which bounds the memory held.
type Question struct {
	Slot string
	Of   any // the data that it is about, compared by identity
	Args string
}

type slot struct {
	Question
	job    *Job
	value  any // while there is a job or an error, the answer to an earlier question
	err    error
	wanted bool
	slow   bool // its kind of work was the last time, or is untried
}

// Runner runs jobs.
type Runner struct {
	ctx     context.Context
	send    func(func())
	slots   map[string]*slot
	running []*Job
	workers sync.WaitGroup

	took map[string]time.Duration // by kind of slot: its name up to a slash
	// Yield is a time before which slow work doesn't start. On a machine with few cores, it
	// would keep the frame that answers a key from being sent.
	Yield time.Time
}

// Quick is the most that work may take for a frame to wait for it.
const Quick = 4 * time.Millisecond

// New returns a runner whose jobs end with ctx. Send hands a function to the runner's goroutine.
func New(ctx context.Context, send func(func())) *Runner {
	return &Runner{ctx: ctx, send: send, slots: map[string]*slot{}, took: map[string]time.Duration{}}
}

// Do starts work that goes on until it ends or is cancelled, and then calls done.
func Do[T any](r *Runner, label string, work func(context.Context) (T, error), done func(T, error)) *Job {
	ctx, cancel := context.WithCancel(r.ctx)
	job := &Job{Label: label, cancel: cancel}
	r.running = append(r.running, job)
	r.workers.Go(func() {
		var value T
		var err error
		defer func() {
			if fault := recover(); fault != nil { // which would leave the terminal unusable
				err = fmt.Errorf("internal error while %s: %v", label, fault)
			}
			cancel()
			r.send(func() {
				r.running = slices.DeleteFunc(r.running, func(j *Job) bool { return j == job })
				done(value, err)
			})
		}()
		report := func(p float64) { job.progress.Store(math.Float64bits(p)) }
		value, err = work(context.WithValue(analysis.WithProgress(ctx, report), reporterKey{}, report))
	})
	return job
}

type reporterKey struct{}

// Reporter returns the function that takes a job's fraction done, from the context given to its work.
// The analyses report by themselves.
func Reporter(ctx context.Context) func(float64) { return ctx.Value(reporterKey{}).(func(float64)) }

// Answer is what is known of a question. Until it is Ready, Value is the slot's earlier answer, if any.
type Answer[T any] struct {
	Value T
	Job   *Job // while the work goes on
	Err   error
}

// Ready reports whether Value answers the question.
func (a Answer[T]) Ready() bool { return a.Job == nil && a.Err == nil }

// Ask returns the answer to a question, and starts the work for it if need be.
func Ask[T any](r *Runner, q Question, label string, work func(context.Context) (T, error)) Answer[T] {
	s := r.slots[q.Slot]
	if s == nil || s.Question != q {
		kind, _, _ := strings.Cut(q.Slot, "/")
		took, tried := r.took[kind]
		next := &slot{Question: q, slow: !tried || took > Quick}
		if s != nil {
			s.abandon()
			next.value = s.value
		}
		s, r.slots[q.Slot] = next, next
		started := time.Now()
		if next.slow && r.Yield.After(started) {
			started = r.Yield
		}
		next.job = Do(r, label, func(ctx context.Context) (T, error) {
			time.Sleep(time.Until(started))
			return work(ctx)
		}, func(value T, err error) {
			if next.job == nil {
				return
			}
			if next.job, next.err, r.took[kind] = nil, err, time.Since(started); err == nil {
				next.value = value
			}
		})
	}
	s.wanted = true
	value, _ := s.value.(T)
	return Answer[T]{value, s.job, s.err}
}

// abandon stops the slot's work, whose answer is then ignored.
func (s *slot) abandon() {
	if s.job != nil {
		s.job.cancel()
		s.job, s.err = nil, context.Canceled
	}
}

// Settle ends a frame. What it didn't ask for is cancelled, or forgotten if it had failed.
// It reports whether the frame waits for an answer, and whether one is likely to be slow.
func (r *Runner) Settle() (waiting, slow bool) {
	for name, s := range r.slots {
		if !s.wanted && (s.job != nil || s.err != nil) {
			s.abandon()
			delete(r.slots, name)
		}
		waiting, slow, s.wanted = waiting || s.job != nil, slow || s.job != nil && s.slow, false
	}
	return waiting, slow
}

// Forget drops the answers about data that has gone.
func (r *Runner) Forget(gone func(of any) bool) {
	maps.DeleteFunc(r.slots, func(_ string, s *slot) bool {
		if gone(s.Of) {
			s.abandon()
		}
		return gone(s.Of)
	})
}

// Cancel stops all work. Questions stay unanswered until Retry.
func (r *Runner) Cancel() {
	for _, s := range r.slots {
		s.abandon()
	}
	for _, job := range r.running {
		job.cancel()
	}
}

// Retry forgets failures, so that their questions are worked on again.
func (r *Runner) Retry() {
	maps.DeleteFunc(r.slots, func(_ string, s *slot) bool { return s.err != nil })
}

// Running lists the work that has not ended, oldest first.
func (r *Runner) Running() []*Job { return r.running }

// Wait returns when all work has ended.
func (r *Runner) Wait() { r.workers.Wait() }
