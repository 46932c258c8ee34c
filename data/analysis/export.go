package analysis

import (
	"iter"

	"idio/data"
)

// Rows yields every valid rating, by norm, condition, word, model and repetition.
func (s *Study) Rows() iter.Seq[data.Row] {
	return func(yield func(data.Row) bool) {
		for _, n := range s.Norms {
			for c, r := range n.Ratings {
				row := data.Row{Norm: n.ID, Condition: data.Condition(c).String()}
				for word := range r.Words {
					for cell, to := r.Span(word); cell < to; cell++ {
						row.Word, row.Model = r.Words[word], r.Models[r.Model[cell]]
						for i := int(r.First[cell]); i < int(r.First[cell+1]); i++ {
							if row.Rep, row.Rating = int(r.Reps[i]), r.Value(i); !yield(row) {
								return
							}
						}
					}
				}
			}
		}
	}
}

// NumRatings is the number of rows that Rows yields.
func (s *Study) NumRatings() (total int) {
	for _, n := range s.Norms {
		total += n.Ratings[data.Stochastic].NumRatings() + n.Ratings[data.Deterministic].NumRatings()
	}
	return total
}
