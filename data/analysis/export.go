package analysis

import (
	"context"
	"iter"

	"idio/core"
	"idio/data"
	"idio/data/table"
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

// CellRow is a cell's BLUP.
type CellRow struct {
	Norm  string  `col:"norm"`
	Model string  `col:"model"`
	Word  string  `col:"word"`
	N     int     `col:"n"`
	Mean  float64 `col:"mean"`
	BLUP  float64 `col:"blup"`
	SE    float64 `col:"se"`
}

func cellRow(n *Norm, f *core.Fit, effects *core.Effects, word, cell int) CellRow {
	return CellRow{n.ID, n.Fitted.Models[f.Model[cell]], n.Fitted.Words[word], f.Count(cell), f.Mean[cell], effects.BLUP[cell], effects.SE(word, cell)}
}

// Cells tabulates every cell's BLUP, by norm, word and model.
func Cells(ctx context.Context, s *Study) (table.Table, error) {
	fits, err := s.fits(ctx)
	return table.Stream(func(yield func(CellRow) bool) {
		for i, f := range fits.Rows {
			n, effects := s.Norms[i], f.Effects()
			for word := range n.Fitted.Words {
				for cell, to := f.Span(word); cell < to; cell++ {
					if !yield(cellRow(n, f, effects, word, cell)) {
						return
					}
				}
			}
		}
	}), err
}
