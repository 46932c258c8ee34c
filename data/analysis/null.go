package analysis

import (
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"idio/core"
)

// NullOptions choose the test.
type NullOptions struct {
	Runs int
	Seed uint64
	// Fair tests the word-specific variance against models that keep their own use of the
	// scale. Otherwise it is the paper's test of all idiosyncrasy (S6).
	Fair bool
}

// NullRow compares a norm's observed variance with those of studies that have none.
type NullRow struct {
	Norm      string  `col:"norm"`
	Runs      int     `col:"runs"`
	Observed  float64 `col:"observed"`
	Mean      float64 `col:"null_mean"`
	Max       float64 `col:"null_max"`
	P         float64 `col:"p"`
	Z         float64 `col:"z,detail"`
	Share     float64 `col:"share_observed,share"`
	MeanShare float64 `col:"share_null_mean,share"`
	MaxShare  float64 `col:"share_null_max,share"`
	Tested    string  `col:"tested,detail"`

	Variances, Shares []float64 // of the runs
}

// Null tests each norm. A run's draws depend only on the seed, the norm and its number.
func Null(ctx context.Context, s *Study, o NullOptions) (Result[NullRow], error) {
	fits, err := s.fits(WithProgress(ctx, func(float64) {}))
	out, report := Result[NullRow]{Notices: fits.Notices}, progressOf(ctx)
	for i := 0; i < len(s.Norms) && err == nil; i++ {
		var row NullRow
		row, err = s.Norms[i].null(WithProgress(ctx, func(done float64) { report((float64(i) + done) / float64(len(s.Norms))) }), fits.Rows[i], o)
		out.Rows = append(out.Rows, row)
	}
	return out, err
}

func (n *Norm) null(ctx context.Context, f *core.Fit, o NullOptions) (NullRow, error) {
	row := NullRow{Norm: n.ID, Observed: f.Variance[core.Idiosyncrasy], Tested: "idiosyncrasy",
		Mean: nan, Max: nan, P: nan, Z: nan, MeanShare: nan, MaxShare: nan}
	if o.Fair {
		split, err := n.Split(ctx)
		if err != nil {
			return row, err
		}
		row.Observed, row.Tested = split.Excess, "specific"
	}
	if row.Share = row.Observed / f.Total(); !f.Testable() || math.IsNaN(row.Observed) {
		return row, nil
	}
	var run func(context.Context, *rand.Rand) (variance, total float64)
	if o.Fair {
		run = n.Fitted.FairNull(f)
	} else {
		refit := f.Null()
		run = func(ctx context.Context, rng *rand.Rand) (float64, float64) {
			e := refit(ctx, rng)
			return e.Variance[core.Idiosyncrasy], e.Total()
		}
	}
	name := fnv.New64a()
	_, _ = name.Write([]byte(n.ID))
	runs, err := parallel(ctx, o.Runs, func(ctx context.Context, i int) ([2]float64, error) {
		variance, total := run(ctx, rand.New(rand.NewPCG(o.Seed^name.Sum64(), uint64(i))))
		return [2]float64{variance, variance / total}, ctx.Err()
	})
	runs = slices.DeleteFunc(runs, func(r [2]float64) bool { return math.IsNaN(r[0]) })
	if row.Runs = len(runs); row.Runs == 0 {
		return row, err
	}
	row.Variances, row.Shares = Known(runs, func(r [2]float64) float64 { return r[0] }), Known(runs, func(r [2]float64) float64 { return r[1] })
	row.Mean, row.Max, row.P = stat.Mean(row.Variances, nil), floats.Max(row.Variances), core.PValue(row.Observed, row.Variances)
	row.MeanShare, row.MaxShare = stat.Mean(row.Shares, nil), floats.Max(row.Shares)
	row.Z = (row.Observed - row.Mean) / stat.StdDev(row.Variances, nil)
	return row, nil
}
