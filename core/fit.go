package core

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Components holds one number for each of Trait, Bias, Idiosyncrasy and Residual.
type Components [4]float64

func unknownComponents() Components { return Components{nan, nan, nan, nan} }

var nan = math.NaN()

// Estimate is the outcome of a REML fit.
type Estimate struct {
	Variance Components
	// Remainder is idiosyncrasy plus residual, which is known even where its parts are not.
	Remainder float64
	Intercept float64
	Criterion float64 // −2 × the restricted log-likelihood, as lme4 reports it
}

func unknownEstimate() Estimate {
	return Estimate{Variance: unknownComponents(), Remainder: nan, Intercept: nan, Criterion: nan}
}

// Total is the sum of the variances.
func (e Estimate) Total() float64 { return e.Variance[Trait] + e.Variance[Bias] + e.Remainder }

// Shares are the variances as fractions of their total.
func (e Estimate) Shares() Components {
	shares := e.Variance
	floats.Scale(1/e.Total(), shares[:])
	return shares
}

// Fit is the crossed model fitted to one norm.
type Fit struct {
	Estimate
	*Cells
	// Notice says in plain words what could not be estimated, and why.
	Notice string
	// Bias holds each model's BLUP.
	Bias []float64
	// Effects returns the BLUPs of words and cells, computed on first use.
	Effects func() *Effects

	stats     *pool // of the ratings
	fitted    *pool // stats, or its cell means taken as single ratings
	patternOf []int32
	at        solution
}

// Estimable reports whether there is a fit at all.
func (f *Fit) Estimable() bool { return f.fitted != nil }

// Separable reports whether idiosyncrasy could be told from the residual.
func (f *Fit) Separable() bool { return !math.IsNaN(f.Variance[Idiosyncrasy]) }

// FitCells fits the model by REML. It fails only if ctx ends.
func FitCells(ctx context.Context, c *Cells) (*Fit, error) {
	f := &Fit{Cells: c, Bias: slices.Repeat([]float64{nan}, c.NumModels), Estimate: unknownEstimate()}
	f.Effects = sync.OnceValue(f.effects)
	if f.Notice = obstacle(c); f.Notice != "" {
		return f, nil
	}
	f.stats, f.patternOf = newPool(c)
	fitted := f.stats.withoutIdenticalRepetitions()
	at, converged := fitted.terms().optimise(ctx, moments(c, fitted))
	if !converged {
		f.Notice = "the fit did not converge, so there is no estimate"
		return f, ctx.Err()
	}
	f.fitted, f.at, f.Bias, f.Estimate = fitted, at, at.bias, f.stats.estimate(at)
	switch {
	case at.noiseless():
		f.Notice = "the models agree exactly, but for their offsets; sampling may be off"
		f.Variance[Trait], f.Variance[Bias] = stat.Variance(f.Effects().Trait, nil), stat.Variance(f.Bias, nil)
	case !f.Separable():
		f.Notice = fmt.Sprintf("with one rating per cell, idiosyncrasy and residual can't be told apart; together they are %.1f%% of the variance",
			100*f.Remainder/f.Total())
	case fitted != f.stats:
		f.Notice = "all repetitions are identical, so the residual is 0; sampling may be off"
	}
	return f, nil
}

// obstacle says why a design can't be fitted at all, if it can't.
func obstacle(c *Cells) string {
	switch {
	case c.NumCells() == 0:
		return "there are no valid ratings"
	case c.NumModels < 2:
		return "only one model has ratings; at least two are needed"
	case c.NumWords() < 2:
		return "only one word has ratings; at least two are needed"
	case floats.Sum(c.modelSS) == 0 && floats.Min(c.Mean) == floats.Max(c.Mean):
		return "all ratings are the same, so there is no variance to split"
	case c.NumCells() == c.NumWords():
		return "no word was rated by two models, so trait can't be told from idiosyncrasy"
	case c.NumCells() == c.NumModels:
		return "no model rated two words, so bias can't be told from idiosyncrasy"
	}
	return ""
}

// withoutIdenticalRepetitions returns p, unless no repetition ever differs. The likelihood
// then has no maximum, and its limit is the model of the cell means alone.
func (p *pool) withoutIdenticalRepetitions() *pool {
	if p.withinSS() > 0 || p.numRatings() == p.numCells() {
		return p
	}
	single := *p
	single.counts = slices.Repeat([]float64{1}, len(p.counts))
	return &single
}

// estimate turns a solution for p.withoutIdenticalRepetitions into variances.
func (p *pool) estimate(s solution) Estimate {
	e := Estimate{Intercept: p.centre + s.intercept, Criterion: s.criterion}
	for i, g := range s.ratios {
		e.Variance[i] = g * s.residual
	}
	if s.noiseless() && p.withinSS() == 0 {
		s.residual, e.Criterion = 0, nan
	}
	e.Variance[Residual] = s.residual
	e.Remainder = e.Variance[Idiosyncrasy] + s.residual
	switch {
	case p.numRatings() == p.numCells():
		e.Variance[Idiosyncrasy], e.Variance[Residual] = nan, nan
	case p.withinSS() == 0:
		e.Variance[Idiosyncrasy], e.Variance[Residual], e.Criterion = s.residual, 0, nan
	}
	return e
}

// moments gives the optimiser its start: the analysis of variance of the cell means,
// which is the REML estimate for balanced data.
func moments(c *Cells, p *pool) ratios {
	offset, size := make([]float64, c.NumModels), make([]float64, c.NumModels)
	for _, pat := range p.patterns {
		for j, model := range pat.models {
			offset[model] += pat.sum[j]
			size[model] += pat.words
		}
	}
	floats.Div(offset, size)
	var wordSS, cellSS float64
	oneGroup := make([]uint16, c.NumModels)
	for i := range p.patterns {
		pat := &p.patterns[i]
		m := len(pat.models)
		var shift, sum float64
		for j, model := range pat.models {
			cellSS += pat.squares[j] - offset[model]*(2*pat.sum[j]-pat.words*offset[model])
			shift, sum = shift+offset[model], sum+pat.sum[j]
		}
		var square, scratch [1]float64
		pat.addProducts(square[:], oneGroup, scratch[:])
		wordSS += (square[0] - shift*(2*sum-pat.words*shift)) / float64(m)
	}
	words, models, cells := float64(c.NumWords()), float64(c.NumModels), p.numCells()
	cellMS := (cellSS - wordSS) / max(cells-words-models+1, 1)
	v := Components{Trait: (wordSS/(words-1) - cellMS) * words / cells,
		Bias: stat.Variance(offset, nil) - cellMS*models/cells, Residual: cellMS}
	if p.numRatings() > cells {
		v[Residual], v[Idiosyncrasy] = p.withinSS()/(p.numRatings()-cells), cellMS
		for i, n := range p.counts {
			v[Idiosyncrasy] -= v[Residual] / n * p.cells[i] / cells
		}
	}
	var g ratios
	for i := range g {
		if v[i] > 0 {
			g[i] = v[i] / max(v[Residual], v[i]/1e6)
		}
	}
	return g
}
