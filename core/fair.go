package core

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// A stand-in draws from within fairReach × ∛(the model's words)² words of its own, each way.
// A wider window would add the slope of the model's curve to its noise; a narrower one would
// keep the words' own quirks. At this rate both errors vanish as studies grow.
const (
	fairReach    = 0.33
	fairMinWords = 6
)

// FairNull prepares a null in which models have everything but word-specific views: each
// answer is drawn from the same model's real answers to words of about the same consensus,
// so floors, stretched scales and unequal noise all stay. The fit must be Testable.
//
// Each call of the result is one run, and returns its Split's Excess and its total variance.
func FairNull[T int8 | float64](f *Fit, ratings []T) func(context.Context, *rand.Rand) (excess, total float64) {
	trait := f.Effects().Trait
	order := make([]int, f.NumWords())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(trait[a], trait[b]) })
	ranked := make([][]T, f.NumModels) // each model's answers, by consensus
	middle := make([]int32, f.NumCells())
	for _, word := range order {
		for cell, to := f.Span(word); cell < to; cell++ {
			answers := &ranked[f.Model[cell]]
			middle[cell] = int32(len(*answers) + f.Count(cell)/2)
			*answers = append(*answers, ratings[f.First[cell]:f.First[cell+1]]...)
		}
	}
	perWord, widest := float64(f.NumRatings())/float64(f.NumCells()), make([]int, f.NumModels)
	for j, answers := range ranked {
		widest[j] = int(fairReach * perWord * math.Pow(float64(len(answers))/perWord, 2./3))
	}
	least := int(fairMinWords * perWord)
	return func(ctx context.Context, rng *rand.Rand) (float64, float64) {
		drawn := make([]T, len(ratings))
		for cell, at := range middle {
			answers := ranked[f.Model[cell]]
			// The window narrows toward the ends, where a one-sided one would flatten the curve.
			reach := max(min(widest[f.Model[cell]], int(at), len(answers)-int(at)), least)
			from := max(int(at)-reach, 0)
			window := answers[from:min(int(at)+reach+1, len(answers))]
			for i := f.First[cell]; i < f.First[cell+1]; i++ {
				drawn[i] = window[rng.IntN(len(window))]
			}
		}
		refit, err := FitCells(ctx, Reduce(f.Design, drawn))
		if err != nil {
			return nan, nan
		}
		return refit.Split().Excess, refit.Total()
	}
}
