package core

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPooledMeansAgreeWithR(t *testing.T) {
	// summary(lm(y ~ 0 + group)), and p.adjust(p, "BH").
	got := CompareMeans([][]float64{{1, 2, 4}, {-1, 0.5, 0, 1}, {-2, -1}})
	for i, want := range []MeanTest{{2.3333333, 0.6391907, 3.6504492, 0.0107006, 0.0321018}, {0.125, 0.5535554, 0.225813, 0.8288423, 0.8288423}, {-1.5, 0.7828456, -1.9160867, 0.103828, 0.155742}} {
		if g := got[i]; math.Abs(g.Mean-want.Mean)+math.Abs(g.SE-want.SE)+math.Abs(g.T-want.T)+math.Abs(g.P-want.P)+math.Abs(g.Adjusted-want.Adjusted) > 1e-5 {
			t.Errorf("%+v, want %+v", g, want)
		}
	}
}

func TestCorrelationIntervalsCover(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var single, gain int
	for range 1000 {
		x, a, b := make([]float64, 200), make([]float64, 200), make([]float64, 200)
		for i := range x {
			x[i] = rng.NormFloat64()
			a[i] = x[i] + rng.NormFloat64()
			b[i] = a[i] + rng.NormFloat64()
		}
		b[0] = nan
		if m, truth := Correlate(x, a), math.Sqrt(1./2); m.Low < truth && truth < m.High {
			single++
		}
		if m, truth := CorrelationGain(x, a, b), math.Sqrt(1./2)-math.Sqrt(1./3); m.Low < truth && truth < m.High && m.N == 199 {
			gain++
		}
	}
	if min(single, gain) < 925 || max(single, gain) > 975 {
		t.Errorf("of 1000 intervals, %d cover r and %d its gain", single, gain)
	}
}

func TestModeBreaksTiesByOrder(t *testing.T) {
	if got := Mode([]float64{5, 3, 2, 2, 3}); got != 3 {
		t.Errorf("mode %v", got)
	}
}

func TestClusterJoinsByAverageDistance(t *testing.T) {
	at := []float64{0, 10, 1, 13, nan}
	order, joins := Cluster(len(at), func(a, b int) float64 { return math.Abs(at[a] - at[b]) })
	if !slices.Equal(order, []int{0, 2, 1, 3, 4}) || !slices.Equal(joins[:3], []Join{{0, 1, 2, 1}, {2, 3, 4, 3}, {0, 2, 4, 11}}) || !math.IsNaN(joins[3].Height) {
		t.Errorf("%v %v", order, joins)
	}
}
