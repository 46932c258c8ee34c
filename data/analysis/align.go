package analysis

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"idio/core"
	"idio/data"
)

// ErrNoHuman is the error of an analysis that needs human norms and has none.
var ErrNoHuman = errors.New("no human norms for these norms; give a file with --human (idio fetch downloads the paper's)")

// Pair is a model's ratings of a word beside the human value. Ratings are reflected where
// the human scale runs the other way.
type Pair struct {
	Word          string  `col:"word"`
	Human         float64 `col:"human"`
	Mean          float64 `col:"mean"` // of the stochastic repetitions
	Mode          float64 `col:"mode"`
	Deterministic float64 `col:"deterministic"`
}

// Pairs returns, for each of the study's Models, the words of a norm that humans rated too, sorted.
func Pairs(s *Study, n *Norm) [][]Pair {
	pairs, humans := make([][]Pair, len(s.Models)), s.Human[n.ID]
	if humans == nil {
		return pairs
	}
	var models [2][]int
	for c, r := range n.Ratings {
		models[c] = s.indicesOf(r.Models)
	}
	var values []float64
	var next [2]int
	for _, word := range union(n.Ratings[0].Words, n.Ratings[1].Words) {
		human, rated := humans.Values[word]
		for c, r := range n.Ratings {
			if next[c] == len(r.Words) || r.Words[next[c]] != word {
				continue
			}
			for cell, to := r.Span(next[c]); rated && cell < to; cell++ {
				own := &pairs[models[c][r.Model[cell]]]
				if len(*own) == 0 || (*own)[len(*own)-1].Word != word {
					*own = append(*own, Pair{word, human, nan, nan, nan})
				}
				values = r.Values(cell, values[:0])
				for i := 0; n.Reflected && i < len(values); i++ {
					values[i] = n.Min + n.Max - values[i]
				}
				if p := &(*own)[len(*own)-1]; data.Condition(c) == data.Deterministic {
					p.Deterministic = stat.Mean(values, nil)
				} else {
					p.Mean, p.Mode = stat.Mean(values, nil), core.Mode(values)
				}
			}
			next[c]++
		}
	}
	return pairs
}

// AlignRow is one model's agreement with humans on one norm (S8).
type AlignRow struct {
	Model string  `col:"model"`
	Norm  string  `col:"norm"`
	Words int     `col:"n_words"`
	R     float64 `col:"r"` // of the stochastic mean
	Low   float64 `col:"r_low"`
	High  float64 `col:"r_high"`
	Mode  float64 `col:"r_mode"`

	Deterministic float64 `col:"r_deterministic"`
	// Delta is r less r_deterministic, both on the words that have the two conditions.
	Delta     float64 `col:"delta_r"`
	DeltaLow  float64 `col:"delta_r_low,detail"`
	DeltaHigh float64 `col:"delta_r_high,detail"`
	Both      int     `col:"n_words_both,detail"`
}

// Align correlates every model with the human norms, by model and then norm.
func Align(ctx context.Context, s *Study) (Result[AlignRow], error) {
	list := slices.DeleteFunc(slices.Clone(s.Norms), func(n *Norm) bool { return s.Human[n.ID] == nil })
	if len(list) == 0 {
		return Result[AlignRow]{}, ErrNoHuman
	}
	notices := make([]string, len(list))
	parts, err := parallel(ctx, len(list), func(_ context.Context, i int) (rows []AlignRow, _ error) {
		n, humans := list[i], s.Human[list[i].ID]
		for j, pairs := range Pairs(s, n) {
			rows = append(rows, align(s.Models[j], n.ID, pairs))
		}
		matched := 0
		for _, word := range n.Fitted.Words {
			if _, ok := humans.Values[word]; ok {
				matched++
			}
		}
		notices[i] = fmt.Sprintf("%s: %s of %s human words matched (%s, column %s)", n.ID, count(matched), count(len(humans.Values)), filepath.Base(humans.File), humans.Column)
		if n.Reflected && Mean(rows, func(r AlignRow) float64 { return r.R }) < -0.2 {
			notices[i] += "; r is negative, so the ratings may have been stored reflected already: idio expects them as answered"
		}
		return rows, nil
	})
	out := Result[AlignRow]{slices.Concat(parts...), notices}
	slices.SortStableFunc(out.Rows, func(a, b AlignRow) int { return strings.Compare(a.Model, b.Model) })
	if len(list) < len(s.Norms) {
		out.Notices = append(out.Notices, fmt.Sprintf("%d of the %d norms have no human ratings; --human-column NORM=COLUMN assigns a column", len(s.Norms)-len(list), len(s.Norms)))
	}
	return out, err
}

func align(model, norm string, pairs []Pair) AlignRow {
	column := func(value func(Pair) float64) []float64 {
		values := make([]float64, len(pairs))
		for i, p := range pairs {
			values[i] = value(p)
		}
		return values
	}
	human, means := column(func(p Pair) float64 { return p.Human }), column(func(p Pair) float64 { return p.Mean })
	single := column(func(p Pair) float64 { return p.Deterministic })
	r, delta := core.Correlate(human, means), core.CorrelationGain(human, means, single)
	return AlignRow{model, norm, r.N, r.Value, r.Low, r.High, core.Correlate(human, column(func(p Pair) float64 { return p.Mode })).Value,
		core.Correlate(human, single).Value, delta.Value, delta.Low, delta.High, delta.N}
}

// ModelAlignRow is a model's alignment over all norms: Fisher-z means, and the plain mean of Δr.
type ModelAlignRow struct {
	Model         string  `col:"model"`
	Norms         int     `col:"n_norms"`
	Words         int     `col:"n_words"`
	R             float64 `col:"r"`
	Mode          float64 `col:"r_mode"`
	Deterministic float64 `col:"r_deterministic"`
	Delta         float64 `col:"delta_r"`
}

// AlignByModel averages each model's rows.
func AlignByModel(r Result[AlignRow]) Result[ModelAlignRow] {
	return summarise(r, func(a AlignRow) string { return a.Model }, func(model string, group []AlignRow) ModelAlignRow {
		fisher := func(r func(AlignRow) float64) float64 {
			return math.Tanh(Mean(group, func(a AlignRow) float64 { return math.Atanh(min(max(r(a), -0.999), 0.999)) }))
		}
		m := ModelAlignRow{Model: model, R: fisher(func(a AlignRow) float64 { return a.R }), Mode: fisher(func(a AlignRow) float64 { return a.Mode }),
			Deterministic: fisher(func(a AlignRow) float64 { return a.Deterministic }), Delta: Mean(group, func(a AlignRow) float64 { return a.Delta })}
		for _, a := range group {
			if !math.IsNaN(a.R) {
				m.Norms, m.Words = m.Norms+1, m.Words+a.Words
			}
		}
		return m
	})
}
