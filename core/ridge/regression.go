package ridge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var penalties = []float64{0.01, 0.1, 1, 10, 100}

// moments is the lower triangle of Σzzᵀ, where z starts with 1 and ends with the target.
type moments []float64

func (m moments) at(j, k int) float64 { return m[max(j, k)*(max(j, k)+1)/2+min(j, k)] }

// centred is the sum of products about the means.
func (m moments) centred(j, k int) float64 { return m.at(j, k) - m.at(j, 0)*m.at(k, 0)/m[0] }

func (m moments) varies(j int) bool { return m.centred(j, j) > 1e-11*m.at(j, j) }

// spectrum keeps the last matrix that it factorised, since targets that have the same words share it.
type spectrum struct {
	mat.EigenSym
	matrix []float64
	ok     bool
}

func (s *spectrum) of(gram *mat.SymDense) bool {
	if matrix := gram.RawSymmetric().Data; !slices.Equal(matrix, s.matrix) {
		s.matrix, s.ok = matrix, s.Factorize(gram, true)
	}
	return s.ok
}

// crossValidate returns the mean R² over folds, leaving element skip of z out of the predictors.
func crossValidate(folds [Folds][]float64, length, skip int, spectra *[Folds]spectrum) float64 {
	all, train := make([]float64, len(folds[0])), make([]float64, len(folds[0]))
	for _, fold := range folds {
		floats.Add(all, fold)
	}
	total := 0.0
	for i, fold := range folds {
		test := moments(fold)
		if !test.varies(length - 1) {
			return math.NaN()
		}
		c, squares := regress(floats.SubTo(train, all, fold), length, skip, &spectra[i]), 0.0
		for j := range c {
			for k := range c {
				squares += c[j] * c[k] * test.at(j, k)
			}
		}
		total += 1 - squares/test.centred(length-1, length-1)
	}
	return total / Folds
}

// regress fits a ridge on standardised predictors, choosing the penalty by generalised
// cross-validation. It returns c such that cᵀz is the error of a prediction.
func regress(m moments, length, skip int, eigen *spectrum) []float64 {
	n, y := m[0], length-1
	var used []int
	var sd []float64
	for j := 1; j < y; j++ {
		if j != skip && m.varies(j) {
			used, sd = append(used, j), append(sd, math.Sqrt(m.centred(j, j)/n))
		}
	}
	c := make([]float64, length)
	c[0], c[y] = -m.at(y, 0)/n, 1
	if len(used) == 0 {
		return c
	}
	gram, toward := mat.NewSymDense(len(used), nil), mat.NewVecDense(len(used), nil)
	for a, j := range used {
		toward.SetVec(a, m.centred(j, y)/sd[a])
		for b, k := range used[:a+1] {
			gram.SetSym(a, b, m.centred(j, k)/(sd[a]*sd[b]))
		}
	}
	if !eigen.of(gram) {
		c[0] = math.NaN()
		return c
	}
	axes, values := eigen.RawQ(), eigen.RawValues()
	var along, slopes mat.VecDense
	along.MulVec(axes.T(), toward)
	best, penalty := math.Inf(1), penalties[0]
	for _, p := range penalties {
		squares, df := m.centred(y, y), n-1
		for a, v := range values {
			squares -= along.AtVec(a) * along.AtVec(a) * (v + 2*p) / ((v + p) * (v + p))
			df -= v / (v + p)
		}
		if score := squares / (df * df); score < best {
			best, penalty = score, p
		}
	}
	for a, v := range values {
		along.SetVec(a, along.AtVec(a)/(v+penalty))
	}
	slopes.MulVec(axes, &along)
	for a, j := range used {
		c[j] = -slopes.AtVec(a) / sd[a]
		c[0] -= c[j] * m.at(j, 0) / n
	}
	return c
}
