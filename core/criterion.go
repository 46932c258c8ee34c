package core

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// The four components of variance, as indices.
const (
	Trait = iota
	Bias
	Idiosyncrasy
	Residual
)

// ratios are the first three variances divided by the residual's.
type ratios [3]float64

// solution is the model at given ratios, with the intercept and the residual profiled out.
type solution struct {
	ratios
	criterion float64 // −2 × the restricted log-likelihood; +Inf where undefined
	intercept float64 // from the pool's centre
	residual  float64
	bias      []float64
	root      blas64.Triangular // the Cholesky factor of K = I + g[Bias]·a
}

func (p *pool) solve(m *margins, g ratios) solution {
	size := p.models
	k := blas64.Symmetric{N: size, Stride: size, Uplo: blas.Upper, Data: make([]float64, size*size)}
	floats.ScaleTo(k.Data, g[Bias], m.a)
	sides := make([]float64, 2*size) // the columns b and a·1, to be multiplied by K⁻¹
	for j := range size {
		k.Data[j*size+j]++
		sides[2*j] = m.b[j]
		sides[2*j+1] += m.a[j*size+j]
		for l := j + 1; l < size; l++ {
			sides[2*j+1] += m.a[j*size+l]
			sides[2*l+1] += m.a[j*size+l]
		}
	}
	s := solution{ratios: g, criterion: math.Inf(1), bias: make([]float64, size)}
	var ok bool
	if s.root, ok = lapack64.Potrf(k); !ok {
		return s
	}
	lapack64.Potrs(s.root, blas64.General{Rows: size, Cols: 2, Stride: 2, Data: sides})
	var sum, precision, explained, logDet float64
	for j := range size {
		sum += sides[2*j]
		precision += sides[2*j+1]
		explained += m.b[j] * sides[2*j]
		logDet += 2 * math.Log(s.root.Data[j*size+j])
	}
	s.intercept = sum / precision
	df := p.numRatings() - 1
	s.residual = (p.withinSS() + m.q - g[Bias]*explained - s.intercept*sum) / df
	for j := range size {
		s.bias[j] = g[Bias] * (sides[2*j] - s.intercept*sides[2*j+1])
	}
	if s.residual > 0 && precision > 0 {
		s.criterion = m.logDet + logDet + math.Log(precision) + df*(1+math.Log(2*math.Pi*s.residual))
	}
	return s
}
