package design

import (
	"fmt"
	"slices"
	"testing"

	"idio/data/plan"
	"idio/elicit/prompt"
)

func newDesign(t *testing.T, words int) *Design {
	list := make([]string, words)
	for i := range list {
		list[i] = fmt.Sprint("w", i)
	}
	d, err := New(&plan.Plan{Dir: t.TempDir(), Norms: []string{"humor_engelthaler", "valence_mohammad"}, Reps: plan.MaxReps, Deterministic: true}, list)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestSeedsNeverOverlap(t *testing.T) {
	d, seen := newDesign(t, 1), map[int64]bool{}
	for draw := range MaxDraws {
		for attempt := range prompt.MaxRetries + 1 {
			for rep := range d.Reps + 1 {
				seed := d.SeedOf("m", Ask{Rep: rep, Step: prompt.Step{Attempt: attempt}}, draw)
				if seen[seed] || seed < 1 || seed >= 1<<31 {
					t.Fatalf("draw %d, attempt %d, repetition %d: seed %d", draw, attempt, rep, seed)
				}
				seen[seed] = true
			}
		}
	}
	if seen[d.SeedOf("other", Ask{}, 0)] || seen[d.SeedOf("m", Ask{Question: 1}, 0)] {
		t.Error("another model or question has the same seeds")
	}
}

func TestOverlapsMatchesTheWords(t *testing.T) {
	words := newDesign(t, 2000).Words
	for n := 1; n <= 6; n++ {
		for m := 1; m <= 6; m++ {
			shared := map[[2]int]bool{}
			for _, word := range words {
				shared[[2]int{word.shard(n), word.shard(m)}] = true
			}
			for k := range n * m {
				if a, b := (Shard{k / m, n}), (Shard{k % m, m}); a.Overlaps(b) != shared[[2]int{a.I, b.I}] {
					t.Errorf("%v and %v", a, b)
				}
			}
		}
	}
}

func TestABlockOfWordsGoesThroughEveryQuestionFirst(t *testing.T) {
	ledger, err := newDesign(t, 3*blockWords).Scan(t.Context(), plan.Model{Name: "m", Thinking: new(false)}, 1)
	if err != nil {
		t.Fatal(err)
	}
	i := 0
	for asks := range ledger.Remaining(Whole, nil) {
		q, w := i/blockWords%3, i/(3*blockWords)*blockWords+i%blockWords
		if !slices.Equal(asks, []Ask{{Question: q, Word: w, N: 1}, {Question: q, Word: w, Rep: 1, N: plan.MaxReps}}) {
			t.Fatalf("turn %d has %+v", i, asks)
		}
		i++
	}
	if i != 3*3*blockWords {
		t.Errorf("%d turns", i)
	}
}
