package data

import (
	"cmp"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"idio/data/memo"
	"idio/data/norms"
)

// scheduler runs a session's parts on a fixed number of workers. Parts go in order of norm,
// and a norm is sealed as soon as its last part is read, so that its rows' memory serves the next.
type scheduler struct {
	*session
	idle    chan *worker
	running sync.WaitGroup

	total int64
	done  atomic.Int64

	// Guarded by the session's lock.
	pending map[string]int // parts left, by norm; "" for those that may hold any
	failure *failure
}

// failure is an error with its place, so that the first in the input is the one reported.
type failure struct {
	file, seq int
	err       error
}

func (p *part) norm() string { return norms.Analysed(p.question) }

func (s *session) schedule() error {
	q := &scheduler{session: s, idle: make(chan *worker, runtime.GOMAXPROCS(0)), pending: map[string]int{"": 1}}
	for range cap(q.idle) {
		q.idle <- &worker{session: s, memos: map[dialect]*[roles]*memo.Memo{}}
	}
	var parts []*part
	for _, f := range s.files {
		for _, p := range f.parts {
			if (p.question == "" || s.wants(p.norm())) && !f.upToDate(p.question) {
				parts, q.total = append(parts, p), q.total+p.size
				q.pending[p.norm()]++
			}
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(a.norm(), b.norm()) })
	q.finish("")
	scanners := make(chan struct{}, cap(q.idle))
	for _, p := range parts {
		scanners <- struct{}{}
		q.running.Go(func() { q.scan(p, func() { <-scanners }) })
	}
	q.running.Wait()
	if q.failure != nil && s.ctx.Err() == nil {
		return q.failure.err
	}
	return s.ctx.Err()
}

func (q *scheduler) failed() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.failure != nil || q.ctx.Err() != nil
}

func (q *scheduler) fail(file, seq int, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if f := q.failure; f == nil || file < f.file || file == f.file && seq < f.seq {
		q.failure = &failure{file, seq, err}
	}
}

// scan runs a part's tasks, and calls release once it has started the last.
func (q *scheduler) scan(p *part, release func()) {
	var tasks sync.WaitGroup
	if !q.failed() {
		err := p.scan(func(t task) bool {
			w := <-q.idle
			if q.failed() {
				q.idle <- w
				return false
			}
			tasks.Go(func() {
				w.begin(p, t.seq)
				if err := t.do(w); errors.Is(err, errEnough) {
					q.fail(-1, 0, nil)
				} else if err != nil {
					q.fail(p.file.order, t.seq, p.file.fail(err))
				}
				w.end()
				q.idle <- w
				if done := q.done.Add(t.bytes); q.Progress != nil {
					q.Progress(float64(done) / float64(max(q.total, done)))
				}
			})
			return true
		})
		if err != nil {
			q.fail(p.file.order, 1<<62, p.file.fail(err))
		}
	}
	release()
	tasks.Wait()
	q.mu.Lock()
	p.file.done[p.question] = true
	q.mu.Unlock()
	q.finish(p.norm())
}

// finish counts a part as read, and seals the norms that this completes.
func (q *scheduler) finish(norm string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.pending[norm]--; q.pending[norm] > 0 || q.pending[""] > 0 || q.probe != nil {
		return
	}
	ready := map[string][]segment{}
	var all votes
	for _, f := range q.files {
		all.add(f.votes)
		for id, segments := range f.segments {
			if (norm == "" || id == norm) && q.pending[id] == 0 && q.wants(id) {
				for _, s := range segments {
					s.order, s.votes = f.order, f.votes
					ready[id] = append(ready[id], s)
				}
				if !q.keeps {
					delete(f.segments, id)
				}
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(ready)) {
		segments := ready[id]
		q.running.Go(func() {
			w := <-q.idle
			defer func() { q.idle <- w }()
			if q.failed() {
				return
			}
			n, err := w.seal(id, segments, all)
			if err == nil {
				err = q.Each(n, q.summary.Version)
			}
			if err != nil {
				q.fail(len(q.files), 0, err)
			}
		})
	}
}
