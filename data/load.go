package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"idio/data/norms"
	"idio/data/sheet"
)

// Options say how files are read.
type Options struct {
	// Map names the column for a role; ":VALUE" gives all rows one value, and "" ignores the role's column.
	Map map[string]string
	// AsPublished keeps the ratings stored beside replies, where otherwise the replies are parsed.
	AsPublished bool
	// Temperature chooses among the authors' raw runs; 0 is the paper's, or the only one there is.
	Temperature float64
	NoCache     bool
}

// Loader reads the ratings behind some paths. One Load runs at a time.
type Loader struct {
	Paths []string
	// Generated, if set, yields simulated ratings that are in no file.
	Generated iter.Seq[Row]
	Options
	// Follow keeps the rows of files that are being written, so that the next Load reads only what is new.
	Follow bool

	loading                                sync.Mutex
	words, models, questions, temperatures dictionary
	kept                                   map[string]*input
}

// Request says what one Load is for.
type Request struct {
	// Norms are ids, or the starts of the paper's ids ("arousal"). None means all.
	Norms []string
	// Each receives every norm as soon as it is complete, with the Summary's Version. It is called concurrently.
	Each func(n *Norm, version string) error
	// Progress, if set, is told the fraction read. It is called concurrently.
	Progress func(float64)
}

// Summary describes a Load.
type Summary struct {
	Files     []string // those that were read
	Notices   []string
	Simulated bool
	// Version differs whenever the inputs do.
	Version string
}

// Version is the Version that a Load would have now. It opens no file.
func (l *Loader) Version() (string, error) {
	found, err := l.list()
	if err != nil {
		return "", err
	}
	return found.version(), nil
}

// session is one Load.
type session struct {
	*Loader
	*listing
	Request
	ctx         context.Context
	probe       *probe
	keeps       bool            // rows outlive the session
	fromReplies map[string]bool // models whose rows in per-norm shards are passed over

	mu        sync.Mutex // guards what follows, and the files' progress
	summary   Summary
	firstText map[*input]int
}

// Load reads the norms asked for, from the cache where that holds them.
func (l *Loader) Load(ctx context.Context, request Request) (Summary, error) {
	l.loading.Lock()
	defer l.loading.Unlock()
	started := time.Now()
	s, err := l.newSession(ctx, request)
	if err != nil {
		return Summary{}, err
	}
	s.keeps = l.Follow && slices.ContainsFunc(s.files, func(f *input) bool { return !f.stamp.settledBy(started.Add(-followFor)) })
	s.tuneMemory()
	if summary, hit, err := s.fromCache(); hit {
		return summary, err
	}
	entry := s.newCacheEntry(started)
	defer entry.discard()
	var found atomic.Bool
	s.Each = func(n *Norm, version string) error {
		found.Store(true)
		entry.add(n)
		return request.Each(n, version)
	}
	if err := s.read(); err != nil {
		l.kept = nil
		return Summary{}, err
	}
	if !found.Load() && len(request.Norms) == 0 && !s.mayBeEmpty && !s.keeps {
		return Summary{}, fmt.Errorf("%s: there are no rows below the header", strings.Join(l.Paths, ", "))
	}
	slices.Sort(s.summary.Notices)
	entry.commit(s.summary)
	return s.summary, nil
}

// followFor is how lately a file must have changed for the study to count as being written.
const followFor = time.Hour

func (l *Loader) newSession(ctx context.Context, request Request) (*session, error) {
	found, err := l.list()
	if err != nil {
		return nil, err
	}
	return &session{Loader: l, listing: found, Request: request, ctx: ctx, fromReplies: map[string]bool{}, firstText: map[*input]int{},
		summary: Summary{Version: found.version(), Simulated: l.Generated != nil}}, nil
}

// Names reports whether a name, as Request.Norms takes it, stands for the norm with this id.
func Names(name, id string) bool {
	return name == id || strings.HasPrefix(id, name+"_") && (norms.Catalogue{}).Get(id).Declared()
}

func (r Request) wants(norm string) bool {
	return len(r.Norms) == 0 || slices.ContainsFunc(r.Norms, func(name string) bool { return Names(name, norm) })
}

// collects reports whether a norm's rows are logged. Rows that are kept serve later requests too.
func (s *session) collects(norm string) bool { return s.keeps || s.wants(norm) }

func (s *session) notice(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary.Notices = append(s.summary.Notices, text)
}

func (s *session) passOver(paths []string, reason string) {
	if len(paths) == 0 {
		return
	}
	names := make([]string, min(len(paths), 3))
	for i := range names {
		names[i] = filepath.Base(paths[i])
	}
	list := strings.Join(names, ", ")
	if len(paths) > len(names) {
		list += fmt.Sprintf(" and %d more", len(paths)-len(names))
	}
	s.notice(fmt.Sprintf("not read (%s): %s", reason, list))
}

// noteText remembers the first row of a plain table whose rating is text.
func (w *worker) noteText(i int) {
	if w.notedText {
		return
	}
	row := w.place(i)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notedText, w.firstText[w.part.file] = true, min(row, cmp.Or(w.firstText[w.part.file], row))
}

// read opens the files, then reads and seals the norms.
func (s *session) read() error {
	if err := s.openFiles(); err != nil {
		return err
	}
	if err := s.schedule(); err != nil {
		return err
	}
	if files := slices.SortedFunc(maps.Keys(s.firstText), func(a, b *input) int { return a.order - b.order }); len(files) > 0 {
		s.notice(fmt.Sprintf("%s: row %d: the rating is not a number; such rows count as unparsed, so correct them if they are typing errors",
			files[0].path, s.firstText[files[0]]))
	}
	if s.keeps {
		s.kept = map[string]*input{}
		for _, f := range s.files {
			s.kept[f.path] = f
		}
	}
	return nil
}

// openFiles finds each file's layout and parts, and drops the files that are not to be read.
func (s *session) openFiles() error {
	failures := make([]error, len(s.files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range s.files {
		if before := s.kept[f.path]; s.keeps && before != nil && before.stamp.Inode == f.stamp.Inode {
			f.progress = before.progress
		}
		group.Go(func() error {
			f.parts, failures[i] = f.open(s, f)
			return s.ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var files []*input
	var others []string
	var firstOther error
	for i, f := range s.files {
		switch err := failures[i]; {
		case err == nil:
			files = append(files, f)
		case f.named || !errors.Is(err, errNotRatings) && !errors.Is(err, sheet.ErrEmpty):
			return f.fail(err)
		default:
			others, firstOther = append(others, f.path), cmp.Or(firstOther, f.fail(err))
		}
	}
	if len(files) == 0 && !s.mayBeEmpty {
		return cmp.Or(firstOther, fmt.Errorf("%s: no ratings here; idio reads CSV, TSV, Parquet, Arrow and xlsx files", strings.Join(s.Paths, ", ")))
	}
	s.passOver(others, "no ratings in them")
	var err error
	s.files, err = s.choose(files)
	for i, f := range s.files {
		if l := f.layout; i == 0 && l.header != "" && l.constant[roleNorm] == l.header {
			s.notice(fmt.Sprintf("there is no norm column, so all rows are taken as one norm, %s; --map norm=COLUMN names one", l.header))
		}
		if f.order = i; s.Generated == nil {
			s.summary.Files = append(s.summary.Files, f.path)
		}
	}
	return err
}
