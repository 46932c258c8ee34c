package analysis_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"idio/data"
	"idio/data/analysis"
	"idio/data/example"
)

// holdOut splits a study into a panel of its first repetitions and the rows of the others.
func holdOut(t *testing.T, s *analysis.Study, firstHeld int) (panel *analysis.Study, held map[[2]string][]data.Row) {
	var kept []data.Row
	held = map[[2]string][]data.Row{}
	for row := range s.Rows() {
		if key := [2]string{row.Norm, row.Word}; row.Condition == "stochastic" && row.Rep >= firstHeld {
			held[key] = append(held[key], row)
		} else {
			kept = append(kept, row)
		}
	}
	return generate(t, slices.Values(kept)), held
}

// verdicts identifies each model from each held-out repetition of the words by itself.
func verdicts(t *testing.T, panel *analysis.Study, held map[[2]string][]data.Row, words []analysis.TellingRow, only string) (first, best map[[2]string]string) {
	var rows []data.Row
	for _, w := range words {
		for _, row := range held[[2]string{w.Norm, w.Word}] {
			if only == "" || row.Model == only {
				row.Model += string(rune('A' + row.Rep))
				rows = append(rows, row)
			}
		}
	}
	first, best = map[[2]string]string{}, map[[2]string]string{}
	for _, r := range slices.Backward(must(analysis.Identify(t.Context(), panel, generate(t, slices.Values(rows)))).Rows) {
		key := [2]string{r.Unknown[:len(r.Unknown)-1], r.Unknown}
		if first[key] = r.Model; r.Model != analysis.NoneOfThese {
			best[key] = r.Model
		}
	}
	return first, best
}

func accuracy(verdicts map[[2]string]string) (right float64) {
	for key, model := range verdicts {
		if key[0] == model {
			right++
		}
	}
	return right / float64(len(verdicts))
}

func checkIdentify(t *testing.T, s *analysis.Study, firstHeld int, strangersCaught float64) {
	panel, held := holdOut(t, s, firstHeld)
	telling := must(analysis.TellingWords(t.Context(), panel, 200)).Rows
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{10, 25, 50, 100, 200} {
		first, best := verdicts(t, panel, held, telling[:n], "")
		var random []analysis.TellingRow
		for range n {
			random = append(random, analysis.TellingRow{Norm: s.Norms[rng.IntN(len(s.Norms))].ID, Word: s.Words()[rng.IntN(len(s.Words()))]})
		}
		byChance, _ := verdicts(t, panel, held, slices.Compact(random), "")
		t.Logf("%3d ratings, %d trials: %.1f%% right with chosen words (%.1f%% if a model must be named), %.1f%% with random ones",
			n, len(first), 100*accuracy(first), 100*accuracy(best), 100*accuracy(byChance))
		if n >= 100 && accuracy(first) < 0.95 {
			t.Errorf("only %.1f%% right from %d chosen ratings", 100*accuracy(first), n)
		}
	}
	caught, trials := 0.0, 0.0
	for j, stranger := range s.Models {
		others := must(panel.Select(t.Context(), analysis.Selection{Models: slices.Delete(slices.Clone(s.Models), j, j+1)}))
		first, _ := verdicts(t, others, held, must(analysis.TellingWords(t.Context(), others, 100)).Rows, stranger)
		for _, model := range first {
			if trials++; model == analysis.NoneOfThese {
				caught++
			}
		}
	}
	if t.Logf("a model left out of the panel gets %q in %.1f%% of %v trials", analysis.NoneOfThese, 100*caught/trials, trials); caught/trials < strangersCaught {
		t.Errorf("that is under %v", strangersCaught)
	}
}

func TestIdentifySimulatedModels(t *testing.T) { checkIdentify(t, generate(t, example.Rows()), 4, 0.8) }

func TestIdentifyRealModels(t *testing.T) {
	s := open(t, public(t, "grounding-gap/ratings.parquet"))
	checkIdentify(t, s, int(slices.Min(s.Norms[0].Fitted.Reps))+5, 0.7)
}
