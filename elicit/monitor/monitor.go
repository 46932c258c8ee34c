package monitor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"idio/data"
	"idio/data/plan"
)

// ErrNothingToWatch says that a path is neither a study nor a folder of the authors' raw files.
var ErrNothingToWatch = errors.New("there is no study.toml in it, and none of the authors' raw files")

// Monitor watches one folder. It is safe for concurrent use.
type Monitor struct {
	Dir string // the analyses can read it at any time
	// Words, if set before the first Poll, is the word list behind the authors' files,
	// which don't tell how much is still to come.
	Words string
	// Models, if set before the first Poll, are the only ones watched.
	Models []string

	mu     sync.Mutex
	source interface {
		poll(context.Context, *Monitor) (*Snapshot, error)
	}
	demo *demo

	ctx        context.Context // of the background work
	cancel     context.CancelFunc
	background sync.WaitGroup
}

// Open is quick: it reads nothing but the folder's listing.
func Open(dir string) (*Monitor, error) {
	m := &Monitor{Dir: dir, source: &studySource{}}
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
	}
	if _, err := os.Stat(filepath.Join(dir, plan.File)); errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil {
		if len(data.RawFiles(dir)) == 0 {
			return nil, fmt.Errorf("can't watch %s: %w", dir, ErrNothingToWatch)
		}
		m.source = &rawSource{}
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m, nil
}

// Poll reads what has changed. The first waits a moment for Slurm and for the servers' metrics;
// later ones take what has come in meanwhile. The first of the authors' files reads them whole.
func (m *Monitor) Poll(ctx context.Context) (*Snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.source.poll(ctx, m)
}

// Close stops watching. Collection goes on, except the demo's, whose folder is removed.
func (m *Monitor) Close() error {
	m.cancel()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.background.Wait()
	if m.demo != nil {
		return m.demo.close()
	}
	return nil
}

// slow is a reading that may take long, and so is taken in the background.
type slow[T any] struct {
	value   T
	started time.Time
	fresh   chan T // not nil while one is being taken
	ever    bool
}

// refresh starts a new reading if the last is older than the interval.
func (s *slow[T]) refresh(m *Monitor, interval time.Duration, read func(context.Context) T) {
	if s.fresh == nil && time.Since(s.started) >= interval && m.ctx.Err() == nil {
		fresh := make(chan T, 1)
		s.fresh, s.started = fresh, time.Now()
		m.background.Go(func() { fresh <- read(m.ctx) })
	}
}

// get returns the latest reading. If there has been none, it waits for one until the deadline.
func (s *slow[T]) get(deadline time.Time) T {
	if len(s.fresh) > 0 {
		s.value, s.fresh, s.ever = <-s.fresh, nil, true
	} else if !s.ever && s.fresh != nil {
		select {
		case s.value = <-s.fresh:
			s.fresh, s.ever = nil, true
		case <-time.After(time.Until(deadline)):
		}
	}
	return s.value
}
