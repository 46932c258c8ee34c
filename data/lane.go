package data

import (
	"sync"

	"idio/data/norms"
)

const (
	firstChunk = 1 << 8
	fullChunk  = 1 << 16 // rows; chunks of this size are used again
)

// segment is a run of rows of one norm and condition, in the order of their file.
type segment struct {
	seq       int // of the task within the file
	condition Condition
	rows      []row
	floats    []float64 // of its exact rows, in order
	chunk     *[fullChunk]row

	// Of its file, filled in for sealing.
	order int
	votes votes
}

// lane is where one worker logs the rows of one question and condition.
type lane struct {
	rows     []row // the chunk being filled
	touched  bool  // by the task in hand
	unwanted bool
	checked  [256]uint16 // the low bits of the row for each whole rating

	scale     norms.Norm
	pole      row
	condition Condition
	from      int // where the open segment starts
	floats    []float64
}

var chunks = sync.Pool{New: func() any { return new([fullChunk]row) }}

func (w *worker) lane(question uint32, condition Condition) *lane {
	key := 2*int(question) + int(condition)
	for key >= len(w.lanes) {
		w.lanes = append(w.lanes, nil)
	}
	if w.lanes[key] == nil {
		id := w.questions.name(question)
		l := &lane{scale: w.catalogue.Get(id), condition: condition, unwanted: !w.collects(norms.Analysed(id)),
			pole: map[string]row{norms.Positive: positivePole, norms.Negative: negativePole}[id]}
		for b := range l.checked {
			l.checked[b] = uint16(l.pole) | uint16(b)
			if !l.scale.Accepts(float64(int8(b))) {
				l.checked[b] = uint16(l.pole | excluded | row(OutOfScale))
			}
		}
		w.lanes[key] = l
	}
	return w.lanes[key]
}

func (l *lane) add(w *worker, r row, value float64) {
	if !l.touched {
		l.touched, w.touched = true, append(w.touched, l)
	}
	if len(l.rows) == cap(l.rows) {
		l.cut(w)
		if size := max(4*cap(l.rows), firstChunk); size < fullChunk {
			l.rows = make([]row, 0, size)
		} else {
			l.rows = chunks.Get().(*[fullChunk]row)[:0]
		}
		l.from = 0
	}
	l.rows = append(l.rows, r)
	if r&exact != 0 {
		l.floats = append(l.floats, value)
	}
}

// cut closes the open segment. The one that fills a chunk owns it.
func (l *lane) cut(w *worker) {
	if l.from == len(l.rows) {
		return
	}
	file, norm := w.part.file, norms.Analysed(l.scale.ID)
	s := segment{seq: w.seq, condition: l.condition, rows: l.rows[l.from:], floats: l.floats}
	if len(l.rows) == fullChunk {
		s.chunk = (*[fullChunk]row)(l.rows)
	}
	l.from, l.floats = len(l.rows), nil
	w.mu.Lock()
	defer w.mu.Unlock()
	if file.segments == nil {
		file.segments = map[string][]segment{}
	}
	file.segments[norm] = append(file.segments[norm], s)
}
