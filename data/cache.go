package data

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// The cache holds sealed norms, in the user's own cache folder: a folder per set of paths
// and options, with a file per norm and a manifest, which is written last. The manifest
// names the state of every input and of the program, and the checksum of every file, so
// nothing stale, torn or mixed up is served. Any failure only means reading the sources.

const (
	manifestName = "manifest"
	cacheLife    = 30 * 24 * time.Hour // since an entry was last used
)

type manifest struct {
	Program stamp
	Summary Summary
	Norms   map[string]uint32 // checksums, by id
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func digest(values ...any) string {
	text, _ := json.Marshal(values) // plain data always marshal
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

func (l *listing) version() string {
	state := []any{l.catalogue}
	for _, f := range l.files {
		state = append(state, f.path, f.stamp)
	}
	return digest(state...)
}

// programStamp keeps apart the caches of builds, whose rules may differ.
var programStamp = sync.OnceValue(func() stamp {
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			return stampOf(info)
		}
	}
	return stamp{}
})

// cacheFolder is where a selection of norms is kept, or "" if nowhere.
func (s *session) cacheFolder(selection []string) string {
	root, err := os.UserCacheDir()
	if err != nil || s.NoCache || s.Generated != nil || programStamp() == (stamp{}) {
		return ""
	}
	paths := make([]string, len(s.Paths))
	for i, path := range s.Paths {
		if paths[i], err = filepath.Abs(path); err != nil {
			return ""
		}
	}
	return filepath.Join(root, "idio", "ratings", digest(paths, s.Options, slices.Sorted(slices.Values(selection))))
}

// fromCache serves the request from an entry for all norms, or for just these.
func (s *session) fromCache() (summary Summary, hit bool, err error) {
	for _, folder := range slices.Compact([]string{s.cacheFolder(nil), s.cacheFolder(s.Norms)}) {
		var m manifest
		if folder == "" || !m.read(folder) || m.Program != programStamp() || m.Summary.Version != s.summary.Version {
			continue
		}
		var mu sync.Mutex
		var all []*Norm
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for id, sum := range m.Norms {
			if s.wants(id) {
				group.Go(func() error {
					n, err := readNorm(filepath.Join(folder, digest(id)), sum)
					mu.Lock()
					defer mu.Unlock()
					all = append(all, n)
					return err
				})
			}
		}
		if group.Wait() != nil {
			continue
		}
		_ = os.Chtimes(folder, time.Now(), time.Now())
		slices.SortFunc(all, func(a, b *Norm) int { return strings.Compare(a.ID, b.ID) })
		var each errgroup.Group
		each.SetLimit(runtime.GOMAXPROCS(0))
		for _, n := range all {
			each.Go(func() error { return s.Each(n, m.Summary.Version) })
		}
		return m.Summary, true, each.Wait()
	}
	return Summary{}, false, nil
}

func (m *manifest) read(folder string) bool {
	text, err := os.ReadFile(filepath.Join(folder, manifestName))
	return err == nil && len(text) > 4 && binary.LittleEndian.Uint32(text) == crc32.Checksum(text[4:], castagnoli) &&
		json.Unmarshal(text[4:], m) == nil
}

// cacheEntry is an entry being written, beside its place. A nil one does nothing.
type cacheEntry struct {
	loader        *Loader
	folder, draft string

	mu     sync.Mutex
	sums   map[string]uint32
	failed bool
}

func (s *session) newCacheEntry(started time.Time) *cacheEntry {
	folder := s.cacheFolder(s.Norms)
	if folder == "" || slices.ContainsFunc(s.files, func(f *input) bool { return !f.stamp.settledBy(started) }) ||
		os.MkdirAll(filepath.Dir(folder), 0o700) != nil {
		return nil
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), "draft")
	if err != nil {
		return nil
	}
	return &cacheEntry{loader: s.Loader, folder: folder, draft: draft, sums: map[string]uint32{}}
}

func (e *cacheEntry) add(n *Norm) {
	if e == nil {
		return
	}
	sum, err := writeNorm(filepath.Join(e.draft, digest(n.ID)), n)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sums[n.ID], e.failed = sum, e.failed || err != nil
}

// commit puts the entry in its place, unless an input changed while it was read.
func (e *cacheEntry) commit(summary Summary) {
	if e == nil || e.failed {
		return
	}
	if now, err := e.loader.Version(); err != nil || now != summary.Version {
		return
	}
	text, _ := json.Marshal(manifest{programStamp(), summary, e.sums}) // plain data always marshal
	text = append(binary.LittleEndian.AppendUint32(nil, crc32.Checksum(text, castagnoli)), text...)
	if os.WriteFile(filepath.Join(e.draft, manifestName), text, 0o600) == nil && os.RemoveAll(e.folder) == nil {
		_ = os.Rename(e.draft, e.folder)
	}
	entries, _ := os.ReadDir(filepath.Dir(e.folder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(e.folder), entry.Name()))
		}
	}
}

func (e *cacheEntry) discard() {
	if e != nil {
		_ = os.RemoveAll(e.draft)
	}
}
