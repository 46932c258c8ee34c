package collected

import (
	"fmt"
	"sync"
	"testing"

	"idio/data"
)

// The counts and sums are DuckDB's, of the stored ratings.
func TestFormat1OpensWhole(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	dir, err := Unpack()
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	got := map[string]string{}
	loader := &data.Loader{Paths: []string{dir}, Options: data.Options{AsPublished: true}}
	summary, err := loader.Load(t.Context(), data.Request{Each: func(n *data.Norm, _ string) error {
		attempts, valid, sum := 0, 0, 0.0
		for _, r := range n.Ratings {
			for _, tally := range r.Tallies {
				attempts += tally.Total()
			}
			for i := range r.NumRatings() {
				valid, sum = valid+1, sum+r.Value(i)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		got[n.ID] = fmt.Sprint(attempts, valid, sum)
		return nil
	}})
	const want = "map[concreteness_brysbaert:4336 3515 8212 humor_engelthaler:4417 3481 7393]"
	if err != nil || fmt.Sprint(got) != want || summary.Simulated || len(summary.Notices) > 0 {
		t.Errorf("got %v, %+v, %v", got, summary.Notices, err)
	}
}
