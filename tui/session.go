package tui

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"idio/data"
	"idio/data/analysis"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

// session is the study as the user has it now. Only one job at a time changes it.
type session struct {
	study      *analysis.Study // nil until a view needs it
	partial    bool            // more norms are to come
	changing   *jobs.Job
	unreadable error
	opened     []string // files read besides the study, which no export may replace
}

// needStudy reports whether there are ratings to show, and otherwise shows why not.
func (w *workbench) needStudy(a screen.Area) bool {
	if w.study == nil && w.changing == nil && w.unreadable == nil {
		w.read()
	}
	switch {
	case w.unreadable != nil:
		await(w, a, jobs.Answer[bool]{Err: w.unreadable})
	case w.study != nil && len(w.study.Norms) > 0:
		return true
	case w.changing != nil:
		w.drawProgress(a, w.changing)
	default:
		a.Say(screen.Plain("There are no ratings yet."), w.muted("\n\nF reads what has arrived. In the Monitor (1), s starts collecting."))
	}
	return false
}

// change replaces the study by what some work makes of it, and then calls done.
func (w *workbench) change(label string, work analyse[*analysis.Study], done func()) {
	if w.changing != nil {
		w.report(errors.New("still " + w.changing.Label + "; x cancels that"))
		return
	}
	before := w.study
	w.changing = jobs.Do(w.jobs, label, func(ctx context.Context) (*analysis.Study, error) { return work(ctx, before) }, func(s *analysis.Study, err error) {
		w.changing, w.partial = nil, false
		switch {
		case err == nil:
			w.adopt(s)
			done()
		case before == nil: // some of the norms would pass for all of them
			w.adopt(nil)
			w.unreadable, w.lastError = err, err
		default:
			w.report(err)
		}
	})
}

func (w *workbench) adopt(s *analysis.Study) {
	w.study = s
	w.jobs.Forget(func(of any) bool {
		n, isNorm := of.(*analysis.Norm)
		return s == nil || !isNorm || !slices.Contains(s.Norms, n)
	})
}

// read opens the study, showing each norm as it comes.
func (w *workbench) read() {
	source, before := w.Source, w.snapshot
	w.change("reading", func(ctx context.Context, _ *analysis.Study) (*analysis.Study, error) {
		return source.Open(ctx, func(s *analysis.Study) {
			w.send(func() { w.study, w.partial = s, true })
		})
	}, func() { w.noteRead(before) })
}

// refit reads what has arrived for some norms, or for all.
func (w *workbench) refit(ids ...string) {
	if w.study == nil {
		w.unreadable = nil
		w.read()
		return
	}
	source, before := w.Source, w.snapshot
	w.change("reading", func(ctx context.Context, old *analysis.Study) (*analysis.Study, error) {
		s, err := source.Refresh(ctx, old, ids...)
		if err != nil || len(source.HumanFiles) == 0 || len(s.Norms) == len(old.Norms) {
			return s, err
		}
		return s.WithHuman(source.HumanFiles, source.HumanColumns)
	}, func() {
		if w.noteRead(before, ids...); len(ids) == 1 && w.study.Norm(ids[0]) == nil {
			w.tell("nothing has arrived yet for " + w.normName(ids[0]))
		}
	})
}

func (w *workbench) bindStudy() {
	w.on(keys.FitAll, "", func() { w.refit() })
	w.on(keys.Fit, "", func() {
		if w.norm == "" {
			w.refit()
		} else {
			w.refit(w.norm)
		}
	})
	if w.study == nil || w.partial || len(w.study.Norms) == 0 {
		return
	}
	w.on(keys.Models, "", func() {
		w.tick("Models to fit", w.study.AllModels, w.study.Models, func(models []string) {
			if len(models) == len(w.study.AllModels) {
				models = nil
			}
			w.change("selecting", func(ctx context.Context, s *analysis.Study) (*analysis.Study, error) {
				selection := s.Selection
				selection.Models = models
				return s.Select(ctx, selection)
			}, func() {})
		})
	})
	w.on(keys.Words, "", func() { w.askPath("Word list (none for all words): ", w.WordList, w.restrict) })
	w.on(keys.File, "", func() { w.askPath("Human norms: ", "", w.openHumans) })
}

// restrict fits on the words listed in a file, or without one on all.
func (w *workbench) restrict(path string) {
	w.change("selecting", func(ctx context.Context, s *analysis.Study) (_ *analysis.Study, err error) {
		selection := s.Selection
		if selection.Words = nil; path != "" {
			if selection.Words, err = data.ReadWords(path); err != nil {
				return nil, err
			}
		}
		if s, err = s.Select(ctx, selection); err == nil && path != "" && len(s.Words()) == 0 {
			err = fmt.Errorf("the study has none of the words in %s", path)
		}
		return s, err
	}, func() { w.WordList = path })
}

// openHumans adds a file to the human norms.
func (w *workbench) openHumans(path string) {
	source := *w.Source
	if path == "" || slices.Contains(source.HumanFiles, path) {
		return
	}
	source.HumanFiles = append(slices.Clone(source.HumanFiles), path)
	w.change("reading", func(_ context.Context, s *analysis.Study) (*analysis.Study, error) {
		return s.WithHuman(source.HumanFiles, source.HumanColumns)
	}, func() {
		w.Source = &source
		w.jobs.Forget(func(any) bool { return true })
		w.tell(fmt.Sprintf("human ratings for %d of %s", len(w.study.Human), plural(len(w.study.Norms), "norm")))
	})
}

// narrowing says how the study is narrowed, if it is.
func (w *workbench) narrowing() (text string) {
	if s := w.study; len(s.Models) < len(s.AllModels) {
		text = fmt.Sprintf("%d of %d models (M)  ", len(s.Models), len(s.AllModels))
	}
	return text + when(len(w.study.Selection.Words) > 0, "only the words in "+filepath.Base(w.WordList)+" (W)  ")
}

// hasStatus reports whether the results need a line on what they rest on.
func (w *workbench) hasStatus() bool {
	return w.study != nil && !w.monitoring() && (w.narrowing() != "" || len(w.freshness("")) > 0)
}

func (w *workbench) drawStatus(a screen.Area) {
	if !a.Empty() {
		a.Line(a.Line(1, 0, w.freshness(w.norm)...), 0, ink(w.theme().Warning, w.narrowing()))
	}
}
