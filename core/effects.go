package core

import (
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/lapack/lapack64"
)

// Effects are the best linear unbiased predictions of a fit's word and cell effects.
type Effects struct {
	Trait []float64 // per word
	BLUP  []float64 // per cell: its idiosyncrasy

	fit     *Fit
	inverse []float64                   // the upper triangle of K⁻¹
	weights []float64                   // by level
	se      []atomic.Pointer[[]float64] // per pattern, once asked for, since all would take seconds with many models
}

// Consensus is the rating that a model without bias or idiosyncrasy would give a word.
func (e *Effects) Consensus(word int) float64 { return e.fit.Intercept + e.Trait[word] }

// Deviation is a cell's mean less consensus and bias: its BLUP before shrinkage. It is
// known even with one rating per cell.
func (e *Effects) Deviation(word, cell int) float64 {
	return e.fit.Mean[cell] - e.Consensus(word) - e.fit.Bias[e.fit.Model[cell]]
}

// SE is the conditional standard deviation of a cell's BLUP, as lme4 gives it.
func (e *Effects) SE(word, cell int) float64 {
	if !e.fit.Separable() {
		return nan
	}
	id := e.fit.patternOf[word]
	se := e.se[id].Load()
	if se == nil {
		se = new(e.conditionalSDs(&e.fit.fitted.patterns[id]))
		e.se[id].Store(se)
	}
	return (*se)[cell-int(e.fit.Start[word])]
}

// cellRatio is the idiosyncrasy variance over that of the fitted pool's residual.
func (f *Fit) cellRatio() float64 {
	switch {
	case !f.Separable():
		return nan
	case f.fitted != f.stats:
		return 1
	}
	return f.at.ratios[Idiosyncrasy]
}

func (f *Fit) effects() *Effects {
	e := &Effects{fit: f}
	if !f.Estimable() {
		e.Trait, e.BLUP = slices.Repeat([]float64{nan}, f.NumWords()), slices.Repeat([]float64{nan}, f.NumCells())
		return e
	}
	e.Trait, e.BLUP = make([]float64, f.NumWords()), make([]float64, f.NumCells())
	root := f.at.root
	root.Data = slices.Clone(root.Data)
	inverse, _ := lapack64.Potri(root) // the factor is known to be regular
	e.inverse, e.weights = inverse.Data, f.fitted.weights(f.at.ratios[Idiosyncrasy])
	e.se = make([]atomic.Pointer[[]float64], len(f.fitted.patterns))
	ratio := f.cellRatio()
	f.eachWord(func(word, from int, w, deviation []float64, trait float64) {
		e.Trait[word] = trait
		for j, d := range deviation {
			e.BLUP[from+j] = ratio * w[j] * d
		}
	})
	return e
}

// eachWord visits every word with its first cell, its cells' weights and deviations, and its trait.
func (f *Fit) eachWord(visit func(word, from int, w, deviation []float64, trait float64)) {
	g := f.at.ratios
	byLevel, buffer, deviations := f.fitted.weights(g[Idiosyncrasy]), make([]float64, f.NumModels), make([]float64, f.NumModels)
	var w []float64
	var k float64
	for word, id := range f.patternOf {
		pat := &f.fitted.patterns[id]
		if word == 0 || id != f.patternOf[word-1] {
			var total float64
			w, total = pat.weigh(byLevel, buffer)
			k = g[Trait] / (1 + g[Trait]*total)
		}
		from, deviation, sum := int(f.Start[word]), deviations[:len(w)], 0.0
		for j, model := range pat.models {
			deviation[j] = f.Mean[from+j] - f.Intercept - f.Bias[model]
			sum += w[j] * deviation[j]
		}
		for j := range deviation {
			deviation[j] -= k * sum
		}
		visit(word, from, w, deviation, k*sum)
	}
}

// conditionalSDs computes σ·√(g − g²·V⁻¹[cell, cell]), which is the same for all words of a pattern.
func (e *Effects) conditionalSDs(pat *pattern) []float64 {
	f := e.fit
	g, ratio, size := f.at.ratios, f.cellRatio(), f.NumModels
	w, total := pat.weigh(e.weights, make([]float64, len(pat.models)))
	k := g[Trait] / (1 + g[Trait]*total)
	se, both := make([]float64, len(w)), 0.0
	for j, model := range pat.models { // se holds K⁻¹w for now
		for l, other := range pat.models {
			se[j] += e.inverse[int(min(model, other))*size+int(max(model, other))] * w[l]
		}
		both += w[j] * se[j]
	}
	for j, model := range pat.models {
		viaBias := g[Bias] * (e.inverse[int(model)*(size+1)] - 2*k*se[j] + k*k*both)
		precision := w[j] - w[j]*w[j]*(k+viaBias)
		se[j] = math.Sqrt(f.at.residual * max(ratio-ratio*ratio*precision, 0))
	}
	return se
}
