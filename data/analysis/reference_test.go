package analysis_test

import (
	"math"
	"testing"

	"idio/data/analysis"
)

func checkFits(t *testing.T, s *analysis.Study, path string) {
	want := reference(path, "norm")
	rows := must(analysis.Variance(t.Context(), s, analysis.OverModels)).Rows
	if len(rows) != len(want) {
		t.Fatalf("%d norms, want %d", len(rows), len(want))
	}
	worst := map[string]float64{}
	for _, got := range rows {
		lme4 := want[got.Norm]
		near(t, got.Norm+" n_obs", float64(got.Ratings), lme4.number("n_obs"), 0)
		near(t, got.Norm+" intercept", got.Intercept, lme4.number("intercept"), 1e-5)
		near(t, got.Norm+" criterion", got.Criterion, lme4.number("reml_criterion"), 0.001)
		worst["criterion"] = max(worst["criterion"], got.Criterion-lme4.number("reml_criterion"))
		for column, v := range map[string]float64{"var_trait": got.VarTrait, "var_bias": got.VarBias, "var_idiosyncrasy": got.VarIdiosyncrasy, "var_residual": got.VarResidual} {
			// Where lme4 stops next to zero, ours is zero.
			if near(t, got.Norm+" "+column, v, lme4.number(column), 0.001*lme4.number(column)+1e-9); v > 0 {
				worst[column] = max(worst[column], math.Abs(v/lme4.number(column)-1))
			}
		}
	}
	t.Logf("largest differences: %v", worst)
}

func checkBLUPs(t *testing.T, s *analysis.Study, path string) {
	want, list := reference(path, "norm", "model", "word"), must(analysis.Words(t.Context(), s, analysis.WordQuery{}))
	if list.Len() != len(want) {
		t.Fatalf("%d cells, want %d", list.Len(), len(want))
	}
	worst := 0.0
	for got := range list.All() {
		key := got.Norm + " " + got.Model + " " + got.Word
		near(t, key+" blup", got.BLUP, want[key].number("blup"), 0.001)
		near(t, key+" se", got.SE, want[key].number("se"), 0.001)
		worst = max(worst, math.Abs(got.BLUP-want[key].number("blup")), math.Abs(got.SE-want[key].number("se")))
	}
	t.Logf("largest difference in a BLUP or SD: %.2g", worst)
}

func checkSpecificity(t *testing.T, s *analysis.Study, basis, path string) {
	want, rows := reference(path, "model", "norm"), must(analysis.Specificity(t.Context(), s, basis)).Rows
	if len(rows) != len(want) {
		t.Fatalf("%d rows, want %d", len(rows), len(want))
	}
	worst := 0.0
	for _, got := range rows {
		key := got.Model + " " + got.Norm
		near(t, key+" within", got.Within, want[key].number("within_r2"), 0.01)
		near(t, key+" cross", got.Cross, want[key].number("cross_r2"), 0.01)
		worst = max(worst, math.Abs(got.Within-want[key].number("within_r2")), math.Abs(got.Cross-want[key].number("cross_r2")))
	}
	t.Logf("largest difference in R²: %.2g", worst)
}

func TestAgreesWithLme4OnHardDesigns(t *testing.T) {
	s := open(t, "testdata/lme4/ratings.csv.gz")
	checkFits(t, s, "testdata/lme4/fit.csv.gz")
	checkBLUPs(t, s, "testdata/lme4/blups.csv.gz")
	for component, norm := range []string{"no_trait", "no_bias", "no_idiosyncrasy"} {
		if v := fitOf(t, s.Only(norm)).Variance[component]; v != 0 {
			t.Errorf("%s has the variance %g", norm, v)
		}
	}
}

func TestAgreesWithScikitLearnWhereCellsAreMissing(t *testing.T) {
	checkSpecificity(t, open(t, "testdata/sklearn/ratings.csv.gz"), "ratings", "testdata/sklearn/specificity.csv")
}

func TestAgreesWithReferencesOnRealRatings(t *testing.T) {
	in := func(name string) string { return public(t, "grounding-gap/"+name) }
	s := must(open(t, in("ratings.parquet")).WithHuman([]string{in("human.csv")}, nil))
	checkFits(t, s, in("lme4_fit.csv"))
	checkBLUPs(t, s.Only("moral"), in("lme4_blups_moral.csv"))
	checkSpecificity(t, s, "blups", in("sklearn_specificity.csv"))
	published, rows, worst := reference(in("published_r.csv"), "model", "norm"), must(analysis.Align(t.Context(), s)).Rows, 0.0
	for _, got := range rows {
		want := published[got.Model+" "+got.Norm].number("r")
		near(t, got.Model+" "+got.Norm, got.R, want, 0.002)
		worst = max(worst, math.Abs(got.R-want))
	}
	if t.Logf("largest difference in r: %.2g", worst); len(rows) != 294 {
		t.Errorf("%d correlations, want 294", len(rows))
	}
	split := must(analysis.Split(t.Context(), s)).Rows
	near(t, "mean idiosyncrasy", analysis.Mean(split, func(r analysis.SplitRow) float64 { return r.Idiosyncrasy }), 0.21, 0.01)
	near(t, "mean specific", analysis.Mean(split, func(r analysis.SplitRow) float64 { return r.Specific }), 0.11, 0.01)
}
