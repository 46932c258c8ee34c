package core

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// intervalDraws is the number of plausible sets of variances behind an interval.
const intervalDraws = 2000

// Interval is a 95% interval for each share.
type Interval struct{ Low, High Components }

// Intervals says how far the shares would move in another study.
type Intervals struct {
	// Words holds for these very models, on other words like these.
	Words Interval
	// Models holds for other models like these, on other words like these.
	Models Interval
}

// Intervals computes both kinds. Its draws have a fixed seed, as a quadrature rule would.
func (f *Fit) Intervals() Intervals {
	none := Interval{unknownComponents(), unknownComponents()}
	if !f.Estimable() || f.at.noiseless() {
		return Intervals{none, none}
	}
	covariance := f.wordCovariance()
	var eigen mat.EigenSym
	if covariance == nil || !eigen.Factorize(covariance, true) {
		return Intervals{none, none}
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	spreads := eigen.Values(nil)

	// Each variance is drawn on the scale of its mean square, log(variance + floor).
	v := Components{Residual: f.at.residual}
	floats.ScaleTo(v[:Residual], f.at.residual, f.at.ratios[:])
	perCell := f.at.residual / (f.fitted.numRatings() / f.fitted.numCells())
	floors := Components{Idiosyncrasy: perCell,
		Trait: (v[Idiosyncrasy] + perCell) * float64(f.NumWords()) / float64(f.NumCells()),
		Bias:  (v[Idiosyncrasy] + perCell) * float64(f.NumModels) / float64(f.NumCells())}
	shift := func(x Components, i int, by float64) float64 {
		return (x[i]+floors[i])*math.Exp(min(by/(v[i]+floors[i]), 30)) - floors[i]
	}
	unlike := f.modelSpread(covariance)
	df, words := float64(f.NumModels-1), float64(f.NumWords()-1)
	rng := rand.New(rand.NewPCG(1, 1))
	overWords, overModels := make([]Components, intervalDraws), make([]Components, intervalDraws)
	for d := range intervalDraws {
		var noise Components
		inflate := math.Sqrt(words / chiSquared(rng, words))
		for axis, spread := range spreads {
			z := inflate * math.Sqrt(max(spread, 0)) * rng.NormFloat64()
			for i := range noise {
				noise[i] += z * axes.At(i, axis)
			}
		}
		x := v
		for i := range x {
			x[i] = shift(v, i, noise[i])
		}
		overWords[d] = x
		// Bias has few degrees of freedom and rules the interval, so its draws are stratified.
		pivot := df / distuv.ChiSquared{K: df}.Quantile((float64(d)+0.5)/intervalDraws)
		x[Bias] = (v[Bias]+floors[Bias])*pivot - floors[Bias]
		for _, i := range []int{Idiosyncrasy, Residual} {
			x[i] = shift(x, i, unlike[i]*distuv.StudentsT{Sigma: 1, Nu: df, Src: rng}.Rand())
		}
		overModels[d] = x
	}
	return Intervals{Words: f.quantiles(overWords), Models: f.quantiles(overModels)}
}

// quantiles turns draws of the fitted pool's variances into intervals for the shares.
func (f *Fit) quantiles(draws []Components) Interval {
	var shares [4][]float64
	for _, x := range draws {
		s := solution{residual: x[Residual]}
		for i := range s.ratios {
			s.ratios[i] = min(max(x[i], 0)/x[Residual], maxRatio)
		}
		if f.fitted.numRatings() == f.fitted.numCells() {
			s.ratios[Idiosyncrasy] = 0
		}
		for i, share := range f.stats.estimate(s).Shares() {
			shares[i] = append(shares[i], share)
		}
	}
	var out Interval
	for i, point := range f.Shares() {
		slices.Sort(shares[i])
		const tail = intervalDraws / 40
		out.Low[i], out.High[i] = min(shares[i][tail], point), max(shares[i][intervalDraws-1-tail], point)
	}
	return out
}

// modelSpread is the standard error that idiosyncrasy and residual gain from models
// differing in them, beyond what the sampling of words explains.
func (f *Fit) modelSpread(covariance *mat.SymDense) Components {
	panel := f.Panel()
	own := map[int][]float64{Idiosyncrasy: panel.Individuality, Residual: panel.Noise}
	if f.fitted != f.stats {
		own = map[int][]float64{Residual: panel.Individuality}
	}
	var spread Components
	for i, values := range own {
		if values = slices.DeleteFunc(values, math.IsNaN); len(values) > 2 {
			spread[i] = math.Sqrt(max(stat.Variance(values, nil)/float64(len(values))-covariance.At(i, i), 0))
		}
	}
	return spread
}

// wordCovariance is the sandwich estimate of the covariance of the fitted pool's variances
// over samples of words. It does not assume that ratings are normal.
func (f *Fit) wordCovariance() *mat.SymDense {
	p, g, sigma2 := f.fitted, f.at.ratios, f.at.residual
	byLevel, buffer := p.weights(g[Idiosyncrasy]), make([]float64, p.models)
	information, modelWeight := mat.NewSymDense(4, nil), make([]float64, p.models)
	add := func(i, j int, x float64) { information.SetSym(i, j, information.At(i, j)+x) }
	expected := make([]Components, len(p.patterns)) // the mean of each sum of squares below
	for id := range p.patterns {
		pat := &p.patterns[id]
		w, total := pat.weigh(byLevel, buffer)
		k, t := g[Trait]/(1+g[Trait]*total), 1/(1+g[Trait]*total)
		// Sums over cells of w² and w² − 2k·w³, each divided by 1, n and n².
		var w2, w3 [3]float64
		within := 0.0
		for j, wj := range w {
			n := p.counts[pat.level[j]]
			for power, x := range [3]float64{wj * wj, wj * wj / n, wj * wj / (n * n)} {
				w2[power] += x
				w3[power] += x * (1 - 2*k*wj)
			}
			expected[id][Idiosyncrasy] += wj - k*wj*wj
			expected[id][Residual] += (wj-k*wj*wj)/n + n - 1
			modelWeight[pat.models[j]] += pat.words * wj
			within += n - 1
		}
		expected[id][Trait] = total * t
		add(Trait, Trait, pat.words*total*total*t*t)
		add(Trait, Idiosyncrasy, pat.words*w2[0]*t*t)
		add(Trait, Residual, pat.words*w2[1]*t*t)
		add(Idiosyncrasy, Idiosyncrasy, pat.words*(w3[0]+k*k*w2[0]*w2[0]))
		add(Idiosyncrasy, Residual, pat.words*(w3[1]+k*k*w2[0]*w2[1]))
		add(Residual, Residual, pat.words*(w3[2]+k*k*w2[1]*w2[1]+within))
	}
	// For given models, bias variance moves as the variance of their estimated offsets does.
	add(Bias, Bias, 1)
	pull := make([]float64, p.models)
	for j := range pull {
		pull[j] = 2 * f.Bias[j] / modelWeight[j] / float64(p.models-1)
	}
	if p.numRatings() == p.numCells() { // idiosyncrasy is held at 0
		information.SetSym(Trait, Idiosyncrasy, 0)
		information.SetSym(Idiosyncrasy, Residual, 0)
	}
	perRating := make([]float64, len(p.counts))
	for i, n := range p.counts {
		perRating[i] = 1 / n
	}
	var sums Components
	var products [16]float64
	f.eachWord(func(word, _ int, w, deviation []float64, _ float64) {
		id := f.patternOf[word]
		pat := &p.patterns[id]
		var sum, bias, cells, ratings float64
		for j, d := range deviation {
			z := w[j] * d
			sum, bias = sum+z, bias+z*pull[pat.models[j]]
			cells, ratings = cells+z*z, ratings+z*z*perRating[pat.level[j]]
		}
		score := Components{sum * sum, bias, cells, ratings + f.wordSS[word]}
		for i := range score {
			score[i] -= sigma2 * expected[id][i]
			sums[i] += score[i]
			for j, other := range score[:i+1] {
				products[4*j+i] += score[i] * other
			}
		}
	})
	words := float64(f.NumWords())
	meat := mat.NewSymDense(4, products[:])
	meat.SymRankOne(meat, -1/words, mat.NewVecDense(4, sums[:]))
	var bread, sandwich mat.Dense
	if bread.Inverse(information) != nil {
		return nil
	}
	sandwich.Product(&bread, meat, &bread)
	sandwich.Scale(words/(words-1), &sandwich)
	return mat.NewSymDense(4, sandwich.RawMatrix().Data)
}
