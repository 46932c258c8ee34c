package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"idio/data/journal"
	"idio/data/norms"
	"idio/data/plan"
	"idio/data/reply"
	"idio/data/sheet"
)

// addStudy takes the norms of a folder's study.toml, if it has one, and lists its journal.
// It reports whether that is all: tables beside a journal are the study's words and results.
func (l *listing) addStudy(folder string) (whole bool, err error) {
	p, err := plan.Load(folder)
	if err == nil {
		l.catalogue = append(l.catalogue, p.Catalogue()...)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if _, err := os.Stat(filepath.Join(folder, journal.Dir)); err != nil || p == nil {
		l.mayBeEmpty = l.mayBeEmpty || p != nil && len(p.Models) > 0
		return false, nil
	}
	l.mayBeEmpty = true
	all, err := journal.List(folder)
	for _, series := range all {
		if err := errors.Join(l.checkPooling(series), l.addSeries(folder, series)); err != nil {
			return true, fmt.Errorf("%s: %w", folder, err)
		}
	}
	return true, err
}

// checkPooling holds a series against the first of its question, model and condition, since
// folders may have been copied together from studies that asked differently.
func (l *listing) checkPooling(series journal.Series) error {
	if l.firstSeries == nil {
		l.firstSeries = map[[3]string]journal.Series{}
	}
	for _, key := range [][3]string{{0: series.Question}, {1: series.Model}, {2: series.Condition}} {
		if first, ok := l.firstSeries[key]; !ok {
			l.firstSeries[key] = series
		} else if err := first.Poolable(series); err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) addSeries(study string, series journal.Series) error {
	if !l.catalogue.Get(series.Question).Declared() { // the plan has dropped it since
		l.catalogue = slices.Insert(l.catalogue, 0, norms.Norm{ID: series.Question, Min: series.Min, Max: series.Max, Values: series.Values})
	}
	shared := &layout{dialect: dialect{origin: elicited}}
	shared.constant[roleModel], shared.constant[roleCondition] = series.Model, series.Condition
	for _, r := range []role{roleModel, roleNorm, roleCondition, roleValid, roleCleaned} {
		shared.column[r] = -1
	}
	parts, err := series.Parts(study)
	for _, p := range parts {
		info, err := os.Stat(p.Path())
		if errors.Is(err, fs.ErrNotExist) {
			p.Finished = true
			info, err = os.Stat(p.Path())
		}
		if err != nil {
			return err
		}
		l.files = append(l.files, &input{path: p.Path(), stamp: stampOf(info), named: true, open: func(s *session, f *input) ([]*part, error) {
			if f.layout = shared; p.Finished || f.stamp.Size < f.resume.Offset {
				f.restart()
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			s.summary.Simulated = s.summary.Simulated || series.Simulated
			size := f.stamp.Size - f.resume.Offset
			return []*part{{file: f, question: series.Question, size: size, scan: func(run runner) error {
				run(task{seq: f.settled, bytes: size, do: func(w *worker) error { return w.addAttempts(p) }})
				return nil
			}}}, nil
		}})
	}
	return err
}

// addAttempts adds what is new in a part of a journal, one row for each attempt.
func (w *worker) addAttempts(p journal.Part) (failure error) {
	f, words := w.part.file, w.memo(roleWord)
	ratings, texts := coder{w, f.layout.dialect, roleRating}, coder{w, f.layout.dialect, roleText}
	at := journal.Cursor{Offset: f.resume.Offset, Attempts: f.resume.Line}
	done, n := at.Attempts, 0
	w.place = func(i int) int { return done + i + 1 }
	var word []byte
	var wordCode uint32
	err := p.Read(&at, journal.Replies, func(a *journal.Attempt) {
		if a.Word != string(word) || word == nil {
			word = append(word[:0], a.Word...)
			wordCode = words.Text(word)
		}
		c := &w.codes
		c[roleWord][n], c[roleRep][n], c[roleAttempt][n] = wordCode, uint32(min(max(a.Rep, 0), MaxRep))+1, uint32(btoi(a.Attempt > 0))
		c[roleReply][n] = ratings.answer(a.Answer())
		if c[roleRating][n] = ratings.answer(reply.Answer{Kind: reply.Unparsed}); a.Rating != nil {
			c[roleRating][n] = ratings.rating(*a.Rating)
		}
		if w.reads(roleText) {
			c[roleText][n] = texts.reply([]byte(a.Reply))
		}
		if n++; n == batchRows {
			if failure == nil {
				failure = w.add(n)
			}
			done, n = done+n, 0
		}
	})
	if at.Damaged > 0 {
		w.notice(fmt.Sprintf("%s has %d damaged lines, which are left out; elicit asks for them again", f.path, at.Damaged))
	}
	if w.keeps {
		f.resume, f.settled = sheet.Position{Offset: at.Offset, Line: at.Attempts}, f.settled+1
	}
	return errors.Join(err, failure, w.add(n))
}
