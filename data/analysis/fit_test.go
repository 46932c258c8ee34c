package analysis_test

import (
	"flag"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"idio/core"
	"idio/data"
	"idio/data/analysis"
	"idio/data/simulate"
)

func TestMain(m *testing.M) {
	must(0, flag.Set("rapid.seed", "1"))
	must(0, flag.Set("rapid.nofailfile", "true"))
	os.Exit(m.Run())
}

func anyDesign(r *rapid.T) simulate.Study {
	var v core.Components
	for i := range v {
		v[i] = rapid.SampledFrom([]float64{0.01, 0.3, 1, 20}).Draw(r, analysis.ComponentNames[i])
	}
	return design(rapid.IntRange(5, 40).Draw(r, "words"), rapid.IntRange(3, 7).Draw(r, "models"), rapid.IntRange(2, 5).Draw(r, "reps"), v, rapid.IntMin(0).Draw(r, "seed"))
}

func TestBalancedFitIsTheAnalysisOfVariance(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		d := anyDesign(r)
		s := simulated(t, d)
		f, words, models, reps := fitOf(t, s), len(d.Words), len(d.Models), float64(d.Reps)
		byWord, byModel, within := make([]float64, words), make([]float64, models), 0.0
		for cell, mean := range f.Mean {
			byWord[cell/models] += mean / float64(models)
			byModel[cell%models] += mean / float64(words)
			within += stat.Variance(s.Norms[0].Fitted.Values(cell, nil), nil) / float64(len(f.Mean))
		}
		interaction := 0.0
		for cell, mean := range f.Mean {
			interaction += math.Pow(mean-byWord[cell/models]-byModel[cell%models]+stat.Mean(f.Mean, nil), 2) / float64((words-1)*(models-1))
		}
		want := core.Components{stat.Variance(byWord, nil) - interaction/float64(models), stat.Variance(byModel, nil) - interaction/float64(words), interaction - within/reps, within}
		if floats.Min(want[:]) < 0 {
			if !slices.Contains(f.Variance[:], 0) {
				r.Errorf("moments give %v, but no variance of %v is 0", want, f.Variance)
			}
			return
		}
		for i, v := range want {
			near(r, analysis.ComponentNames[i], f.Variance[i], v, 1e-5*(v+interaction))
		}
	})
}

func TestBLUPsOfAWordAddUpToItsScaledTrait(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		d := anyDesign(r)
		d.Missing = 0.3
		f := fitOf(t, simulated(t, d))
		for word := 0; f.Separable() && word < f.NumWords(); word++ {
			from, to := f.Span(word)
			near(r, "sum", f.Variance[core.Trait]*floats.Sum(f.Effects().BLUP[from:to]), f.Variance[core.Idiosyncrasy]*f.Effects().Trait[word], 1e-9)
		}
	})
}

func TestFitIgnoresOrderNamesAndShift(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		d := anyDesign(r)
		d.Missing = rapid.Float64Range(0, 0.4).Draw(r, "missing")
		want := fitOf(t, simulated(t, d))
		if d.Shuffle = true; fitOf(t, simulated(t, d)).Estimate != want.Estimate {
			r.Errorf("the order of the rows changed the fit: %v", want.Notice)
		}
		d.Words, d.Models = rapid.Permutation(d.Words).Draw(r, "word names"), rapid.Permutation(d.Models).Draw(r, "model names")
		rows, shift := slices.Collect(d.Rows(0, 1)), rapid.Float64Range(-1e4, 1e4).Draw(r, "shift")
		for i := range rows {
			rows[i].Rating += shift
		}
		got := fitOf(t, generate(t, slices.Values(rows)))
		near(r, "intercept", got.Intercept, want.Intercept+shift, 1e-5)
		near(r, "criterion", got.Criterion, want.Criterion, 1e-5)
		for i, v := range want.Variance {
			near(r, analysis.ComponentNames[i], got.Variance[i], v, 1e-4*want.Total())
		}
	})
}

func TestEveryTinyDesignEndsWithAnEstimateOrAReason(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		ratings := rapid.SampledFrom([]float64{1, 1, 2, 5, math.NaN()})
		s := generate(t, slices.Values(slices.Collect(grid(rapid.IntRange(1, 4).Draw(r, "words"), rapid.IntRange(1, 4).Draw(r, "models"), rapid.IntRange(1, 3).Draw(r, "reps"),
			func(word, model, rep int) float64 {
				if word+model+rep == 0 {
					return 1
				}
				return ratings.Draw(r, "rating")
			}))))
		row := must(analysis.Variance(t.Context(), s, analysis.OverModels)).Rows[0]
		if strings.Contains(row.Notice, "converge") || row.Notice == "" && !(math.Abs(row.Trait+row.Bias+row.Idiosyncrasy+row.Residual-1) < 1e-9) {
			r.Errorf("%+v", row)
		}
		must(analysis.Null(t.Context(), s, analysis.NullOptions{Runs: 2}))
		must(analysis.Null(t.Context(), s, analysis.NullOptions{Runs: 2, Fair: true}))
		must(analysis.Fingerprints(t.Context(), s))
		must(analysis.Influence(t.Context(), s))
		must(analysis.Kinship(t.Context(), s))
		must(analysis.Plan(t.Context(), s, analysis.DefaultGoal))
		must(analysis.Specificity(t.Context(), s, "specific"))
		if list := must(analysis.Words(t.Context(), s, analysis.WordQuery{})); len(slices.Collect(list.All())) != s.Norms[0].Fitted.NumCells() {
			r.Errorf("words lists %d cells", list.Len())
		}
	})
}

func TestSaysWhatCannotBeEstimated(t *testing.T) {
	dice := simulate.NewDice(1)
	varied := func(word, model, _ int) float64 { return float64(word%7+model) + dice.At(word, model).NormFloat64() }
	single := fitOf(t, generate(t, grid(30, 4, 1, varied)))
	if single.Separable() || !math.IsNaN(single.Variance[core.Residual]) || !(single.Remainder > 0.5) || !strings.Contains(single.Notice, "one rating per cell") {
		t.Errorf("one rating per cell: %+v %s", single.Estimate, single.Notice)
	}
	same := fitOf(t, generate(t, grid(30, 4, 3, varied)))
	near(t, "idiosyncrasy with identical repetitions", same.Variance[core.Idiosyncrasy], single.Remainder, 1e-9)
	if same.Variance[core.Residual] != 0 || !strings.Contains(same.Notice, "sampling may be off") {
		t.Errorf("identical repetitions: %+v %s", same.Estimate, same.Notice)
	}
	additive := fitOf(t, generate(t, grid(3, 2, 2, func(word, model, _ int) float64 { return float64(2*word + model) })))
	for i, want := range (core.Components{4, 0.5, 0, 0}) {
		near(t, "additive "+analysis.ComponentNames[i], additive.Variance[i], want, 1e-6)
	}
	rows := slices.Concat(slices.Collect(grid(9, 1, 2, varied)), slices.Collect(grid(9, 3, 2, func(_, _, _ int) float64 { return 4 })), slices.Collect(grid(9, 3, 1, varied)))
	for i := range rows {
		rows[i].Norm = []string{"a", "b", "b", "b", "c", "c"}[i/18]
	}
	r := must(analysis.Variance(t.Context(), generate(t, slices.Values(rows)), analysis.OverModels))
	if !strings.Contains(r.Rows[0].Notice, "one model") || !strings.Contains(r.Rows[1].Notice, "the same") || !math.IsNaN(r.Rows[1].Trait) || !(r.Rows[2].Trait > 0) {
		t.Errorf("%+v", r)
	}
}

func TestLeavingAModelOutIsARefit(t *testing.T) {
	d := design(60, 5, 3, core.Components{1, 0.3, 0.4, 0.5}, 1)
	d.Missing = 0.15
	s := simulated(t, d)
	refits := must(analysis.Influence(t.Context(), s))
	for j, got := range refits.Rows {
		want := fitOf(t, must(s.Select(t.Context(), analysis.Selection{Models: slices.Delete(slices.Clone(s.Models), j, j+1)}))).Shares()
		for i, share := range got.Components() {
			near(t, got.LeftOut, share, want[i], 1e-5)
		}
	}
	shares := analysis.Known(refits.Rows, func(r analysis.InfluenceRow) float64 { return r.Bias })
	if got := analysis.Ranges(refits).Rows[core.Bias]; got.Min != slices.Min(shares) || got.Max != slices.Max(shares) {
		t.Errorf("range %+v of %v", got, shares)
	}
}

func TestWordsKeepsTheTopOfTheWholeOrder(t *testing.T) {
	s := must(analysis.Example().Open(t.Context(), nil))
	for _, order := range analysis.WordOrders {
		q := analysis.WordQuery{Order: order, Reverse: order == "se", Sign: 1, Match: func(word string) bool { return strings.Contains(word, "a") }}
		all := must(analysis.Words(t.Context(), s, q))
		q.Top = 7
		top := must(analysis.Words(t.Context(), s, q))
		if rows := slices.Collect(all.All()); !slices.Equal(slices.Collect(top.All()), rows[:7]) || top.Total != len(rows) {
			t.Errorf("by %s, the top differs from the whole", order)
		} else if order == "blup" && !slices.IsSortedFunc(rows, func(a, b analysis.WordRow) int { return int(math.Ceil(b.BLUP - a.BLUP)) }) || rows[0].BLUP <= 0 && order == "blup" {
			t.Errorf("not sorted by BLUP")
		}
	}
}

func TestDimensionsAverageShares(t *testing.T) {
	r := must(analysis.Variance(t.Context(), must(analysis.Example().Open(t.Context(), nil)), analysis.OverModels))
	dimensions := analysis.ByDimension(r).Rows
	if len(dimensions) != 9 || dimensions[0].Dimension != "Age of Acquisition" || dimensions[0].Norms != 2 {
		t.Fatalf("%+v", dimensions)
	}
	near(t, "age's idiosyncrasy", dimensions[0].Idiosyncrasy, (r.Rows[0].Idiosyncrasy+r.Rows[1].Idiosyncrasy)/2, 1e-12)
}

func TestArousalIsReflectedOnceAndDeltaUsesSharedWords(t *testing.T) {
	var rows []data.Row
	human := "word,A.Mean.Sum\n"
	for i, word := range simulate.Names("w", 18) {
		human += word + "," + string(rune('1'+i%9)) + "\n"
		for rep, rating := range []int{9 - i%9, 9 - i%9, 5} {
			rows = append(rows, data.Row{Model: "m", Norm: "arousal_warriner", Word: word, Condition: "stochastic", Rep: rep, Rating: float64(rating)})
		}
		if i < 12 {
			rows = append(rows, data.Row{Model: "m", Norm: "arousal_warriner", Word: word, Condition: "deterministic", Rating: float64(1 + i%9)})
		}
	}
	path := t.TempDir() + "/human.csv"
	must(0, os.WriteFile(path, []byte(human), 0o600))
	r := must(analysis.Align(t.Context(), must(generate(t, slices.Values(rows)).WithHuman([]string{path}, nil))))
	got := r.Rows[0]
	for what, pair := range map[string][2]float64{"r": {got.R, 1}, "mode": {got.Mode, 1}, "deterministic": {got.Deterministic, -1}, "delta": {got.Delta, 2},
		"words": {float64(got.Words), 18}, "both": {float64(got.Both), 12}, "Fisher mean": {analysis.AlignByModel(r).Rows[0].R, 0.999}} {
		near(t, what, pair[0], pair[1], 1e-9)
	}
}
