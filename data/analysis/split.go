package analysis

import (
	"context"

	"idio/core"
)

// SplitRow divides a norm's idiosyncrasy into scale use and word-specific disagreement.
type SplitRow struct {
	Norm         string  `col:"norm"`
	Idiosyncrasy float64 `col:"share_idiosyncrasy,share"`
	ScaleUse     float64 `col:"share_scale_use,share"`
	Specific     float64 `col:"share_specific,share"`
	VarScaleUse  float64 `col:"var_scale_use"`
	VarSpecific  float64 `col:"var_specific"`
}

// Split takes a curve per model out of each norm's idiosyncrasy.
func Split(ctx context.Context, s *Study) (Result[SplitRow], error) {
	return perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([]SplitRow, error) {
		split, err := n.Split(ctx)
		if err != nil {
			return nil, err
		}
		return []SplitRow{{n.ID, f.Shares()[core.Idiosyncrasy], split.ScaleUse / f.Total(), split.Specific / f.Total(), split.ScaleUse, split.Specific}}, nil
	})
}

// CurveRow is one point of a model's curve against consensus.
type CurveRow struct {
	Norm      string  `col:"norm"`
	Model     string  `col:"model"`
	Consensus float64 `col:"consensus"`
	Rating    float64 `col:"mean"`
	Words     int     `col:"n_words"`
}

// Curves gives each model's mean rating at each level of consensus.
func Curves(ctx context.Context, s *Study) (Result[CurveRow], error) {
	return perNorm(ctx, s, func(ctx context.Context, n *Norm, _ *core.Fit) (rows []CurveRow, _ error) {
		split, err := n.Split(ctx)
		if err != nil {
			return nil, err
		}
		for j, curve := range split.Curves {
			for _, p := range curve {
				rows = append(rows, CurveRow{n.ID, n.Fitted.Models[j], p.Consensus, p.Rating, p.Words})
			}
		}
		return rows, nil
	})
}
