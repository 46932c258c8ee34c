package core

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Panel describes the models one by one and in pairs, each with its own noise.
type Panel struct {
	// Noise is each model's within-cell variance.
	Noise []float64
	// Individuality is each model's own idiosyncrasy variance, net of its noise (Grubbs's
	// estimator). It is unbiased, and so may fall below 0. It needs three models.
	Individuality []float64
	// Reliability is the part of the variance of a model's deviations that would repeat.
	Reliability []float64
	// Distance[j][k] is the variance over shared words of the difference between two models,
	// net of their noise. It doesn't depend on the other models.
	Distance [][]float64
	// Shared[j][k] is the number of words that both rated.
	Shared [][]float64
}

func square(size int) [][]float64 {
	rows := make([][]float64, size)
	for j := range rows {
		rows[j] = make([]float64, size)
	}
	return rows
}

// Panel compares the fit's models.
func (f *Fit) Panel() *Panel {
	p, size := f.stats, f.NumModels
	if size == 0 {
		return &Panel{}
	} else if p == nil {
		p, _ = newPool(f.Cells)
	}
	out := &Panel{Noise: make([]float64, size), Reliability: make([]float64, size), Distance: square(size), Shared: square(size)}
	df, cells, meanNoise := make([]float64, size), make([]float64, size), make([]float64, size)
	for _, pat := range p.patterns {
		for j, model := range pat.models {
			df[model] += pat.words * (p.counts[pat.level[j]] - 1)
			cells[model] += pat.words
		}
	}
	floats.DivTo(out.Noise, p.modelSS, df)
	sums, noises, noise := square(size), square(size), make([]float64, size)
	for i := range p.patterns {
		pat := &p.patterns[i]
		for j, a := range pat.models {
			noise[j] = pat.words * out.Noise[a] / p.counts[pat.level[j]]
			meanNoise[a] += noise[j] / cells[a]
			for k, b := range pat.models[:j] {
				out.Shared[a][b] += pat.words
				out.Distance[a][b] += pat.squares[j] + pat.squares[k] - 2*pat.product(j, k)
				sums[a][b] += pat.sum[j] - pat.sum[k]
				noises[a][b] += noise[j] + noise[k]
			}
		}
	}
	for a := range size {
		out.Shared[a][a] = cells[a]
		for b := range a {
			n, d := out.Shared[a][b], nan
			if n > 1 {
				d = (out.Distance[a][b]-sums[a][b]*sums[a][b]/n)/(n-1) - noises[a][b]/n
			}
			out.Distance[a][b], out.Distance[b][a], out.Shared[b][a] = d, d, n
		}
	}
	out.Individuality = out.apportion()
	for j, v := range out.Individuality {
		out.Reliability[j] = max(v, 0) / (max(v, 0) + meanNoise[j])
	}
	return out
}

// apportion solves Distance[j][k] = v[j] + v[k] by least squares, weighted by shared words.
func (p *Panel) apportion() []float64 {
	size := len(p.Noise)
	normal, right := mat.NewSymDense(size, nil), make([]float64, size)
	var unknown []int
	for j := range size {
		total := 0.0
		for k, d := range p.Distance[j] {
			if k != j && !math.IsNaN(d) {
				weight := p.Shared[j][k] - 1
				normal.SetSym(j, k, weight)
				total, right[j] = total+weight, right[j]+weight*d
			}
		}
		if total == 0 {
			total, unknown = 1, append(unknown, j)
		}
		normal.SetSym(j, j, total)
	}
	v := make([]float64, size)
	var root mat.Cholesky
	if !root.Factorize(normal) || root.Cond() > 1e10 || root.SolveVecTo(mat.NewVecDense(size, v), mat.NewVecDense(size, right)) != nil {
		return slices.Repeat([]float64{nan}, size)
	}
	for _, j := range unknown {
		v[j] = nan
	}
	return v
}
