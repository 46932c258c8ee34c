package analysis_test

import (
	"math"
	"slices"
	"testing"

	"idio/data/analysis"
	"idio/data/human"
	"idio/data/norms"
)

func exploring(t *testing.T) (*analysis.Study, map[[3]string]analysis.WordRow) {
	s, err := analysis.Example().Open(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	list, err := analysis.Words(t.Context(), s, analysis.WordQuery{})
	if err != nil {
		t.Fatal(err)
	}
	cells := map[[3]string]analysis.WordRow{}
	for r := range list.All() {
		cells[[3]string{r.Norm, r.Model, r.Word}] = r
	}
	return s, cells
}

func TestComparisonsAgreeWithTheCellsAndWithKinship(t *testing.T) {
	s, cells := exploring(t)
	a, b := s.Models[1], s.Models[4]
	differences, _ := analysis.Differences(t.Context(), s.Only(s.Norms[2].ID), a, b)
	if len(differences.Rows) != len(s.Words()) {
		t.Fatalf("%d differences", len(differences.Rows))
	}
	for i, r := range differences.Rows {
		if r.Difference != cells[[3]string{r.Norm, a, r.Word}].BLUP-cells[[3]string{r.Norm, b, r.Word}].BLUP || math.Abs(r.Difference) > math.Abs(differences.Rows[max(i-1, 0)].Difference) {
			t.Fatalf("row %d: %+v", i, r)
		}
	}
	compared, _ := analysis.Compare(t.Context(), s, a, b)
	kin, _ := analysis.Kinship(t.Context(), s)
	got, want := analysis.Mean(compared.Rows, func(r analysis.ComparisonRow) float64 { return r.Distance }), kin.Distance[slices.Index(kin.Models, a)][slices.Index(kin.Models, b)]
	if !(math.Abs(got-want) < 1e-12) {
		t.Errorf("the mean distance is %v, and kinship's %v", got, want)
	}
}

func TestOddestWordsHaveTheLargestScaledBLUPs(t *testing.T) {
	s, cells := exploring(t)
	fits, _ := analysis.Variance(t.Context(), s, analysis.OverWords)
	model, words := s.Models[3], slices.Clone(s.Words())
	oddness := func(word string) (sum float64) {
		for _, fit := range fits.Rows {
			blup := cells[[3]string{fit.Norm, model, word}].BLUP
			sum += blup * blup / fit.VarIdiosyncrasy
		}
		return sum
	}
	slices.SortFunc(words, func(a, b string) int { return int(math.Copysign(1, oddness(b)-oddness(a))) })
	odd, _ := analysis.Oddest(t.Context(), s, model, 5)
	if len(odd.Rows) != 5*len(s.Norms) {
		t.Fatalf("%d rows", len(odd.Rows))
	}
	for i, r := range odd.Rows {
		if r.Word != words[i/len(s.Norms)] || r.BLUP != cells[[3]string{r.Norm, model, r.Word}].BLUP {
			t.Errorf("row %d: %+v, where the word should be %s", i, r, words[i/len(s.Norms)])
		}
	}
}

func TestAHumanValueIsPlacedOnlyOnItsOwnScale(t *testing.T) {
	s, _ := exploring(t)
	for _, c := range []struct {
		norm                   string
		low, value, high, want float64
	}{
		{"concreteness_brysbaert", 1.1, 4, 5, 4},
		{"arousal_warriner", 1.6, 7, 7.8, 3},
		{norms.Valence, 1.3, 2, 8.5, math.NaN()},
		{norms.Valence, 0, 0.5, 1, math.NaN()},
	} {
		s.Human = human.Set{c.norm: {Values: map[string]float64{"a": c.low, "otter": c.value, "z": c.high}}}
		card, err := analysis.Word(t.Context(), s, s.Norm(c.norm), "otter")
		if err != nil || card.Human != c.value || math.IsNaN(card.HumanPlace) != math.IsNaN(c.want) || len(card.Rows) != len(s.Models) {
			t.Errorf("%+v: placed at %v, with %d rows: %v", c, card.HumanPlace, len(card.Rows), err)
		}
		if math.Abs(card.HumanPlace-c.want) > 0 {
			t.Errorf("%+v: placed at %v", c, card.HumanPlace)
		}
	}
}

func TestAgreementFitsALineAndRanksTheWordsOffIt(t *testing.T) {
	var pairs []analysis.Pair
	for i, word := range []string{"a", "b", "odd", "d", "e", "unrated"} {
		pairs = append(pairs, analysis.Pair{Word: word, Human: float64(i), Mean: []float64{1, 3, 10, 7, 9, math.NaN()}[i]})
	}
	a := analysis.Agree("m", "n", pairs, 5)
	if math.Abs(a.Slope-2)+math.Abs(a.Intercept-2)+math.Abs(a.Rows[0].Residual-4) > 1e-12 || a.Rows[0].Word != "odd" || a.R.N != 5 {
		t.Errorf("%+v", a)
	}
	if !slices.Equal(a.Humans.Counts, []float64{2, 2, 1, 0, 0}) || !slices.Equal(a.Means.Counts, []float64{1, 1, 0, 1, 2}) {
		t.Errorf("histograms %v and %v", a.Humans, a.Means)
	}
}
