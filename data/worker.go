package data

import (
	"errors"
	"fmt"
	"math"

	"idio/data/memo"
	"idio/data/norms"
)

// batchRows is how many rows are coded at a time, column by column; their codes stay in cache.
const batchRows = 1024

var nan = math.NaN()

// worker turns values into rows. It serves one task at a time.
type worker struct {
	*session
	memos  map[dialect]*[roles]*memo.Memo
	lanes  []*lane // by twice the question's id, plus the condition
	faults []error
	sorted []row // scratch for sealing

	// The task in hand.
	part      *part
	seq       int
	touched   []*lane
	floats    []float64
	texts     []string
	votes     votes
	notedText bool
	codes     [roles][batchRows]uint32
	spans     [roles][batchRows]memo.Span
	place     func(i int) int // the row number of the batch's row i
}

// memo returns the coder of a role in the task's table.
func (w *worker) memo(r role) *memo.Memo {
	d := w.part.file.layout.dialect
	if w.memos[d] == nil {
		w.memos[d] = new([roles]*memo.Memo)
	}
	m := &w.memos[d][r]
	if *m == nil {
		limit := 1 << 12
		if r == roleWord {
			limit = MaxWords
		}
		*m = memo.New(coder{w, d, r}, limit)
	}
	return *m
}

// reads reports whether a role's column is to be decoded.
func (w *worker) reads(r role) bool {
	return w.part.file.layout.has(r) && (r != roleText || w.probe != nil) && (r != roleNorm || w.part.question == "")
}

// begin starts a task, and fills in the codes of the roles that have no column.
func (w *worker) begin(p *part, seq int) {
	w.part, w.seq, w.floats, w.texts = p, seq, w.floats[:0], w.texts[:0]
	w.notedText = false
	l := p.file.layout
	for r := range roles {
		if w.reads(r) {
			continue
		}
		code, constant := uint32(0), l.constant[r]
		if r == roleNorm && p.question != "" {
			constant = p.question
		}
		if constant != "" || r == roleRating || r == roleReply {
			code = coder{w, dialect{origin: l.origin}, r}.CodeText([]byte(constant))
		}
		for i := range w.codes[r] {
			w.codes[r][i] = code
		}
	}
}

// end hands the task's rows over to its file.
func (w *worker) end() {
	for _, l := range w.touched {
		l.cut(w)
		l.touched = false
	}
	w.mu.Lock()
	w.part.file.votes.add(w.votes)
	w.mu.Unlock()
	w.touched, w.votes = w.touched[:0], votes{}
}

// add logs the first n rows of the batch.
func (w *worker) add(n int) error {
	quick := !w.part.file.layout.has(roleReply) && !w.part.file.layout.fromProtocol() && w.probe == nil
	c := &w.codes
	for i := range min(n, batchRows) {
		model, question, word, rating := c[roleModel][i], c[roleNorm][i], c[roleWord][i], c[roleRating][i]
		rep, condition := c[roleRep][i], c[roleCondition][i]
		key := int(2*question + condition)
		if quick && (model|question|word|rating|rep|condition|c[roleValid][i])&(unusual|codeKept) == 0 && key < len(w.lanes) {
			if l := w.lanes[key]; l != nil && l.touched && len(l.rows) < cap(l.rows) {
				l.rows = append(l.rows, row(model)<<modelShift|row(word)<<wordShift|row(rep)<<repShift|row(l.checked[uint8(rating)]))
				continue
			} else if l != nil && l.unwanted {
				continue
			}
		}
		if w.probe != nil && w.probe.passes(model, word) {
			continue
		}
		if err := w.addOne(i); err != nil {
			return &rowError{w.place(i), err}
		}
	}
	return nil
}

// rowError is a fault in one row of a file.
type rowError struct {
	row int
	err error
}

func (e *rowError) Error() string { return fmt.Sprintf("row %d: %v", e.row, e.err) }
func (e *rowError) Unwrap() error { return e.err }

// addOne logs one row of any kind.
func (w *worker) addOne(i int) error {
	var c [roles]uint32
	var marks uint32
	for r := range c {
		c[r] = w.codes[r][i]
		marks |= c[r]
	}
	if marks&unusual != 0 {
		if wanted, err := w.screen(&c); !wanted {
			return err
		}
	}
	l := w.lane(c[roleNorm], Condition(c[roleCondition]))
	if l.unwanted {
		return nil
	}
	r, value := w.resolve(l, &c)
	if c[roleRating] == codeText && c[roleReply] == codeBlank && w.part.file.layout.origin == plainTable {
		w.noteText(i)
	}
	r |= row(c[roleModel])<<modelShift | row(c[roleWord])<<wordShift | row(c[roleRep])<<repShift
	if w.probe != nil {
		return w.probe.offer(w, l, r, value, i)
	}
	l.add(w, r, value)
	return nil
}

// screen reports whether a row with an unusual code is a row of data, or what is wrong with it.
func (w *worker) screen(c *[roles]uint32) (wanted bool, err error) {
	empty := c[roleWord] == codeBlank && c[roleRating] == codeBlank && c[roleReply] == codeBlank
	if empty || c[roleRating] == codeHeader || c[roleModel] == codeSkip {
		return false, nil
	}
	for r, code := range c {
		if code >= codeFault {
			return false, w.faults[code-codeFault]
		}
		if role(r) <= roleWord && code == codeBlank {
			return false, errors.New("the " + Roles[r] + " is empty; fill it in, or delete the row")
		}
	}
	return true, nil
}

// check reads a rating's code against the lane's scale.
func (w *worker) check(l *lane, code uint32) (row, float64) {
	switch code &^= codeRetry; {
	case code&unusual != 0:
		return l.pole | excluded | row(Unparsed), nan
	case code&codeKept != 0:
		if v := w.floats[code&^codeKept]; l.scale.Accepts(v) {
			return l.pole | exact, v
		}
		return l.pole | excluded | row(OutOfScale), nan
	case row(code)&excluded != 0:
		return l.pole | row(code), nan
	}
	if r := row(l.checked[uint8(code)]); r&excluded != 0 {
		return r, nan
	}
	return l.pole | row(code), float64(int8(code))
}

// resolve decides a row's rating and flags: from its reply where it has one, else as stored.
func (w *worker) resolve(l *lane, c *[roles]uint32) (row, float64) {
	file := w.part.file
	kept, keptValue := w.check(l, c[roleRating])
	mirror := l.scale.Min + l.scale.Max - keptValue
	mayReflect := l.scale.Reflected && file.layout.origin == cleanReplies
	if mayReflect && kept&excluded == 0 && mirror != keptValue {
		_, cleaned := w.check(l, c[roleCleaned])
		w.votes.add(votes{btoi(cleaned == keptValue), btoi(cleaned == mirror), btoi(cleaned != keptValue && cleaned != mirror)})
	}
	var flags row
	if file.layout.fromProtocol() {
		flags |= protocol
	}
	if c[roleAttempt] == 1 || c[roleReply]&codeRetry != 0 || file.recovery {
		flags |= retried
	}
	// In a clean file valence is already a difference, of which the reply is one half.
	if c[roleReply] != codeBlank && (l.scale.ID != norms.Valence || file.layout.origin != cleanReplies) {
		read, value := w.check(l, c[roleReply])
		agree := value == keptValue || mayReflect && value == mirror || read&kept&excluded != 0
		if !agree && file.layout.has(roleRating) {
			flags |= differs
		}
		if !w.AsPublished || !file.layout.has(roleRating) || read&kept&excluded != 0 {
			return read | flags, value
		}
	}
	if kept&excluded == 0 && c[roleValid] == codeInvalid {
		return l.pole | excluded | row(Surplus) | flags, nan
	}
	return kept | flags | stored*row(btoi(mayReflect)), keptValue
}
