// Package analysis holds each analysis of a study as one entry point and one result, which
// the command line, the report and the workbench all render.
//
// A Study is never changed, so it is safe to share. What is derived from it is computed on
// first use and remembered. Entry points stop when their context ends, and report to the
// function that WithProgress put in it. Numbers that can't be estimated are NaN.
package analysis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"idio/core"
	"idio/core/identify"
	"idio/data"
	"idio/data/human"
	"idio/data/simulate"
)

// Selection narrows a study. Everything is fitted anew on what is left.
type Selection struct {
	Models []string // none means all
	Words  []string // none means all
	// Complete drops, norm by norm, the words that any model lacks, as the authors' code does.
	Complete bool
}

// Study is a set of norms, ready to be analysed.
type Study struct {
	Norms  []*Norm  // sorted by id
	Models []string // those selected, sorted
	// AllModels includes those that the selection leaves out.
	AllModels []string
	Selection Selection
	Human     human.Set
	data.Summary

	vocabulary func() *vocabulary
}

// Norm is one norm of a study, after its selection.
type Norm struct {
	*data.Norm
	// Fitted are the ratings of the norm's main condition.
	Fitted *data.Ratings
	// Version is that of the inputs when this norm was read.
	Version string

	whole   *data.Norm // before the selection
	fit     lazy[*core.Fit]
	split   lazy[*core.Split]
	panel   lazy[*core.Panel]
	spans   lazy[core.Intervals]
	scale   lazy[[2]float64]
	profile lazy[*identify.Profile]
}

// lazy remembers a value once it has been computed without being cancelled.
type lazy[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (l *lazy[T]) get(ctx context.Context, compute func() T) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.done && ctx.Err() == nil {
		l.value = compute()
		l.done = ctx.Err() == nil
	}
	return l.value, ctx.Err()
}

// Fit returns the norm's crossed model. Its word, model and cell indices are those of Fitted.
func (n *Norm) Fit(ctx context.Context) (*core.Fit, error) {
	return n.fit.get(ctx, func() *core.Fit {
		f, _ := core.FitCells(ctx, n.Fitted.Reduce()) // get reports the context's error
		return f
	})
}

func fromFit[T any](ctx context.Context, n *Norm, l *lazy[T], compute func(*core.Fit) T) (value T, err error) {
	f, err := n.Fit(ctx)
	if err != nil {
		return value, err
	}
	return l.get(ctx, func() T { return compute(f) })
}

// Split returns the division of the norm's idiosyncrasy, with each model's curve.
func (n *Norm) Split(ctx context.Context) (*core.Split, error) {
	return fromFit(ctx, n, &n.split, (*core.Fit).Split)
}

// Panel returns the models' own noise and individuality, and their distances.
func (n *Norm) Panel(ctx context.Context) (*core.Panel, error) {
	return fromFit(ctx, n, &n.panel, (*core.Fit).Panel)
}

func (s Selection) apply(whole *data.Norm, version string) *Norm {
	n := &Norm{Norm: whole, whole: whole, Version: version}
	narrow := func(keepModel func(string) bool, keepWord func(r *data.Ratings, word int) bool, conditions ...data.Condition) {
		narrowed := *n.Norm
		for _, c := range conditions {
			r := n.Ratings[c]
			narrowed.Ratings[c] = r.Select(keepModel, func(word int) bool { return keepWord(r, word) })
		}
		n.Norm = &narrowed
	}
	if len(s.Models)+len(s.Words) > 0 {
		narrow(func(model string) bool { return len(s.Models) == 0 || slices.Contains(s.Models, model) },
			func(r *data.Ratings, word int) bool {
				_, listed := slices.BinarySearch(s.Words, r.Words[word])
				return listed || len(s.Words) == 0
			}, data.Stochastic, data.Deterministic)
	}
	if r := n.Ratings[n.Main()]; s.Complete && r.NumCells() < r.NumWords()*r.NumModels {
		narrow(func(string) bool { return true }, func(r *data.Ratings, word int) bool {
			from, to := r.Span(word)
			return to-from == r.NumModels
		}, n.Main())
	}
	n.Fitted = n.Ratings[n.Main()]
	return n
}

func (s Selection) sorted() Selection {
	s.Words = slices.Sorted(slices.Values(s.Words))
	return s
}

// withNorms returns a study like s, of other norms.
func (s *Study) withNorms(list []*Norm) *Study {
	next := *s
	next.Norms = slices.SortedFunc(slices.Values(list), func(a, b *Norm) int { return strings.Compare(a.ID, b.ID) })
	next.Models = modelsOf(list, func(n *Norm) *data.Norm { return n.Norm })
	next.AllModels = modelsOf(list, func(n *Norm) *data.Norm { return n.whole })
	next.Simulated = s.Simulated || slices.ContainsFunc(next.AllModels, func(model string) bool { return strings.HasPrefix(model, simulate.Prefix) })
	next.vocabulary = sync.OnceValue(func() *vocabulary { return newVocabulary(next.Norms) })
	return &next
}

func modelsOf(list []*Norm, pick func(*Norm) *data.Norm) []string {
	found := map[string]bool{}
	for _, n := range list {
		for _, r := range pick(n).Ratings {
			for _, tally := range r.Tallies {
				found[tally.Model] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Select returns the study with another selection in place of its own.
func (s *Study) Select(ctx context.Context, selection Selection) (*Study, error) {
	next := *s
	next.Selection = selection.sorted()
	list, err := parallel(ctx, len(s.Norms), func(_ context.Context, i int) (*Norm, error) {
		return next.Selection.apply(s.Norms[i].whole, s.Norms[i].Version), nil
	})
	if err != nil {
		return nil, err
	}
	return next.withNorms(list), nil
}

// Only returns the study with just these norms, sharing what has been computed for them.
func (s *Study) Only(ids ...string) *Study {
	return s.withNorms(slices.DeleteFunc(slices.Clone(s.Norms), func(n *Norm) bool { return !slices.Contains(ids, n.ID) }))
}

// Norm finds a norm by id, or returns nil.
func (s *Study) Norm(id string) *Norm {
	if i := slices.IndexFunc(s.Norms, func(n *Norm) bool { return n.ID == id }); i >= 0 {
		return s.Norms[i]
	}
	return nil
}

// indicesOf gives the place of each model in s.Models.
func (s *Study) indicesOf(models []string) []int {
	indices := make([]int, len(models))
	for j, model := range models {
		indices[j], _ = slices.BinarySearch(s.Models, model)
	}
	return indices
}

// Remarks are what every result on the study should come with: that it is simulated, which
// files were passed over, and how many rows were left out.
func (s *Study) Remarks() []string {
	var remarks []string
	if s.Simulated {
		remarks = append(remarks, "these ratings are simulated")
	}
	remarks = append(remarks, s.Notices...)
	total := s.Tally()
	if total.Total() > total.Rows[data.Valid] {
		remarks = append(remarks, fmt.Sprintf("%s of %s rows are left out (%s); audit has the details",
			count(total.Total()-total.Rows[data.Valid]), count(total.Total()), total.Reasons()))
	}
	if total.Differ > 0 && s.Selection.Complete {
		remarks = append(remarks, count(total.Differ)+" replies read differently from their stored ratings, which are kept")
	} else if total.Differ > 0 {
		remarks = append(remarks, count(total.Differ)+" replies read differently from their stored ratings; --as-published keeps the stored ones")
	}
	return remarks
}

// Tally accounts for all the study's rows.
func (s *Study) Tally() data.Tally {
	var total data.Tally
	for _, n := range s.Norms {
		for _, r := range n.Ratings {
			for _, tally := range r.Tallies {
				total.Add(tally)
			}
		}
	}
	return total
}
