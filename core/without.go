package core

import (
	"context"
	"slices"
)

// Without refits with one model left out.
func (f *Fit) Without(ctx context.Context, model int) Estimate {
	if !f.Estimable() {
		return unknownEstimate()
	}
	p := *f.stats
	p.modelSS = slices.Clone(p.modelSS)
	p.modelSS[model] = 0
	// The model keeps its index: one without ratings adds nothing to the likelihood.
	var kept []*pattern
	cells := 0
	for i := range f.stats.patterns {
		if pat := &f.stats.patterns[i]; len(pat.models) > 1 || int(pat.models[0]) != model {
			kept, cells = append(kept, pat), cells+len(pat.models)
		}
	}
	p.patterns = make([]pattern, len(kept)) // for their design; the moments are copied one by one, below
	models, levels, words := make([]uint16, 0, cells), make([]int32, 0, cells), 0.0
	for i, pat := range kept {
		p.patterns[i], words = *pat, words+pat.words
		if at, has := slices.BinarySearch(pat.models, uint16(model)); has {
			models, levels = drop(models[len(models):], pat.models, at), drop(levels[len(levels):], pat.level, at)
			p.patterns[i].models, p.patterns[i].level = models, levels
		}
	}
	if p.countCells(); p.numCells() <= words {
		return unknownEstimate()
	}
	var less pattern
	study := newLayout(&p).terms(p.withoutIdenticalRepetitions(), func(i int) *pattern {
		at, has := slices.BinarySearch(kept[i].models, uint16(model))
		if !has {
			return kept[i]
		}
		less.models, less.level = p.patterns[i].models, p.patterns[i].level
		less.takeMoments(kept[i], at)
		return &less
	})
	if s, converged := study.optimise(ctx, f.at.ratios); converged && !s.noiseless() {
		return p.estimate(s)
	}
	return unknownEstimate()
}

// takeMoments copies another pattern's moments, but for one of its models.
func (pat *pattern) takeMoments(from *pattern, at int) {
	pat.sum, pat.squares = drop(pat.sum[:0], from.sum, at), drop(pat.squares[:0], from.squares, at)
	pat.rows, pat.scatter = pat.rows[:0], pat.scatter[:0]
	for row := range slices.Chunk(from.rows, len(from.models)) {
		pat.rows = drop(pat.rows, row, at)
	}
	for j := 0; from.scatter != nil && j < len(from.models); j++ {
		if row := from.scatter[j*(j+1)/2:][:j+1]; j < at {
			pat.scatter = append(pat.scatter, row...)
		} else if j > at {
			pat.scatter = drop(pat.scatter, row, at)
		}
	}
}

// drop appends all but one element.
func drop[T any](to, s []T, at int) []T { return append(append(to, s[:at]...), s[at+1:]...) }
