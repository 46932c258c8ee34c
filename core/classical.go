package core

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	z95 = 1.959963984540054
	// minPairs is the fewest pairs for which a correlation is given, as in the authors' code.
	minPairs = 10
)

// Measure is an estimate with its 95% interval, and the number of cases behind it.
type Measure struct {
	Value, Low, High float64
	N                int
}

// standardised returns the rows in which no column is NaN, as z scores, or nil if they are too few.
func standardised(columns ...[]float64) (z [][]float64, n int) {
	z = make([][]float64, len(columns))
	for i := range columns[0] {
		if !slices.ContainsFunc(columns, func(c []float64) bool { return math.IsNaN(c[i]) }) {
			for c, column := range columns {
				z[c] = append(z[c], column[i])
			}
		}
	}
	for _, column := range z {
		if len(column) < minPairs || floats.Min(column) == floats.Max(column) {
			return nil, len(column)
		}
		mean, sd := stat.PopMeanStdDev(column, nil)
		floats.AddConst(-mean, column)
		floats.Scale(1/sd, column)
	}
	return z, len(z[0])
}

func pearson(x, y []float64) float64 { return min(max(floats.Dot(x, y)/float64(len(x)), -1), 1) }

// Correlate gives Pearson's r over the complete pairs, with Fisher's interval.
func Correlate(x, y []float64) Measure {
	z, n := standardised(x, y)
	if z == nil {
		return Measure{nan, nan, nan, n}
	}
	r, margin := pearson(z[0], z[1]), z95/math.Sqrt(float64(n-3))
	return Measure{r, math.Tanh(math.Atanh(r) - margin), math.Tanh(math.Atanh(r) + margin), n}
}

// CorrelationGain is r(x, a) − r(x, b) over the cases that have all three. Its interval comes
// from each case's influence on the difference, and so assumes no distribution.
func CorrelationGain(x, a, b []float64) Measure {
	z, n := standardised(x, a, b)
	if z == nil {
		return Measure{nan, nan, nan, n}
	}
	ra, rb, influence := pearson(z[0], z[1]), pearson(z[0], z[2]), make([]float64, n)
	for i, x := range z[0] {
		a, b := z[1][i], z[2][i]
		influence[i] = x*a - ra/2*(x*x+a*a) - x*b + rb/2*(x*x+b*b)
	}
	margin := z95 * stat.StdDev(influence, nil) / math.Sqrt(float64(n))
	return Measure{ra - rb, ra - rb - margin, ra - rb + margin, n}
}

// Mode is the commonest value; a tie goes to the one seen first.
func Mode(values []float64) float64 {
	mode, most := nan, 0
	for i, v := range values {
		n := 0
		for _, other := range values[i:] {
			if other == v {
				n++
			}
		}
		if n > most {
			mode, most = v, n
		}
	}
	return mode
}

// MeanTest is a two-sided t test of a mean against 0.
type MeanTest struct {
	Mean, SE, T, P float64
	Adjusted       float64 // P, after Benjamini and Hochberg's correction over the groups
}

// CompareMeans tests each group's mean, with an error variance pooled over the groups.
func CompareMeans(groups [][]float64) []MeanTest {
	var squares, df float64
	for _, g := range groups {
		if len(g) > 1 {
			squares, df = squares+stat.Variance(g, nil)*float64(len(g)-1), df+float64(len(g)-1)
		}
	}
	tests := make([]MeanTest, len(groups))
	var ranked []*MeanTest
	for i, g := range groups {
		t := &tests[i]
		*t = MeanTest{Mean: stat.Mean(g, nil), SE: math.Sqrt(squares / df / float64(len(g))), P: nan, Adjusted: nan}
		if t.T = t.Mean / t.SE; !math.IsNaN(t.T) {
			t.P = 2 * distuv.StudentsT{Sigma: 1, Nu: df}.CDF(-math.Abs(t.T))
			ranked = append(ranked, t)
		}
	}
	slices.SortFunc(ranked, func(a, b *MeanTest) int { return cmp.Compare(a.P, b.P) })
	least := 1.0
	for rank, t := range slices.Backward(ranked) {
		least = min(least, t.P*float64(len(ranked))/float64(rank+1))
		t.Adjusted = least
	}
	return tests
}
