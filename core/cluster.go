package core

import (
	"math"
	"slices"
)

// Join is one branching of a tree: the leaves From to Middle meet those from Middle to To.
type Join struct {
	From, Middle, To int
	Height           float64 // NaN where nothing is known of their distance
}

// Cluster builds a tree by average linkage. It returns the items in the order of its leaves,
// and the joins over that order, lowest first. Unknown distances are left out of the averages.
func Cluster(items int, distance func(a, b int) float64) (order []int, joins []Join) {
	sum, known, members := square(items), square(items), make([][]int, items)
	for a := range items {
		members[a] = []int{a}
		for b := range a {
			if d := distance(a, b); !math.IsNaN(d) {
				sum[a][b], sum[b][a], known[a][b], known[b][a] = d, d, 1, 1
			}
		}
	}
	for range items - 1 {
		keep, gone, height := -1, -1, nan
		for a := range items {
			for b := a + 1; b < items && members[a] != nil; b++ {
				if members[b] == nil {
					continue
				}
				if d := sum[a][b] / known[a][b]; keep < 0 || d < height || math.IsNaN(height) && !math.IsNaN(d) {
					keep, gone, height = a, b, d
				}
			}
		}
		// For now From names the first leaf, and the others count from it.
		joins = append(joins, Join{keep, len(members[keep]), len(members[keep]) + len(members[gone]), height})
		members[keep], members[gone] = append(members[keep], members[gone]...), nil
		for c := range items {
			sum[keep][c], known[keep][c] = sum[keep][c]+sum[gone][c], known[keep][c]+known[gone][c]
			sum[c][keep], known[c][keep] = sum[keep][c], known[keep][c]
		}
	}
	order = slices.Concat(members...)
	for i, join := range joins {
		from := slices.Index(order, join.From)
		joins[i] = Join{from, from + join.Middle, from + join.To, join.Height}
	}
	return order, joins
}
