package analysis

import (
	"context"
	"slices"
	"strings"

	"idio/data"
)

// AuditRow accounts for one model's rows on one norm in one condition. Valid and the six
// counts after it add up to Rows.
type AuditRow struct {
	Model      string `col:"model"`
	Norm       string `col:"norm"`
	Condition  string `col:"condition"`
	Rows       int    `col:"n_rows"`
	Valid      int    `col:"n_valid"`
	Unparsed   int    `col:"n_unparsed"`
	Refused    int    `col:"n_refused"`
	OutOfScale int    `col:"n_out_of_scale"`
	Duplicate  int    `col:"n_duplicate"`
	// Surplus rows have a rating that is not used: past the cap, unpaired, or of a dropped word.
	Surplus int `col:"n_surplus"`

	SafetyRefused int `col:"n_refused_safety,detail"`
	Unpaired      int `col:"n_surplus_unpaired,detail"`
	Dropped       int `col:"n_surplus_dropped,detail"`
	Retried       int `col:"n_retried,detail"`
	Differ        int `col:"n_differ_from_stored,detail"`
	Ratings       int `col:"n_ratings,detail"` // fewer than Valid for valence, which takes two rows

	Words    int     `col:"n_words,detail"` // with a valid rating
	Coverage float64 `col:"coverage,share"` // of the words that any model was asked on this norm
	// Words by their number of valid ratings.
	Reps0    int `col:"n_words_0_reps,detail"`
	Reps1    int `col:"n_words_1_reps,detail"`
	Reps2    int `col:"n_words_2_reps,detail"`
	Reps3    int `col:"n_words_3_reps,detail"`
	Reps4    int `col:"n_words_4_reps,detail"`
	Reps5    int `col:"n_words_5_reps,detail"`
	RepsMore int `col:"n_words_more_reps,detail"`
}

// Audit accounts for every row, by model, norm and condition.
func Audit(ctx context.Context, s *Study) (Result[AuditRow], error) {
	parts, err := parallel(ctx, len(s.Norms), func(_ context.Context, i int) (rows []AuditRow, _ error) {
		n := s.Norms[i]
		asked := max(n.Ratings[0].WordsSeen, n.Ratings[1].WordsSeen)
		for c, r := range n.Ratings {
			type counts struct {
				byReps         [7]int
				words, ratings int
			}
			all := make([]counts, r.NumModels)
			for cell, model := range r.Model {
				all[model].byReps[min(r.Count(cell), 6)]++
				all[model].words++
				all[model].ratings += r.Count(cell)
			}
			for _, t := range r.Tallies {
				var own counts
				if j := r.ModelIndex(t.Model); j >= 0 {
					own = all[j]
				}
				by := own.byReps
				rows = append(rows, AuditRow{t.Model, n.ID, data.Condition(c).String(), t.Total(), t.Rows[data.Valid], t.Rows[data.Unparsed],
					t.Refused(), t.Rows[data.OutOfScale], t.Rows[data.Duplicate], t.Rows[data.Surplus] + t.Rows[data.Unpaired] + t.Rows[data.Dropped],
					t.Rows[data.SafetyRefusal], t.Rows[data.Unpaired], t.Rows[data.Dropped], t.Retried, t.Differ, own.ratings,
					own.words, float64(own.words) / float64(asked), asked - own.words, by[1], by[2], by[3], by[4], by[5], by[6]})
			}
		}
		return rows, nil
	})
	rows := slices.Concat(parts...)
	slices.SortStableFunc(rows, func(a, b AuditRow) int { return strings.Compare(a.Model, b.Model) })
	return Result[AuditRow]{Rows: rows}, err
}
