package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"idio/core"
	"idio/core/identify"
)

// NoneOfThese is the candidate that stands for any model outside the study.
const NoneOfThese = "none of these"

// fewRatings is the number below which an identification comes with a warning.
const fewRatings = 50

func (n *Norm) identifier(ctx context.Context) (*identify.Profile, error) {
	return n.profile.get(ctx, func() *identify.Profile { return identify.NewProfile(&n.Fitted.Design, n.Fitted.Value) })
}

// CandidateRow is one possible source of an unknown model's ratings.
type CandidateRow struct {
	Unknown string `col:"unknown"`
	Rank    int    `col:"rank"`
	Model   string `col:"model"`
	Ratings int    `col:"n_ratings"`
	// LogScore is the mean log-probability that the candidate gives to the ratings.
	LogScore float64 `col:"log_score"`
	// Probability takes all candidates as equally likely beforehand, and ratings as independent.
	Probability float64 `col:"probability"`
}

// Identify ranks the study's models, and NoneOfThese, as the source of each model in the probe.
func Identify(ctx context.Context, s, probe *Study) (Result[CandidateRow], error) {
	evidence := make([]*identify.Evidence, len(probe.Models))
	for u := range evidence {
		evidence[u] = identify.NewEvidence(len(s.Models))
	}
	for _, unknown := range probe.Norms {
		n, r := s.Norm(unknown.ID), unknown.Fitted
		if n == nil {
			continue
		}
		profile, err := n.identifier(ctx)
		if err != nil {
			return Result[CandidateRow]{}, err
		}
		place, unknowns := s.indicesOf(n.Fitted.Models), probe.indicesOf(r.Models)
		for word, name := range r.Words {
			if at := n.Fitted.WordIndex(name); at >= 0 && ctx.Err() == nil {
				forecast := profile.Forecast(at, place, len(s.Models))
				for cell, to := r.Span(word); cell < to; cell++ {
					for _, answer := range r.Values(cell, nil) {
						evidence[unknowns[r.Model[cell]]].Add(profile, forecast, answer)
					}
				}
			}
		}
	}
	var out Result[CandidateRow]
	candidates := append(slices.Clone(s.Models), NoneOfThese)
	for u, e := range evidence {
		if e.Ratings < fewRatings {
			out.Notices = append(out.Notices, fmt.Sprintf("%s has only %d ratings of the study's norms and words; about 100 are needed to be sure", probe.Models[u], e.Ratings))
		}
		if e.Ratings == 0 {
			continue
		}
		scores, first := e.LogLikelihoods(), len(out.Rows)
		for j, score := range scores {
			out.Rows = append(out.Rows, CandidateRow{Unknown: probe.Models[u], Model: candidates[j], Ratings: e.Ratings,
				LogScore: score / float64(e.Ratings), Probability: math.Exp(score - floats.LogSumExp(scores))})
		}
		slices.SortStableFunc(out.Rows[first:], func(a, b CandidateRow) int { return cmp.Compare(b.LogScore, a.LogScore) })
		for i := range scores {
			out.Rows[first+i].Rank = i + 1
		}
	}
	if len(out.Rows) == 0 {
		return out, cmp.Or(ctx.Err(), errors.New("the unknown model rated none of the study's words on any of its norms; identify without --probe lists the words to ask for"))
	}
	return out, ctx.Err()
}

// TellingRow is a word that tells the models apart on a norm. The table is a word list that elicit takes.
type TellingRow struct {
	Word string `col:"word"`
	Norm string `col:"norm"`
	// Spread is the standard deviation of the models' mean ratings.
	Spread float64 `col:"spread"`
	// Bound limits the chance of confusing two models after one rating of this and each earlier word.
	Bound float64 `col:"error_bound"`
}

// TellingWords chooses the top words that, together, best tell the study's models apart.
func TellingWords(ctx context.Context, s *Study, top int) (Result[TellingRow], error) {
	type candidate struct {
		TellingRow
		forecast identify.Forecast
	}
	// The choice is among the words on which the models spread most: as many as memory allows for all pairs of models.
	pool := max(min(max(4000, 4*top), 1<<25/max(len(s.Models)*len(s.Models), 1)), top)/max(len(s.Norms), 1) + 1
	found, err := perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) (list []candidate, _ error) {
		profile, err := n.identifier(ctx)
		if err != nil {
			return nil, err
		}
		widest := topCells{keep: pool, floor: math.Inf(-1)}
		for word := range f.NumWords() {
			if from, to := f.Span(word); to-from > 1 {
				widest.add(rankedCell{key: stat.StdDev(f.Mean[from:to], nil), cell: uint32(word)})
			}
		}
		widest.trim()
		place := s.indicesOf(n.Fitted.Models)
		for _, w := range widest.cells {
			list = append(list, candidate{TellingRow{Word: n.Fitted.Words[w.cell], Norm: n.ID, Spread: w.key}, profile.Forecast(int(w.cell), place, len(s.Models))})
		}
		return list, nil
	})
	forecasts := make([]identify.Forecast, len(found.Rows))
	for i, c := range found.Rows {
		forecasts[i] = c.forecast
	}
	var out Result[TellingRow]
	chosen, bounds := identify.Choose(forecasts, top)
	for i, at := range chosen {
		out.Rows = append(out.Rows, found.Rows[at].TellingRow)
		out.Rows[i].Bound = bounds[i]
	}
	if err == nil && len(chosen) == 0 {
		err = errors.New("no word was rated by two models, so none can tell them apart")
	}
	return out, err
}
