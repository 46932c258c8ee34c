package core

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Testable reports whether the fit has a residual to test idiosyncrasy against.
func (f *Fit) Testable() bool { return f.Variance[Residual] > 0 }

// Null prepares the paper's parametric bootstrap (S6). Each call of the result is one run: the estimate
// from a study of the same design, with the fitted variances but no idiosyncrasy. The fit must be Testable.
//
// It draws the sufficient statistics, whose distribution is known exactly, and no ratings.
func (f *Fit) Null() func(context.Context, *rand.Rand) Estimate {
	v, design := f.Variance, newLayout(f.stats)
	rootCounts := make([]float64, len(f.stats.counts))
	for i, n := range f.stats.counts {
		rootCounts[i] = math.Sqrt(n)
	}
	return func(ctx context.Context, rng *rand.Rand) Estimate {
		p := *f.stats
		p.modelSS = []float64{v[Residual] * chiSquared(rng, p.numRatings()-p.numCells())}
		bias := make([]float64, p.models)
		for j := range bias {
			bias[j] = math.Sqrt(v[Bias]) * rng.NormFloat64()
		}
		var drawn pattern
		var moments []float64
		scratch := make([]float64, 2*p.models)
		study := design.terms(&p, func(i int) *pattern {
			drawn = p.patterns[i]
			moments = append(moments[:0], make([]float64, drawn.size())...)
			drawn.place(moments)
			drawn.draw(rng, v, bias, rootCounts, scratch)
			return &drawn
		})
		start := f.at.ratios
		start[Idiosyncrasy] = 0
		start[Bias] = floats.Dot(bias, bias) / float64(p.models) / v[Residual]
		s, _ := study.optimise(ctx, start)
		return p.estimate(s)
	}
}

// draw gives an empty pattern the moments of words without idiosyncrasy: a normal
// mean, and a Wishart scatter about it by Bartlett's decomposition.
func (pat *pattern) draw(rng *rand.Rand, v Components, bias, rootCounts, scratch []float64) {
	m := len(pat.models)
	rank := min(int(pat.words)-1, m)
	// A word's cell means have covariance σ²·D(I + g·uuᵀ)D with u = √n and D = diag(1/u),
	// of which σ·D(I + a·uuᵀ) is a square root.
	u, _ := pat.weigh(rootCounts, scratch[m:])
	length := floats.Dot(u, u)
	a, sigma := (math.Sqrt(1+v[Trait]/v[Residual]*length)-1)/length, math.Sqrt(v[Residual])
	y := scratch[:m]
	colour := func(from int) {
		for j := from; j < m; j++ {
			y[j] = rng.NormFloat64()
		}
		shared := a * floats.Dot(u, y)
		for j := range y {
			y[j] = sigma * (y[j]/u[j] + shared)
		}
	}
	for r := range rank {
		clear(y[:r])
		y[r] = math.Sqrt(chiSquared(rng, pat.words-1-float64(r)))
		colour(r + 1)
		pat.addRow(y)
	}
	colour(0)
	root := math.Sqrt(pat.words)
	for j, model := range pat.models {
		y[j] += root * bias[model]
		pat.sum[j] = root * y[j]
	}
	pat.addRow(y)
}

func chiSquared(rng *rand.Rand, df float64) float64 {
	return distuv.ChiSquared{K: df, Src: rng}.Rand()
}

// PValue is the Monte Carlo p of an observed value among null ones: (hits + 1)/(runs + 1).
func PValue(observed float64, null []float64) float64 {
	hits := floats.Count(func(v float64) bool { return v >= observed }, null)
	return float64(hits+1) / float64(len(null)+1)
}
