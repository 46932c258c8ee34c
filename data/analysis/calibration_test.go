package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"idio/core"
	"idio/data/analysis"
	"idio/data/norms"
	"idio/data/simulate"
)

// These tests hold each method against simulations whose truth is known.

// scaleUsers is ten models that round and clip to 0-5, with offsets and slopes spread as asked.
func scaleUsers(t *testing.T, words int, offsets, slopes, idiosyncrasy, missing float64, seed int) *analysis.Study {
	dice := simulate.NewDice(uint64(seed))
	return generate(t, grid(words, 10, 5, func(word, model, rep int) float64 {
		place := float64(model)/4.5 - 1
		latent := 2.5 - 2*offsets + 1.5*offsets*place + (1+slopes*place)*1.5*dice.At(0, word).NormFloat64() + idiosyncrasy*dice.At(1, word, model).NormFloat64()
		rng := dice.At(2, word, model, rep)
		if rng.Float64() < missing {
			return math.NaN()
		}
		return simulate.Round(norms.Norm{Max: 5}, latent+0.5*rng.NormFloat64())
	}))
}

func TestSplitTellsScaleUseFromDisagreement(t *testing.T) {
	for _, missing := range []float64{0, 0.03} {
		for _, c := range []struct{ offsets, slopes, idiosyncrasy float64 }{{1, 0, 0}, {0, 0.6, 0}, {0, 0, 0.9}} {
			got := must(analysis.Split(t.Context(), scaleUsers(t, 3000, c.offsets, c.slopes, c.idiosyncrasy, missing, 1))).Rows[0]
			t.Logf("%+v, %v missing: idiosyncrasy %.2f%%, specific %.2f%%", c, missing, 100*got.Idiosyncrasy, 100*got.Specific)
			near(t, "the sum", got.ScaleUse+got.Specific, got.Idiosyncrasy, 1e-12)
			if got.Idiosyncrasy < 0.04 || c.idiosyncrasy == 0 && got.Specific > 0.01 || c.idiosyncrasy > 0 && got.ScaleUse > 0.015 {
				t.Errorf("%+v: %+v", c, got)
			}
		}
	}
}

// rejections is the share of studies in which a null test has p ≤ 0.05.
func rejections(t *testing.T, studies int, fair bool, study func(seed int) *analysis.Study) float64 {
	rejected := 0.0
	for seed := range studies {
		if must(analysis.Null(t.Context(), study(seed), analysis.NullOptions{Runs: 19, Seed: uint64(seed), Fair: fair})).Rows[0].P <= 0.05 {
			rejected++
		}
	}
	return rejected / float64(studies)
}

func TestFairNullRejectsAtItsNominalRate(t *testing.T) {
	for _, c := range []struct{ offsets, slopes, missing float64 }{{1, 0, 0}, {1, 0, 0.03}, {0, 0.6, 0}, {0, 0.6, 0.03}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			rate := rejections(t, 150, true, func(seed int) *analysis.Study { return scaleUsers(t, 500, c.offsets, c.slopes, 0, c.missing, seed) })
			if t.Logf("rejects %.1f%%", 100*rate); rate < 0.01 || rate > 0.10 {
				t.Fail()
			}
		})
	}
	if power := rejections(t, 5, true, func(seed int) *analysis.Study { return scaleUsers(t, 500, 1, 0.6, 0.25, 0, seed) }); power < 1 {
		t.Errorf("true idiosyncrasy is found in only %v of the studies", power)
	}
}

func TestNullRejectsAtItsNominalRate(t *testing.T) {
	rate := rejections(t, 1000, false, func(seed int) *analysis.Study {
		d := design(300, 4, 3, core.Components{1, 0.3, 0, 0.5}, seed)
		d.Missing = 0.2
		return simulated(t, d)
	})
	t.Logf("rejects %.1f%%", 100*rate)
	near(t, "the rate", rate, 0.05, 0.018)
}

func TestFastNullIsTheFullSimulation(t *testing.T) {
	const runs = 3000
	d := design(40, 3, 3, core.Components{1, 0.3, 0.2, 0.5}, 1)
	d.Missing = 0.12 // some patterns are pooled, and some are kept as rows
	f, rng := fitOf(t, simulated(t, d)), rand.New(rand.NewPCG(1, 2))
	null := f.Null()
	var fast, full [4][]float64
	for range runs {
		draw := func(component int) float64 { return math.Sqrt(f.Variance[component]) * rng.NormFloat64() }
		bias, ratings := []float64{draw(core.Bias), draw(core.Bias), draw(core.Bias)}, []float64{}
		for word := range f.NumWords() {
			trait := draw(core.Trait)
			for cell, to := f.Span(word); cell < to; cell++ {
				for range f.Count(cell) {
					ratings = append(ratings, trait+bias[f.Model[cell]]+draw(core.Residual))
				}
			}
		}
		a, b := null(t.Context(), rng), must(core.FitCells(t.Context(), core.Reduce(f.Design, ratings)))
		for i := range fast {
			fast[i], full[i] = append(fast[i], a.Variance[i]), append(full[i], b.Variance[i])
		}
	}
	for i, name := range analysis.ComponentNames {
		slices.Sort(fast[i])
		slices.Sort(full[i])
		distance := stat.KolmogorovSmirnov(fast[i], nil, full[i], nil)
		if t.Logf("%s: Kolmogorov-Smirnov distance %.3f", name, distance); distance > 1.63*math.Sqrt(2./runs) { // the 1% level
			t.Fail()
		}
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const studies, models = 500, 10
	truth := core.Components{1, 0.3, 0.4, 0.5}
	for _, over := range []analysis.Over{analysis.OverModels, analysis.OverWords} {
		t.Run(string(over), func(t *testing.T) {
			t.Parallel()
			var covered core.Components
			for seed := range studies {
				d, want := design(150, models, 4, truth, seed), truth
				if d.Missing = 0.03; over == analysis.OverWords { // the truth has these models' own offsets
					offsets := make([]float64, models)
					for j := range offsets {
						offsets[j] = math.Sqrt(truth[core.Bias]) * simulate.NewDice(d.Seed).At(core.Bias, 0, j).NormFloat64()
					}
					want[core.Bias] = stat.Variance(offsets, nil)
				}
				in := must(analysis.Variance(t.Context(), simulated(t, d), over)).Rows[0].Interval
				for i, v := range want {
					if share := v / (want[0] + want[1] + want[2] + want[3]); in.Low[i] <= share && share <= in.High[i] {
						covered[i] += 1. / studies
					}
				}
			}
			t.Logf("coverage %.3f", covered)
			for i, name := range analysis.ComponentNames {
				near(t, name, covered[i], 0.95, 0.03)
			}
		})
	}
}

func TestNoiseIsNotTakenForIndividuality(t *testing.T) {
	dice := simulate.NewDice(1)
	noise := func(model int) float64 { return 0.05 + 1.45*float64(model)/9 }
	s := generate(t, grid(50000, 10, 5, func(word, model, rep int) float64 {
		if dice.At(3, word, model, rep).Float64() < 0.03 {
			return math.NaN()
		}
		own := model
		if model == 9 { // a twin of the first in all but noise
			own = 0
		}
		return dice.At(0, word).NormFloat64() + 0.5*dice.At(1, word, own).NormFloat64() + noise(model)*dice.At(2, word, model, rep).NormFloat64()
	}))
	kin := must(analysis.Kinship(t.Context(), s))
	if closest := kin.Rows[0]; closest.Model != "m01" || closest.Other != "m10" || len(kin.Rows) != 45 {
		t.Errorf("the closest pair is %+v", closest)
	}
	near(t, "the twins' distance", kin.Rows[0].Distance, 0, 0.01)
	near(t, "any other distance", kin.Rows[44].Distance*fitOf(t, s).Total(), 0.5, 0.03)
	rows := must(analysis.Fingerprints(t.Context(), must(s.Select(t.Context(), analysis.Selection{Models: s.Models[1:]})))).Rows
	quietest := must(analysis.Fingerprints(t.Context(), must(s.Select(t.Context(), analysis.Selection{Models: s.Models[:9]})))).Rows[0]
	for j, row := range slices.Insert(rows, 0, quietest) {
		t.Logf("noise SD %.2f: individuality %.3f, BLUP variance %.3f", noise(j), row.Individuality, row.BLUPSD*row.BLUPSD)
		near(t, "individuality", row.Individuality, 0.25, 0.02)
		near(t, "noise", math.Sqrt(row.Noise), noise(j), 0.01)
		near(t, "reliability", row.Reliability, 0.25/(0.25+noise(j)*noise(j)/4.85), 0.02)
	}
}

func TestPlannedStudyReachesItsGoal(t *testing.T) {
	truth, goal := core.Components{1, 0.3, 0.4, 0.5}, analysis.Goal{Precision: 0.006, Reliability: 0.88, Rate: 100}
	planned := must(analysis.Plan(t.Context(), simulated(t, design(600, 8, 3, truth, 1)), goal)).Rows[0]
	reached := must(analysis.Plan(t.Context(), simulated(t, design(int(planned.Words), 8, int(planned.Reps), truth, 1)), goal)).Rows[0]
	near(t, "precision", reached.PilotPrecision, goal.Precision, 0.0008)
	near(t, "reliability", reached.PilotReliability, goal.Reliability+0.01, 0.02)
	near(t, "hours", planned.GPUHours, planned.Words*planned.Reps*8/100/3600, 1e-9)
}
