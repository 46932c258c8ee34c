package analysis

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"idio/core"
)

// Shares are the four components as fractions of the total variance.
type Shares struct {
	Trait        float64 `col:"share_trait,share"`
	Bias         float64 `col:"share_bias,share"`
	Idiosyncrasy float64 `col:"share_idiosyncrasy,share"`
	Residual     float64 `col:"share_residual,share"`
}

func newShares(c core.Components) Shares {
	return Shares{c[core.Trait], c[core.Bias], c[core.Idiosyncrasy], c[core.Residual]}
}

// Components returns the shares as an array.
func (s Shares) Components() core.Components {
	return core.Components{s.Trait, s.Bias, s.Idiosyncrasy, s.Residual}
}

// meanShares averages shares, not variances, as S5 does.
func meanShares[T interface{ Components() core.Components }](rows []T) Shares {
	var c core.Components
	for i := range c {
		c[i] = Mean(rows, func(r T) float64 { return r.Components()[i] })
	}
	return newShares(c)
}

// Over says what an interval generalises over.
type Over string

// The two kinds of interval.
const (
	OverModels Over = "models and words" // other models like these, on other words like these
	OverWords  Over = "words"            // these very models, on other words like these
)

// VarianceRow is one norm's decomposition.
type VarianceRow struct {
	Norm    string `col:"norm"`
	Ratings int    `col:"n_obs"`
	Words   int    `col:"n_words"`
	Models  int    `col:"n_models"`

	Intercept       float64 `col:"intercept,detail"`
	Criterion       float64 `col:"reml_criterion,detail"`
	VarTrait        float64 `col:"var_trait,detail"`
	VarBias         float64 `col:"var_bias,detail"`
	VarIdiosyncrasy float64 `col:"var_idiosyncrasy,detail"`
	VarResidual     float64 `col:"var_residual,detail"`
	Shares
	// Idiosyncrasy plus residual, which is known even with one rating per cell.
	VarRemainder   float64 `col:"var_idiosyncrasy_plus_residual,detail"`
	ShareRemainder float64 `col:"share_idiosyncrasy_plus_residual,share,detail"`

	// 95% intervals.
	TraitLow         float64 `col:"share_trait_low,share,detail"`
	TraitHigh        float64 `col:"share_trait_high,share,detail"`
	BiasLow          float64 `col:"share_bias_low,share,detail"`
	BiasHigh         float64 `col:"share_bias_high,share,detail"`
	IdiosyncrasyLow  float64 `col:"share_idiosyncrasy_low,share,detail"`
	IdiosyncrasyHigh float64 `col:"share_idiosyncrasy_high,share,detail"`
	ResidualLow      float64 `col:"share_residual_low,share,detail"`
	ResidualHigh     float64 `col:"share_residual_high,share,detail"`
	Over             Over    `col:"interval_over,detail"`
	Interval         core.Interval

	Notice    string `col:"notice,detail"` // why something is unknown
	Dimension string
}

// Variance splits each norm into trait, bias, idiosyncrasy and residual (S5).
func Variance(ctx context.Context, s *Study, over Over) (Result[VarianceRow], error) {
	return perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([]VarianceRow, error) {
		intervals, err := fromFit(ctx, n, &n.spans, (*core.Fit).Intervals)
		in, v := intervals.Models, f.Variance
		if over == OverWords {
			in = intervals.Words
		}
		return []VarianceRow{{
			Norm: n.ID, Ratings: f.NumRatings(), Words: f.NumWords(), Models: f.NumModels, Intercept: f.Intercept, Criterion: f.Criterion,
			VarTrait: v[core.Trait], VarBias: v[core.Bias], VarIdiosyncrasy: v[core.Idiosyncrasy], VarResidual: v[core.Residual],
			Shares: newShares(f.Shares()), VarRemainder: f.Remainder, ShareRemainder: f.Remainder / f.Total(),
			TraitLow: in.Low[core.Trait], TraitHigh: in.High[core.Trait], BiasLow: in.Low[core.Bias], BiasHigh: in.High[core.Bias],
			IdiosyncrasyLow: in.Low[core.Idiosyncrasy], IdiosyncrasyHigh: in.High[core.Idiosyncrasy],
			ResidualLow: in.Low[core.Residual], ResidualHigh: in.High[core.Residual], Over: over, Interval: in,
			Notice: f.Notice, Dimension: n.Dimension,
		}}, err
	})
}

// MeanShares is the mean of the norms' shares: the paper's headline.
func MeanShares(r Result[VarianceRow]) Shares { return meanShares(r.Rows) }

// DimensionRow is the mean of the shares of a dimension's norms.
type DimensionRow struct {
	Dimension string `col:"dimension"`
	Norms     int    `col:"n_norms"` // that have an estimate
	Shares
}

// ByDimension groups norms as Figure 1A does.
func ByDimension(r Result[VarianceRow]) Result[DimensionRow] {
	return summarise(r, func(v VarianceRow) string { return v.Dimension }, func(name string, group []VarianceRow) DimensionRow {
		return DimensionRow{name, len(Known(group, func(v VarianceRow) float64 { return v.Trait })), meanShares(group)}
	})
}

// ModelVarianceRow is one bar of Figure 1A: the norm's trait and residual variances, with the
// model's squared bias and the variance of its BLUPs, scaled to add up to 1.
type ModelVarianceRow struct {
	Model string `col:"model"`
	Norm  string `col:"norm"`
	Shares
	Dimension string `col:"dimension,detail"`
}

// VarianceByModel gives the paper's per-model bars, by norm and then model.
func VarianceByModel(ctx context.Context, s *Study) (Result[ModelVarianceRow], error) {
	return perNorm(ctx, s, func(_ context.Context, n *Norm, f *core.Fit) (rows []ModelVarianceRow, _ error) {
		for j, blups := range byModel(f.Design, f.Effects().BLUP) {
			c := f.Variance
			c[core.Bias], c[core.Idiosyncrasy] = f.Bias[j]*f.Bias[j], stat.Variance(blups, nil)
			floats.Scale(1/floats.Sum(c[:]), c[:])
			rows = append(rows, ModelVarianceRow{n.Fitted.Models[j], n.ID, newShares(c), n.Dimension})
		}
		return rows, nil
	})
}

// ModelsByDimension averages each model's bars within dimensions; Norm then holds the dimension too.
func ModelsByDimension(r Result[ModelVarianceRow]) Result[ModelVarianceRow] {
	return summarise(r, func(v ModelVarianceRow) string { return v.Dimension + "\n" + v.Model },
		func(_ string, group []ModelVarianceRow) ModelVarianceRow {
			return ModelVarianceRow{group[0].Model, group[0].Dimension, meanShares(group), group[0].Dimension}
		})
}

// byModel deals values that run by cell out to their models.
func byModel(d *core.Design, values []float64) [][]float64 {
	dealt := make([][]float64, d.NumModels)
	for j := range dealt {
		dealt[j] = make([]float64, 0, d.NumCells()/d.NumModels)
	}
	for cell, model := range d.Model {
		dealt[model] = append(dealt[model], values[cell])
	}
	return dealt
}

// InfluenceRow is a norm's shares when one model is left out.
type InfluenceRow struct {
	Norm    string `col:"norm"`
	LeftOut string `col:"left_out"`
	Shares
}

// Influence refits each norm without each of its models in turn.
func Influence(ctx context.Context, s *Study) (Result[InfluenceRow], error) {
	type refit struct {
		norm  *Norm
		fit   *core.Fit
		model int
	}
	refits, err := perNorm(WithProgress(ctx, func(float64) {}), s, func(_ context.Context, n *Norm, f *core.Fit) (list []refit, _ error) {
		for j := range n.Fitted.Models {
			list = append(list, refit{n, f, j})
		}
		return list, nil
	})
	if err != nil {
		return Result[InfluenceRow]{}, err
	}
	rows, err := parallel(ctx, len(refits.Rows), func(ctx context.Context, i int) (InfluenceRow, error) {
		r := refits.Rows[i]
		return InfluenceRow{r.norm.ID, r.norm.Fitted.Models[r.model], newShares(r.fit.Without(ctx, r.model).Shares())}, nil
	})
	return Result[InfluenceRow]{rows, refits.Notices}, err
}

// RangeRow is how far one share moves when one model is left out.
type RangeRow struct {
	Norm       string  `col:"norm"`
	Component  string  `col:"component"`
	Min        float64 `col:"share_min,share"`
	MinWithout string  `col:"min_without"`
	Max        float64 `col:"share_max,share"`
	MaxWithout string  `col:"max_without"`
}

// ComponentNames are the components' names, by their index in core.
var ComponentNames = [...]string{"trait", "bias", "idiosyncrasy", "residual"}

// Ranges gives each share's extremes over the refits, four rows to a norm.
func Ranges(r Result[InfluenceRow]) Result[RangeRow] {
	out := Result[RangeRow]{Notices: r.Notices}
	for _, refit := range r.Rows {
		if len(out.Rows) == 0 || out.Rows[len(out.Rows)-1].Norm != refit.Norm {
			for _, name := range ComponentNames {
				out.Rows = append(out.Rows, RangeRow{Norm: refit.Norm, Component: name, Min: nan, Max: nan})
			}
		}
		for i, share := range refit.Components() {
			row := &out.Rows[len(out.Rows)-len(ComponentNames)+i]
			if !math.IsNaN(share) && !(share >= row.Min) {
				row.Min, row.MinWithout = share, refit.LeftOut
			}
			if !math.IsNaN(share) && !(share <= row.Max) {
				row.Max, row.MaxWithout = share, refit.LeftOut
			}
		}
	}
	return out
}
