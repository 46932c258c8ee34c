package telemetry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/segmentio/encoding/json"

	"idio/data/journal"
	"idio/elicit/design"
)

const liveDir = "live"

// Interval is the time between heartbeats.
const Interval = time.Second

// Silence is how long after its last heartbeat a worker counts as dead.
const Silence = 30 * time.Second

// Slot is the place of one shard of one model, which one worker holds at a time.
type Slot struct {
	Shard design.Shard
	dir   string
}

// SlotOf is the slot of a model's shard.
func SlotOf(study, model string, shard design.Shard) Slot {
	return Slot{shard, filepath.Join(study, liveDir, journal.FileName(model))}
}

// Slots lists the slots that a model's workers have ever held.
func Slots(study, model string) []Slot { return SlotOf(study, model, design.Whole).siblings() }

func (s Slot) siblings() (slots []Slot) {
	entries, _ := os.ReadDir(s.dir) // no folder, no workers
	for _, entry := range entries {
		if label, ok := strings.CutSuffix(entry.Name(), ".lock"); ok {
			if shard, err := design.ParseShard(label); err == nil {
				slots = append(slots, Slot{shard, s.dir})
			}
		}
	}
	return slots
}

func (s Slot) path(ending string) string { return filepath.Join(s.dir, s.Shard.Label()+ending) }

// Read returns the slot's heartbeat, and when it was written by the file system's clock.
// The file is opened before it is dated, which makes NFS check its cache.
func (s Slot) Read() (*Heartbeat, time.Time, error) {
	f, err := os.Open(s.path(".json"))
	if err != nil {
		return nil, time.Time{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, time.Time{}, err
	}
	text, h := make([]byte, min(info.Size(), 16<<20)), &Heartbeat{}
	if _, err = f.ReadAt(text, 0); err == nil {
		err = json.Unmarshal(text, h)
	}
	if err == nil && h.Shard != s.Shard {
		err = fmt.Errorf("%s is of another shard", f.Name())
	}
	return h, info.ModTime(), err
}

// Write replaces the slot's heartbeat. It is not synced: a crash only makes it stale.
func (s Slot) Write(h *Heartbeat) error {
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	draft := s.path(".new")
	if err := os.WriteFile(draft, text, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, s.path(".json"))
}

// AskToStop asks the worker with this ID to stop, on whatever host it runs.
func (s Slot) AskToStop(id string) error { return os.WriteFile(s.path(".stop"), []byte(id), 0o666) }

// AskedToStop reports, once, that the worker with this ID was asked to stop.
func (s Slot) AskedToStop(id string) bool {
	if asked, _ := os.ReadFile(s.path(".stop")); string(asked) != id {
		return false
	}
	_ = os.Remove(s.path(".stop")) // one left behind names no later worker
	return true
}

// held reports whether a worker holds the slot's lock. It needs no write access. The error
// says that the file system has no locks.
func (s Slot) held() (bool, error) {
	lock := flock.New(s.path(".lock"), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	return err == nil && !free, errors.Join(err, lock.Close())
}

// Alive reports whether the worker behind a heartbeat of this age still runs. On its own host
// its lock tells at once; from another, only silence does.
func (s Slot) Alive(h *Heartbeat, age time.Duration) bool {
	if h.State.Ended() {
		return false
	}
	if h.Host == hostname() {
		if held, err := s.held(); err == nil {
			return held
		}
	}
	return age < Silence
}

var hostname = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	return name
})

func newLock(path string) (*flock.Flock, error) {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666)), os.MkdirAll(filepath.Dir(path), 0o777)
}

// LockStudy keeps apart those who change a study's plan or jobs, where the file system has locks.
func LockStudy(ctx context.Context, study string) (unlock func(), err error) {
	lock, err := newLock(filepath.Join(study, liveDir, ".lock"))
	if err == nil {
		if _, err = lock.TryLockContext(ctx, 20*time.Millisecond); noLocks(err) {
			err = nil
		}
	}
	return func() { _ = lock.Close() }, err
}

func noLocks(err error) bool {
	return errors.Is(err, syscall.ENOLCK) || errors.Is(err, errors.ErrUnsupported)
}

// Claim takes the slot, and returns how to give it back. It waits for as long as another worker
// has any of the shard's words, and tells of that once.
func (s Slot) Claim(ctx context.Context, waiting func(rival Slot)) (release func(), err error) {
	lock, err := newLock(s.path(".lock"))
	if err != nil {
		return nil, err
	}
	release = func() { _ = lock.Close() }
	for round := 0; ; round++ {
		rival := s
		// Where the file system has no locks, heartbeats alone keep workers apart.
		if locked, err := lock.TryLock(); locked || noLocks(err) {
			var taken bool
			if rival, taken = s.rival(locked); !taken {
				return release, nil
			}
		} else if err != nil {
			return nil, err
		}
		if release(); round == 2 {
			waiting(rival)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(50*time.Millisecond + rand.N(200*time.Millisecond)):
		}
	}
}

// rival finds a worker on overlapping words. A lock may be seen only on its own host, so a
// fresh heartbeat from another counts too.
func (s Slot) rival(locksWork bool) (Slot, bool) {
	for _, other := range s.siblings() {
		if !other.Shard.Overlaps(s.Shard) {
			continue
		}
		if other != s {
			if held, _ := other.held(); held {
				return other, true
			}
		}
		h, written, err := other.Read()
		if err == nil && !h.State.Ended() && (h.Host != hostname() || !locksWork) && time.Since(written).Abs() < Silence {
			return other, true
		}
	}
	return s, false
}
