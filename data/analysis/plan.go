package analysis

import (
	"context"

	"idio/core"
	"idio/data/norms"
)

// Goal is what a planned study should reach.
type Goal struct {
	// Precision is the half-width of the 95% interval, over words, of the idiosyncrasy share.
	Precision float64
	// Reliability is that of a model's deviation on one word.
	Reliability float64
	// Rate is the mean number of replies that one GPU gives in a second; 0 if not known.
	Rate float64
}

// DefaultGoal is one percentage point, and a reliability of 0.9.
var DefaultGoal = Goal{Precision: 0.01, Reliability: 0.9}

// PlanRow is the size of study that one norm needs, with the pilot's models.
type PlanRow struct {
	Norm             string  `col:"norm"`
	PilotWords       int     `col:"pilot_words"`
	PilotPrecision   float64 `col:"pilot_precision,share"`
	PilotReliability float64 `col:"pilot_reliability"`
	Words            float64 `col:"words,whole"`
	Reps             float64 `col:"reps,whole"`
	Replies          float64 `col:"replies,whole"` // from all models; valence takes two for a rating
	GPUHours         float64 `col:"gpu_hours"`
}

// Plan takes the study as a pilot, and sizes one that reaches the goal.
func Plan(ctx context.Context, s *Study, goal Goal) (Result[PlanRow], error) {
	r, err := perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([]PlanRow, error) {
		intervals, err := fromFit(ctx, n, &n.spans, (*core.Fit).Intervals)
		in, reps := intervals.Words, f.RepsFor(goal.Reliability)
		row := PlanRow{Norm: n.ID, PilotWords: f.NumWords(), PilotPrecision: (in.High[core.Idiosyncrasy] - in.Low[core.Idiosyncrasy]) / 2,
			PilotReliability: f.Reliability(float64(f.NumRatings()) / float64(f.NumCells())), Words: f.WordsFor(goal.Precision, reps, in), Reps: reps, GPUHours: nan}
		if row.Replies = row.Words * reps * float64(f.NumModels*len(norms.Questions(n.ID))); goal.Rate > 0 {
			row.GPUHours = row.Replies / goal.Rate / 3600
		}
		return []PlanRow{row}, err
	})
	if goal.Rate == 0 {
		r.Notices = append(r.Notices, "the study has no measured rate, so there are no GPU hours; give one with --rate")
	}
	return r, err
}
