package analysis

import (
	"context"
	"math"
	"slices"

	"idio/core"
)

// ComparisonRow sets two models side by side on one norm.
type ComparisonRow struct {
	Norm      string  `col:"norm"`
	Model     string  `col:"model"`
	Other     string  `col:"other"`
	Words     int     `col:"n_words"` // that both rated
	Bias      float64 `col:"bias"`
	OtherBias float64 `col:"other_bias"`
	R         float64 `col:"r"`        // of their mean ratings
	Distance  float64 `col:"distance"` // as in Kinship
}

// eachShared visits the cells of the words that two models both rated.
func (n *Norm) eachShared(model, other string, visit func(word, cell, otherCell int)) {
	r := n.Fitted
	a, b := r.ModelIndex(model), r.ModelIndex(other)
	for word := 0; word < r.NumWords() && a >= 0 && b >= 0; word++ {
		if i, j := r.Cell(word, a), r.Cell(word, b); i >= 0 && j >= 0 {
			visit(word, i, j)
		}
	}
}

// Compare gives a row for each norm on which both models have ratings.
func Compare(ctx context.Context, s *Study, model, other string) (Result[ComparisonRow], error) {
	return perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([]ComparisonRow, error) {
		a, b := n.Fitted.ModelIndex(model), n.Fitted.ModelIndex(other)
		panel, err := n.Panel(ctx)
		if err != nil || a < 0 || b < 0 {
			return nil, err
		}
		var x, y []float64
		n.eachShared(model, other, func(_, i, j int) { x, y = append(x, f.Mean[i]), append(y, f.Mean[j]) })
		return []ComparisonRow{{n.ID, model, other, len(x), f.Bias[a], f.Bias[b], core.Correlate(x, y).Value, panel.Distance[a][b] / f.Total()}}, nil
	})
}

// DifferenceRow is a word as two models rate it.
type DifferenceRow struct {
	Norm      string  `col:"norm"`
	Word      string  `col:"word"`
	Model     string  `col:"model"`
	Other     string  `col:"other"`
	Mean      float64 `col:"mean"`
	OtherMean float64 `col:"other_mean"`
	// Difference is that of their BLUPs, so their offsets are not in it. With one rating to a
	// cell, it is that of their deviations.
	Difference float64 `col:"blup_difference"`
}

// Differences ranks the words of the study's norms by how far two models differ on them.
func Differences(ctx context.Context, s *Study, model, other string) (Result[DifferenceRow], error) {
	sources, err := s.cellSources(ctx)
	out := Result[DifferenceRow]{Notices: sources.Notices}
	for _, c := range sources.Rows {
		c.eachShared(model, other, func(word, i, j int) {
			out.Rows = append(out.Rows, DifferenceRow{c.ID, c.Fitted.Words[word], model, other, c.fit.Mean[i], c.fit.Mean[j], c.effect(word, i) - c.effect(word, j)})
		})
	}
	out.Rows = bySize(out.Rows, 0, func(r DifferenceRow) float64 { return r.Difference })
	return out, err
}

// bySize returns the top rows (0 for all) by the size of a value. Ties keep their order, and
// unknown values come last.
func bySize[T any](rows []T, top int, value func(T) float64) []T {
	ranks := topCells{keep: top, floor: math.Inf(-1)}
	for i, row := range rows {
		size := math.Abs(value(row))
		if math.IsNaN(size) {
			size = -1
		}
		if size > ranks.floor {
			ranks.add(rankedCell{key: size, cell: uint32(i)})
		}
	}
	ranks.trim()
	sorted := make([]T, len(ranks.cells))
	for i, rank := range ranks.cells {
		sorted[i] = rows[rank.cell]
	}
	return sorted
}

// OddRow is one of a model's oddest words on one norm.
type OddRow struct {
	Model string  `col:"model"`
	Word  string  `col:"word"`
	Norm  string  `col:"norm"`
	BLUP  float64 `col:"blup"`
	// Scaled is the BLUP in units of the norm's idiosyncrasy SD, which makes norms comparable.
	Scaled float64 `col:"blup_in_sd"`
}

// Oddest finds a model's top words by the sum of their squared scaled BLUPs. Each has a row for
// every norm of the study, in order.
func Oddest(ctx context.Context, s *Study, model string, top int) (Result[OddRow], error) {
	sources, err := s.cellSources(ctx)
	if err != nil {
		return Result[OddRow]{}, err
	}
	v, models := s.vocabulary(), make([]int, len(s.Norms))
	for k, n := range s.Norms {
		models[k] = n.Fitted.ModelIndex(model)
	}
	at := func(word, k int) (blup, scaled float64) {
		c, own := &sources.Rows[k], int(v.own[k][word])
		if own < 0 || models[k] < 0 || c.fit.Cell(own, models[k]) < 0 {
			return nan, nan
		}
		blup = c.effects.BLUP[c.fit.Cell(own, models[k])]
		return blup, blup / math.Sqrt(c.fit.Variance[core.Idiosyncrasy])
	}
	oddness, words := make([]float64, len(v.words)), make([]int, len(v.words))
	for k := range s.Norms {
		for word := range words {
			if _, scaled := at(word, k); !math.IsNaN(scaled) {
				oddness[word] += scaled * scaled
			}
			words[word] = word
		}
	}
	words = slices.DeleteFunc(words, func(word int) bool { return oddness[word] == 0 })
	out := Result[OddRow]{Notices: sources.Notices}
	for _, word := range bySize(words, top, func(word int) float64 { return oddness[word] }) {
		for k, n := range s.Norms {
			blup, scaled := at(word, k)
			out.Rows = append(out.Rows, OddRow{model, v.words[word], n.ID, blup, scaled})
		}
	}
	return out, ctx.Err()
}

// PredictionRow is one cell of the matrix behind the specificity ratios.
type PredictionRow struct {
	Model     string  `col:"model"`
	Predictor string  `col:"predictor"`
	R2        float64 `col:"r2"` // the mean over norms
}

// Predictions lists that matrix.
func Predictions(r Result[ModelSpecificityRow]) Result[PredictionRow] {
	out := Result[PredictionRow]{Notices: r.Notices}
	for _, target := range r.Rows {
		for j, predictor := range r.Rows {
			out.Rows = append(out.Rows, PredictionRow{target.Model, predictor.Model, target.R2[j]})
		}
	}
	return out
}
