// Package ridge computes the paper's cross-norm predictions (S7): how well one model's
// values on all other norms predict a model's values on a held-out norm, by cross-validated
// ridge regression. All the regressions are solved from shared cross-products.
package ridge

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"idio/core"
)

const (
	// Folds is the number of folds; a word's is its index modulo Folds.
	Folds = 5
	// MinWords is the fewest complete words for which an R² is given.
	MinWords = 50

	groupBytes = 64 << 20 // of sums, for the predictors that share one pass over the words
)

// Entry is one model's value for a word on a norm.
type Entry struct {
	Model, Norm int32
	Value       float64
}

// Data is a sparse words × models × norms array.
type Data struct {
	Words, Models, Norms int
	// Row appends a word's finite values to its second argument. It is called concurrently.
	Row func(word int, to []Entry) []Entry
}

// Score is the outcome of one regression.
type Score struct {
	R2    float64 // the mean over folds; NaN with too few words, or a constant target
	Words int
}

// Scores returns the score of every regression, as [predictor model][target model][norm].
func Scores(ctx context.Context, d Data) ([][][]Score, error) {
	scores := make([][][]Score, d.Models)
	workers := runtime.GOMAXPROCS(0)
	perPredictor := 8 * Folds * d.Models * d.Norms * (d.Norms + 2) * (d.Norms + 2)
	size := max(min(groupBytes/max(perPredictor, 1), (d.Models+workers-1)/workers), 1)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for first := 0; first < d.Models; first += size {
		group.Go(func() error {
			for i, folds := range d.accumulate(ctx, first, min(size, d.Models-first)) {
				if ctx.Err() == nil {
					scores[first+i] = d.solve(folds)
				}
			}
			return ctx.Err()
		})
	}
	return scores, group.Wait()
}

// sums holds the cross-products of z = (1, a predictor's norms, a target) in one fold,
// for every target column. Words that most targets have go into the shared part, and
// what that gets wrong for a target is made up in its own.
type sums struct {
	xx     []float64   // the lower triangle of Σzzᵀ without the target's row
	xy     []float64   // [element of z][target]: the target's row, for all targets at once
	own    [][]float64 // [target]: a whole lower triangle, or nil
	length int         // of z
}

func (s *sums) addOwn(target int, sign float64, z []float64) {
	if s.own[target] == nil {
		s.own[target] = make([]float64, s.length*(s.length+1)/2)
	}
	core.AddOuter(s.own[target], sign, z)
}

// accumulate makes one pass over the words for n predictors, starting at first.
func (d Data) accumulate(ctx context.Context, first, n int) [][Folds]sums {
	targets, length := d.Models*d.Norms, d.Norms+2
	all := make([][Folds]sums, n)
	for i := range all {
		for fold := range Folds {
			all[i][fold] = sums{make([]float64, length*(length-1)/2), make([]float64, length*targets), make([][]float64, targets), length}
		}
	}
	var row []Entry
	var lacking []int
	y, squares, present := make([]float64, targets), make([]float64, targets), make([]bool, targets)
	has, z := make([]int, d.Models), make([]float64, length)
	for word := 0; word < d.Words && (word%1024 != 0 || ctx.Err() == nil); word++ {
		row = d.Row(word, row[:0])
		for _, e := range row {
			t := int(e.Model)*d.Norms + int(e.Norm)
			y[t], squares[t], present[t] = e.Value, e.Value*e.Value, true
			has[e.Model]++
		}
		dense := 2*len(row) > targets
		lacking = lacking[:0]
		for t := 0; dense && len(row) < targets && t < targets; t++ {
			if !present[t] {
				lacking = append(lacking, t)
			}
		}
		for i := range all {
			s, predictor := &all[i][word%Folds], first+i
			if has[predictor] < max(d.Norms-1, 1) {
				continue
			}
			z[0] = 1
			copy(z[1:length-1], y[predictor*d.Norms:])
			gap := slices.Index(present[predictor*d.Norms:][:d.Norms], false)
			if gap >= 0 || !dense { // a predictor that lacks one norm can predict only that one
				for _, e := range row {
					if gap < 0 || int(e.Norm) == gap {
						z[length-1] = e.Value
						s.addOwn(int(e.Model)*d.Norms+int(e.Norm), 1, z)
					}
				}
				continue
			}
			core.AddOuter(s.xx, 1, z[:length-1])
			for j, x := range z[:length-1] {
				floats.AddScaled(s.xy[j*targets:][:targets], x, y)
			}
			floats.Add(s.xy[(length-1)*targets:], squares)
			for _, t := range lacking {
				s.addOwn(t, -1, z[:length-1])
			}
		}
		for _, e := range row {
			t := int(e.Model)*d.Norms + int(e.Norm)
			y[t], squares[t], present[t], has[e.Model] = 0, 0, false, 0
		}
	}
	return all
}

func (d Data) solve(folds [Folds]sums) [][]Score {
	targets, length := d.Models*d.Norms, d.Norms+2
	scores := make([]Score, targets)
	var moments [Folds][]float64
	spectra := make([][Folds]spectrum, d.Norms)
	for t := range scores {
		for fold, s := range folds {
			m := append(moments[fold][:0], s.xx...)
			for j := range length {
				m = append(m, s.xy[j*targets+t])
			}
			if s.own[t] != nil {
				floats.Add(m, s.own[t])
			}
			moments[fold], scores[t].Words = m, scores[t].Words+int(m[0])
		}
		scores[t].R2 = math.NaN()
		if scores[t].Words >= MinWords && d.Norms > 1 {
			scores[t].R2 = crossValidate(moments, length, 1+t%d.Norms, &spectra[t%d.Norms])
		}
	}
	return slices.Collect(slices.Chunk(scores, max(d.Norms, 1)))
}
