package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"idio/core"
)

// DisagreementRow is a word's distance from the line of a model's ratings on the human ones.
type DisagreementRow struct {
	Model    string  `col:"model"`
	Norm     string  `col:"norm"`
	Word     string  `col:"word"`
	Human    float64 `col:"human"`
	Mean     float64 `col:"mean"` // reflected as in Pair
	Residual float64 `col:"residual"`
}

// Agreement is one model against humans on one norm, word by word.
type Agreement struct {
	Result[DisagreementRow] // the largest first

	Human, Mean      []float64
	Intercept, Slope float64 // of Mean on Human, by least squares
	R                core.Measure
	// The two distributions, over one range.
	Humans, Means Histogram
}

// Agree fits the line through a model's Pairs. A model without stochastic ratings is taken at
// its deterministic ones.
func Agree(model, norm string, pairs []Pair, bins int) Agreement {
	var a Agreement
	rating := func(p Pair) float64 { return p.Mean }
	if len(pairs) > 0 && len(Known(pairs, rating)) == 0 {
		rating = func(p Pair) float64 { return p.Deterministic }
		a.Notices = []string{norm + ": " + model + " has no stochastic ratings, so the deterministic ones are shown"}
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return math.IsNaN(rating(p)) })
	if len(pairs) == 0 {
		return a
	}
	a.Human, a.Mean = Known(pairs, func(p Pair) float64 { return p.Human }), Known(pairs, rating)
	a.Intercept, a.Slope = stat.LinearRegression(a.Human, a.Mean, nil, false)
	a.R = core.Correlate(a.Human, a.Mean)
	for _, p := range pairs {
		a.Rows = append(a.Rows, DisagreementRow{model, norm, p.Word, p.Human, rating(p), rating(p) - a.Intercept - a.Slope*p.Human})
	}
	a.Rows = bySize(a.Rows, 0, func(r DisagreementRow) float64 { return r.Residual })
	both := slices.Concat(a.Human, a.Mean)
	low, high := floats.Min(both), floats.Max(both)
	a.Humans, a.Means = NewHistogram(a.Human, low, high, bins), NewHistogram(a.Mean, low, high, bins)
	return a
}
