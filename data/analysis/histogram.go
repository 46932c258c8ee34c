package analysis

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"
)

// Histogram counts values in bins of equal width from Low to High.
type Histogram struct {
	Low, High float64
	Counts    []float64
}

// NewHistogram counts the known values. Those beyond the ends go into the outer bins.
func NewHistogram(values []float64, low, high float64, bins int) Histogram {
	h := Histogram{low, high, make([]float64, bins)}
	for _, v := range values {
		switch place := (v - low) / (high - low); {
		case math.IsNaN(v):
		case math.IsNaN(place):
			h.Counts[bins/2]++
		default:
			h.Counts[int(min(max(place*float64(bins), 0), float64(bins-1)))]++
		}
	}
	return h
}

// BLUPHistograms gives the distribution of each model's BLUPs on a norm, by the model's name.
// All share a range: three and a half times the SD of the norm's BLUPs, either side of 0.
func BLUPHistograms(ctx context.Context, n *Norm, bins int) (map[string]Histogram, error) {
	f, err := n.Fit(ctx)
	if err != nil {
		return nil, err
	}
	histograms, reach := map[string]Histogram{}, 3.5*stat.StdDev(f.Effects().BLUP, nil)
	for j, blups := range byModel(f.Design, f.Effects().BLUP) {
		histograms[n.Fitted.Models[j]] = NewHistogram(blups, -reach, reach, bins)
	}
	return histograms, nil
}
