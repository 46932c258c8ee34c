package core

import "math"

// Reliability is the part of the variance of a cell's deviation that would repeat, with this many repetitions.
func (e Estimate) Reliability(reps float64) float64 {
	return e.Variance[Idiosyncrasy] / (e.Variance[Idiosyncrasy] + e.Variance[Residual]/reps)
}

// RepsFor is the number of repetitions that reaches a reliability. It is at least the two
// that tell idiosyncrasy from residual.
func (e Estimate) RepsFor(reliability float64) float64 {
	if !(e.Variance[Idiosyncrasy] > 0) {
		return nan
	}
	return max(math.Ceil(reliability/(1-reliability)*e.Variance[Residual]/e.Variance[Idiosyncrasy]), 2)
}

// WordsFor is the number of words at which the idiosyncrasy share's interval over words has
// a wanted half-width. It scales the pilot's own interval, which assumes no distribution,
// and uses normal theory only for the change in repetitions.
func (f *Fit) WordsFor(halfWidth, reps float64, pilot Interval) float64 {
	models := float64(f.NumCells()) / float64(f.NumWords())
	variance := func(reps float64) float64 { // of the share, per word, from its three mean squares
		v, share := f.Variance, f.Shares()[Idiosyncrasy]
		cell := reps*v[Idiosyncrasy] + v[Residual]
		byWord := share / (models * reps) * (cell + models*reps*v[Trait])
		byCell := (1 - share + share/models) / reps * cell
		byRating := ((1-share)/reps + share) * v[Residual]
		return byWord*byWord + byCell*byCell/(models-1) + byRating*byRating/(models*(reps-1))
	}
	now := (pilot.High[Idiosyncrasy] - pilot.Low[Idiosyncrasy]) / 2 / halfWidth
	return math.Ceil(float64(f.NumWords()) * now * now * variance(reps) / variance(float64(f.NumRatings())/float64(f.NumCells())))
}
