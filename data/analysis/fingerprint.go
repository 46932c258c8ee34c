package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"idio/core"
	"idio/data"
	"idio/data/norms"
)

// FingerprintRow describes one model on one norm.
type FingerprintRow struct {
	Model  string  `col:"model"`
	Norm   string  `col:"norm"`
	Bias   float64 `col:"bias"`
	BLUPSD float64 `col:"blup_sd"`
	Words  int     `col:"n_words,detail"`
	BiasZ  float64 `col:"bias_z,detail"` // in units of the norm's total SD

	// The model's own variances, which unlike BLUPSD don't mistake noise for individuality.
	Noise         float64 `col:"var_noise"`
	Individuality float64 `col:"var_individuality"`
	Reliability   float64 `col:"reliability"`

	// Its response style.
	Categories int     `col:"n_categories,detail"`
	Entropy    float64 `col:"entropy_bits,detail"`
	Endpoints  float64 `col:"endpoint_rate,share,detail"`
	Midpoint   float64 `col:"midpoint_rate,share,detail"`
	Identical  float64 `col:"identical_rate,share,detail"` // of the cells with repetitions
	Refusals   float64 `col:"refusal_rate,share,detail"`

	Total     float64 // the norm's total variance
	Dimension string
}

// Fingerprints describes every model on every norm, by model and then norm.
func Fingerprints(ctx context.Context, s *Study) (Result[FingerprintRow], error) {
	r, err := perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([]FingerprintRow, error) {
		panel, err := n.Panel(ctx)
		if err != nil {
			return nil, err
		}
		rows := n.styles()
		for j, blups := range byModel(f.Design, f.Effects().BLUP) {
			row := &rows[j]
			row.Model, row.Norm, row.Dimension, row.Total = n.Fitted.Models[j], n.ID, n.Dimension, f.Total()
			row.Bias, row.BiasZ, row.BLUPSD, row.Words = f.Bias[j], f.Bias[j]/math.Sqrt(f.Total()), stat.StdDev(blups, nil), len(blups)
			row.Noise, row.Individuality, row.Reliability = panel.Noise[j], panel.Individuality[j], panel.Reliability[j]
		}
		return rows, nil
	})
	slices.SortStableFunc(r.Rows, func(a, b FingerprintRow) int { return strings.Compare(a.Model, b.Model) })
	return r, err
}

// styles fills in how each model uses the scale.
func (n *Norm) styles() []FingerprintRow {
	r := n.Fitted
	rows, answers := make([]FingerprintRow, r.NumModels), r.Answers()
	repeated := make([]float64, r.NumModels)
	for cell, model := range r.Model {
		from, to := int(r.First[cell]), int(r.First[cell+1])
		same := from + 1
		for same < to && r.Value(same) == r.Value(from) {
			same++
		}
		if to-from > 1 {
			repeated[model]++
			if same == to {
				rows[model].Identical++
			}
		}
	}
	low, high := n.scaleOf(func() [][]data.Answer { return answers })
	for j := range rows {
		row, total := &rows[j], 0.0
		for _, a := range answers[j] {
			total += float64(a.Count)
		}
		for _, a := range answers[j] {
			p := float64(a.Count) / total
			row.Entropy -= p * math.Log2(p)
			switch a.Value {
			case low, high:
				row.Endpoints += p
			case (low + high) / 2:
				row.Midpoint += p
			}
		}
		row.Categories, row.Identical = len(answers[j]), row.Identical/repeated[j]
		at, _ := slices.BinarySearchFunc(r.Tallies, r.Models[j], func(t data.Tally, model string) int { return strings.Compare(t.Model, model) })
		row.Refusals = float64(r.Tallies[at].Refused()) / float64(r.Tallies[at].Total())
	}
	return rows
}

// Scale returns the ends of the norm's scale. An undeclared one runs from the lowest to the
// highest rating, leaving out the rarest thousandth at each end.
func (n *Norm) Scale() (low, high float64) { return n.scaleOf(n.Fitted.Answers) }

func (n *Norm) scaleOf(answers func() [][]data.Answer) (low, high float64) {
	if n.Declared() || n.Fitted.NumRatings() == 0 {
		return n.Min, n.Max
	}
	ends, _ := n.scale.get(context.Background(), func() (ends [2]float64) {
		rare := n.Fitted.NumRatings() / 1000
		var all []data.Answer
		for _, own := range answers() { // what lies between a model's extremes can't be an end
			lowest := min(rare+1, len(own))
			all = append(append(all, own[:lowest]...), own[max(lowest, len(own)-rare-1):]...)
		}
		slices.SortFunc(all, func(a, b data.Answer) int { return cmp.Compare(a.Value, b.Value) })
		for side := range ends {
			for i, seen := 0, 0; seen <= rare; i++ {
				ends[side], seen = all[i].Value, seen+all[i].Count
			}
			slices.Reverse(all)
		}
		return ends
	})
	return ends[0], ends[1]
}

// ModelRow sums up one model over the norms.
type ModelRow struct {
	Model string `col:"model"`
	Norms int    `col:"n_norms"` // in the test of its bias

	// Whether its bias, in units of each norm's total SD, has one direction across norms.
	MeanBiasZ float64 `col:"mean_bias_z"`
	SE        float64 `col:"se"`
	T         float64 `col:"t"`
	P         float64 `col:"p"`
	PAdjusted float64 `col:"p_adjusted"`

	// Means over the norms; the variances are shares of each norm's total.
	Individuality float64 `col:"share_individuality,share"`
	Noise         float64 `col:"share_noise,share"`
	Reliability   float64 `col:"reliability"`
	Entropy       float64 `col:"entropy_bits,detail"`
	Endpoints     float64 `col:"endpoint_rate,share,detail"`
	Midpoint      float64 `col:"midpoint_rate,share,detail"`
	Identical     float64 `col:"identical_rate,share,detail"`
	Refusals      float64 `col:"refusal_rate,share,detail"`
}

// ByModel tests each model's bias for consistency as the authors do: a t test with an error
// pooled over models, adjusted by Benjamini and Hochberg, without the age norms.
func ByModel(r Result[FingerprintRow]) Result[ModelRow] {
	type row = FingerprintRow
	var groups [][]float64
	out := summarise(r, func(f row) string { return f.Model }, func(model string, group []row) ModelRow {
		z := Known(slices.DeleteFunc(slices.Clone(group), func(f row) bool { return f.Dimension == norms.AgeOfAcquisition }),
			func(f row) float64 { return f.BiasZ })

		groups = append(groups, z)
		return ModelRow{Model: model, Norms: len(z),
			Individuality: Mean(group, func(f row) float64 { return f.Individuality / f.Total }),
			Noise:         Mean(group, func(f row) float64 { return f.Noise / f.Total }),
			Reliability:   Mean(group, func(f row) float64 { return f.Reliability }),
			Entropy:       Mean(group, func(f row) float64 { return f.Entropy }),
			Endpoints:     Mean(group, func(f row) float64 { return f.Endpoints }),
			Midpoint:      Mean(group, func(f row) float64 { return f.Midpoint }),
			Identical:     Mean(group, func(f row) float64 { return f.Identical }),
			Refusals:      Mean(group, func(f row) float64 { return f.Refusals })}
	})
	for j, test := range core.CompareMeans(groups) {
		m := &out.Rows[j]
		m.MeanBiasZ, m.SE, m.T, m.P, m.PAdjusted = test.Mean, test.SE, test.T, test.P, test.Adjusted
	}
	return out
}
