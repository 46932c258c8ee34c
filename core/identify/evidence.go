package identify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An unknown model is taken to give some part of its answers as one of the panel would, and
// the rest as the panel at large. Even for the same model that part is a little under 1, since
// words that are chosen for its quirks exaggerate them.
var likeness = [...]float64{0.25, 0.5, 0.7, 0.95, 0.98, 1}

// strangers is how many entries of likeness count as another model.
const strangers = 3

// Evidence sums the log-likelihoods of an unknown model's answers.
type Evidence struct {
	Ratings int
	sums    [][len(likeness)]float64 // by model
}

// NewEvidence starts with no answers, for a panel of this size.
func NewEvidence(size int) *Evidence { return &Evidence{sums: make([][len(likeness)]float64, size)} }

// Add takes in one answer to the word that was forecast.
func (e *Evidence) Add(p *Profile, f Forecast, answer float64) {
	c := p.category(answer)
	e.Ratings++
	for j, chances := range f.Models {
		for l, like := range likeness {
			e.sums[j][l] += math.Log(like*chances[c] + (1-like)*f.Panel[c])
		}
	}
}

// LogLikelihoods has one entry for each model of the panel, and a last for none of them.
func (e *Evidence) LogLikelihoods() (scores []float64) {
	logMean := func(logs []float64) float64 { return floats.LogSumExp(logs) - math.Log(float64(len(logs))) }
	var others []float64
	for _, sums := range e.sums {
		scores, others = append(scores, logMean(sums[strangers:])), append(others, sums[:strangers]...)
	}
	return append(scores, logMean(others))
}

// Choose picks up to n of the forecast words, each time the one that most lowers Bhattacharyya's
// bound on the chance of confusing two models. It returns their indices, and the bound after each.
func Choose(forecasts []Forecast, n int) (chosen []int, bounds []float64) {
	overlaps := make([][]float64, len(forecasts)) // by pair of models
	for i, f := range forecasts {
		for a, first := range f.Models {
			for _, second := range f.Models[:a] {
				overlap := 0.0
				for c, chance := range first {
					overlap += math.Sqrt(chance * second[c])
				}
				overlaps[i] = append(overlaps[i], overlap)
			}
		}
	}
	if len(forecasts) == 0 || len(overlaps[0]) == 0 {
		return nil, nil
	}
	// Risk is scaled to a sum of 1 at each step, so that it never underflows.
	risk, bound := slices.Repeat([]float64{1}, len(overlaps[0])), 2/float64(len(forecasts[0].Models))
	for range min(n, len(forecasts)) {
		best, least := 0, math.Inf(1)
		for i, overlap := range overlaps {
			if overlap != nil {
				if left := floats.Dot(risk, overlap); left < least {
					best, least = i, left
				}
			}
		}
		floats.Mul(risk, overlaps[best])
		floats.Scale(1/least, risk)
		bound, overlaps[best] = bound*least, nil
		chosen, bounds = append(chosen, best), append(bounds, min(bound, 1))
	}
	return chosen, bounds
}
