package journal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
	"golang.org/x/sync/errgroup"
)

// partBytes is the size at which a part is finished: small enough that the open parts of a
// hundred writers are quick to read, large enough for about ten thousand files at paper scale.
const partBytes = 3 << 20

// Writer appends to parts of its own. It is not safe for concurrent use.
type Writer struct {
	study, label string
	open         map[*Series]*openPart
	chores       errgroup.Group // syncing and finishing, which must not hold up collection
	failed       chan error
}

type openPart struct {
	Part
	file    *os.File
	pending []byte
	size    int
	dirty   bool // written since the last sync
}

// NewWriter returns a writer whose parts have the label in their names.
func NewWriter(study, label string) *Writer {
	w := &Writer{study: study, label: label, open: map[*Series]*openPart{}, failed: make(chan error, 1)}
	w.chores.SetLimit(2)
	return w
}

// Label is the label of the part's writer.
func (p Part) Label() string {
	_, label, _ := strings.Cut(filepath.Base(p.Name), "_")
	return strings.TrimSuffix(label, label[max(0, strings.LastIndex(label, "_")):])
}

// Add buffers an attempt until the next Flush. settings is the JSON of the fields that
// every request of this writer in the series carries.
func (w *Writer) Add(s *Series, settings []byte, a *Attempt) (err error) {
	part := w.open[s]
	if part == nil {
		if part, err = w.create(s, settings); err != nil {
			return err
		}
		w.open[s] = part
	}
	return part.add(a)
}

func (p *openPart) add(record any) error {
	line, err := json.Append(p.pending, record, 0)
	if err == nil {
		p.pending = append(line, '\n')
	}
	return err
}

func (w *Writer) create(s *Series, settings []byte) (*openPart, error) {
	if err := s.declare(w.study); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%s_%s_%s", time.Now().UTC().Format("20060102T150405.000"), w.label, strings.ToLower(rand.Text()[:8]))
	part := &openPart{Part: Part{Name: filepath.Join(s.Dir(w.study), name)}}
	if err := part.add(header{Format, s.Model, s.Question, s.Condition, settings}); err != nil {
		return nil, err
	}
	var err error
	part.file, err = os.OpenFile(part.Path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return part, err
}

// Flush writes what was added, after which it survives the death of the process.
// After an error, the next Flush takes up where this one stopped.
func (w *Writer) Flush() error {
	for s, part := range w.open {
		if len(part.pending) == 0 {
			continue
		}
		n, err := part.file.Write(part.pending)
		part.pending = part.pending[:copy(part.pending, part.pending[n:])]
		part.size, part.dirty = part.size+n, true
		if err != nil {
			return err
		}
		if part.size >= partBytes {
			delete(w.open, s)
			w.chore(func() error { return part.close(true) })
		}
	}
	select {
	case err := <-w.failed:
		return err
	default:
		return nil
	}
}

// Sync starts to send what was flushed to the disk, after which other hosts see it and it
// survives the death of this one. A later Flush reports its failure.
func (w *Writer) Sync() {
	var files []*os.File
	for _, part := range w.open {
		if part.dirty {
			files, part.dirty = append(files, part.file), false
		}
	}
	w.chore(func() error {
		for _, f := range files {
			if err := f.Sync(); err != nil && !errors.Is(err, os.ErrClosed) {
				return err
			}
		}
		return nil
	})
}

func (w *Writer) chore(do func() error) {
	w.chores.Go(func() error {
		if err := do(); err != nil {
			select {
			case w.failed <- err:
			default:
			}
		}
		return nil
	})
}

func (p *openPart) close(finish bool) error {
	if err := errors.Join(p.file.Sync(), p.file.Close()); err != nil || !finish {
		return err
	}
	return p.Finish()
}

// Close flushes and syncs. With finish it also turns the parts into Parquet, which takes a moment.
func (w *Writer) Close(finish bool) error {
	err := w.Flush()
	for _, part := range w.open {
		w.chore(func() error { return part.close(finish && err == nil) })
	}
	clear(w.open)
	_ = w.chores.Wait() // chores report through w.failed
	if err != nil {
		return err
	}
	return w.Flush()
}
