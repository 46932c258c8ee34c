package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"idio/data/norms"
)

// Query picks rows of the source files. An empty field matches all.
type Query struct {
	Norm, Model, Word string
	Excluded          bool // only rows whose answer is no valid rating
	Limit             int  // stop at about this many rows; 0 for none
}

// SourceRow is a row as it stands in its file, before its cell is settled.
type SourceRow struct {
	File      string  `col:"file"`
	Row       int     `col:"row"`
	Model     string  `col:"model"`
	Question  string  `col:"norm"` // the norm, or one of valence's poles
	Word      string  `col:"word"`
	Condition string  `col:"condition"`
	Rep       float64 `col:"rep,whole"` // NaN where the file has none
	Rating    float64 `col:"rating"`    // NaN unless the outcome is Valid
	Outcome   string  `col:"outcome"`
	Reply     string  `col:"reply"`
	Retry     bool

	order int
}

// probe collects the rows that a query picks.
type probe struct {
	Query
	model, word uint32
	mu          sync.Mutex
	rows        []SourceRow
}

var errEnough = errors.New("the query has its rows")

// Rows reads the sources again for the rows behind some ratings, with their replies.
func (l *Loader) Rows(ctx context.Context, q Query, progress func(float64)) ([]SourceRow, error) {
	request := Request{Progress: progress}
	if q.Norm != "" {
		request.Norms = []string{q.Norm}
	}
	// A loader of its own lets this run beside a Load.
	s, err := (&Loader{Paths: l.Paths, Generated: l.Generated, Options: l.Options}).newSession(ctx, request)
	if err != nil {
		return nil, err
	}
	s.probe = &probe{Query: q}
	s.probe.model, _ = s.models.id(q.Model, MaxModels)
	s.probe.word, _ = s.words.id(q.Word, MaxWords)
	err = s.read()
	slices.SortFunc(s.probe.rows, func(a, b SourceRow) int { return cmp.Or(a.order-b.order, a.Row-b.Row) })
	return s.probe.rows, err
}

// passes is a quick test of whether a row is of another word or model than the one sought.
func (p *probe) passes(model, word uint32) bool {
	return p.Word != "" && word != p.word || p.Model != "" && model != p.model
}

func (p *probe) offer(w *worker, l *lane, r row, value float64, i int) error {
	if p.Excluded && r&excluded == 0 {
		return nil
	}
	file := w.part.file
	found := SourceRow{File: file.path, order: file.order, Row: w.place(i), Model: w.models.name(uint32(r.model())), Question: l.scale.ID,
		Word: w.words.name(uint32(r.word())), Condition: l.condition.String(), Rep: nan, Rating: value, Outcome: Valid.String(), Retry: r&retried != 0}
	if r.rep() >= 0 {
		found.Rep = float64(r.rep())
	}
	if r&excluded != 0 {
		found.Outcome = Outcome(r).String()
	}
	if w.reads(roleText) {
		found.Reply = w.texts[w.codes[roleText][i]&^codeKept]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rows = append(p.rows, found); p.Limit > 0 && len(p.rows) >= p.Limit {
		return errEnough
	}
	return nil
}

// locate finds the two rows of a conflict, which packed rows don't remember.
func (s *session) locate(c *conflict, norm string, condition Condition) error {
	const remedy = "to pool two runs, ignore the rep column with --map rep="
	rows, _ := s.Rows(s.ctx, Query{Norm: norm, Model: c.model, Word: c.word}, nil) // without them, the message lacks only the place
	at := func(value float64) int {
		return slices.IndexFunc(rows, func(r SourceRow) bool {
			return r.Rep == float64(c.rep) && r.Rating == value && r.Condition == condition.String() && norms.Analysed(r.Question) == norm
		})
	}
	first, second := at(c.first), at(c.second)
	if first < 0 || second < 0 {
		return fmt.Errorf("%s: %w; %s", norm, c, remedy)
	}
	return fmt.Errorf("%s: row %d: on %s, %w (the first is row %d of %s); %s",
		rows[second].File, rows[second].Row, norm, c, rows[first].Row, rows[first].File, remedy)
}
