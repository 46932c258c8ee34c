package analysis

import (
	"context"
	"fmt"
	"math"

	"idio/core"
	"idio/core/ridge"
)

// Bases are what specificity can be computed on: BLUPs, mean ratings, or the word-specific
// part of the BLUPs.
var Bases = []string{"blups", "ratings", "specific"}

// SpecificityRow says how well a model's values on a norm are predicted from the other norms.
type SpecificityRow struct {
	Model      string  `col:"model"`
	Norm       string  `col:"norm"`
	Words      int     `col:"n_words"`
	Within     float64 `col:"within_r2"` // from its own values
	Cross      float64 `col:"cross_r2"`  // the mean from each other model's
	Ratio      float64 `col:"ratio"`
	Difference float64 `col:"difference"`
	Rival      string  `col:"best_rival,detail"`
	RivalR2    float64 `col:"best_rival_r2,detail"`

	R2 []float64 // from each of the study's Models
}

// Specificity runs the paper's cross-norm prediction (S7) on one of the Bases.
func Specificity(ctx context.Context, s *Study, basis string) (Result[SpecificityRow], error) {
	values, err := perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([][]float64, error) {
		switch basis {
		case "ratings":
			return [][]float64{f.Mean}, nil
		case "specific":
			split, err := n.Split(ctx)
			if err != nil {
				return nil, err
			}
			return [][]float64{split.Effect}, nil
		}
		return [][]float64{f.Effects().BLUP}, nil
	})
	out := Result[SpecificityRow]{Notices: values.Notices}
	if err != nil {
		return out, err
	}
	// A norm without values would leave no word complete, so it is no predictor.
	var used []int
	place, models := make([]int, len(s.Norms)), make([][]int, len(s.Norms))
	for i, v := range values.Rows {
		if place[i], models[i] = -1, s.indicesOf(s.Norms[i].Fitted.Models); len(v) > 0 && !math.IsNaN(v[0]) {
			place[i], used = len(used), append(used, i)
		}
	}
	if len(used) < 2 || len(s.Models) < 2 {
		out.Notices = append(out.Notices, "specificity needs at least two models, and two norms that have "+basis)
	}
	own := s.vocabulary().own
	scores, err := ridge.Scores(ctx, ridge.Data{Words: len(s.Words()), Models: len(s.Models), Norms: len(used),
		Row: func(word int, to []ridge.Entry) []ridge.Entry {
			for k, i := range used {
				if at := own[i][word]; at >= 0 {
					r := s.Norms[i].Fitted
					for cell, end := r.Span(int(at)); cell < end; cell++ {
						to = append(to, ridge.Entry{Model: int32(models[i][r.Model[cell]]), Norm: int32(k), Value: values.Rows[i][cell]})
					}
				}
			}
			return to
		}})
	if err != nil {
		return out, err
	}
	few := 0
	for target, model := range s.Models {
		for i, n := range s.Norms {
			row := SpecificityRow{Model: model, Norm: n.ID, R2: make([]float64, len(s.Models))}
			for predictor := range row.R2 {
				if row.R2[predictor] = nan; place[i] >= 0 {
					row.R2[predictor], row.Words = scores[predictor][target][place[i]].R2, scores[target][target][place[i]].Words
				}
			}
			if row.compare(s.Models, target); place[i] >= 0 && row.Words < ridge.MinWords {
				few++
			}
			out.Rows = append(out.Rows, row)
		}
	}
	if few > 0 {
		out.Notices = append(out.Notices, fmt.Sprintf("%d rows have no R²: their model has under %d words that it rated on every norm", few, ridge.MinWords))
	}
	return out, nil
}

func (r *SpecificityRow) compare(models []string, target int) {
	var others []float64
	r.Within, r.RivalR2, r.Ratio = r.R2[target], nan, nan
	for j, r2 := range r.R2 {
		if j != target && !math.IsNaN(r2) {
			if others = append(others, r2); !(r2 <= r.RivalR2) {
				r.Rival, r.RivalR2 = models[j], r2
			}
		}
	}
	r.Cross = Mean(others, func(v float64) float64 { return v })
	if r.Difference = r.Within - r.Cross; r.Cross > 0 {
		r.Ratio = r.Within / r.Cross
	}
}

// ModelSpecificityRow is one bar of Figure 1B.
type ModelSpecificityRow struct {
	Model      string  `col:"model"`
	Ratio      float64 `col:"ratio"` // the mean of the ratios that exist, as in the paper
	Ratios     int     `col:"n_ratios"`
	Within     float64 `col:"within_r2"`
	Cross      float64 `col:"cross_r2"`
	Difference float64 `col:"difference"`
	// RatioOfMeans is not thrown by one norm whose cross R² is near 0.
	RatioOfMeans float64 `col:"ratio_of_means"`

	R2 []float64 // the mean over norms, from each of the study's Models
}

// SpecificityByModel averages each model's rows.
func SpecificityByModel(r Result[SpecificityRow]) Result[ModelSpecificityRow] {
	type row = SpecificityRow
	return summarise(r, func(s row) string { return s.Model }, func(model string, group []row) ModelSpecificityRow {
		ratio := func(s row) float64 { return s.Ratio }
		m := ModelSpecificityRow{Model: model, Ratio: Mean(group, ratio), Ratios: len(Known(group, ratio)), RatioOfMeans: nan,
			Within: Mean(group, func(s row) float64 { return s.Within }), Cross: Mean(group, func(s row) float64 { return s.Cross }),
			Difference: Mean(group, func(s row) float64 { return s.Difference })}
		if m.Cross > 0 {
			m.RatioOfMeans = m.Within / m.Cross
		}
		for j := range group[0].R2 {
			m.R2 = append(m.R2, Mean(group, func(s row) float64 { return s.R2[j] }))
		}
		return m
	})
}
