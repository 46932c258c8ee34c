package analysis

import (
	"context"

	"idio/core"
)

// KinRow is how far two models disagree, net of their offsets and noise.
type KinRow struct {
	Model string `col:"model"`
	Other string `col:"other"`
	// Distance is the variance of their difference as a share of a norm's total variance, averaged over norms.
	Distance float64 `col:"distance"`
	// Joined is the height at which the tree joins the two.
	Joined float64 `col:"tree_height"`
	Norms  int     `col:"n_norms"`
}

// Kin is every pair of models, in the order of their tree.
type Kin struct {
	Result[KinRow]
	Models   []string    // in the order of the tree's leaves
	Distance [][]float64 // in that order
	Tree     []core.Join // over that order
}

// Kinship measures the distances between models, and clusters them by average linkage.
func Kinship(ctx context.Context, s *Study) (Kin, error) {
	type scaled struct {
		distance [][]float64
		total    float64
		index    []int // of each of the study's models in this norm, plus one
	}
	byNorm, err := perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([]scaled, error) {
		panel, err := n.Panel(ctx)
		if err != nil {
			return nil, err
		}
		index := make([]int, len(s.Models))
		for j, at := range s.indicesOf(n.Fitted.Models) {
			index[at] = j + 1
		}
		return []scaled{{panel.Distance, f.Total(), index}}, nil
	})
	between := func(a, b int) func(scaled) float64 {
		return func(n scaled) float64 {
			if n.index[a] == 0 || n.index[b] == 0 {
				return nan
			}
			return n.distance[n.index[a]-1][n.index[b]-1] / n.total
		}
	}
	distance := func(a, b int) float64 { return Mean(byNorm.Rows, between(a, b)) }
	order, tree := core.Cluster(len(s.Models), distance)
	kin := Kin{Result: Result[KinRow]{Notices: byNorm.Notices}, Tree: tree}
	for i, a := range order {
		kin.Models, kin.Distance = append(kin.Models, s.Models[a]), append(kin.Distance, make([]float64, len(order)))
		for j, b := range order {
			kin.Distance[i][j] = distance(a, b)
		}
	}
	for _, join := range tree {
		for i := join.From; i < join.Middle; i++ {
			for j := join.Middle; j < join.To; j++ {
				kin.Rows = append(kin.Rows, KinRow{kin.Models[i], kin.Models[j], kin.Distance[i][j], join.Height, len(Known(byNorm.Rows, between(order[i], order[j])))})
			}
		}
	}
	return kin, err
}
