package data_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"idio/data"
	"idio/data/journal"
	"idio/data/norms"
)

type studyFolder struct {
	testing.TB
	dir string
}

func newStudyFolder(t testing.TB, plan string) studyFolder {
	s := studyFolder{t, t.TempDir()}
	s.must(os.WriteFile(filepath.Join(s.dir, "study.toml"), []byte(plan), 0o600))
	return s
}

func (s studyFolder) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// add journals a word's replies, as its repetitions from the given one on.
func (s studyFolder) add(w *journal.Writer, series *journal.Series, word string, rep int, replies ...string) {
	for i, text := range replies {
		s.must(w.Add(series, []byte("{}"), &journal.Attempt{Word: word, Rep: rep + i, Reply: text}))
	}
	s.must(w.Flush())
}

// ratings describes the valid ratings of each norm, and how many rows there were.
func (s studyFolder) ratings(l *data.Loader) string {
	var mu sync.Mutex
	found := map[string]string{}
	_, err := l.Load(s.Context(), data.Request{Each: func(n *data.Norm, _ string) error {
		mu.Lock()
		defer mu.Unlock()
		r := n.Ratings[data.Stochastic]
		found[n.ID] = fmt.Sprint(r.Whole, " of ", r.Tallies[0].Total())
		return nil
	}})
	s.must(err)
	return fmt.Sprint(found)
}

func TestAStudyIsReadWhileItIsWritten(t *testing.T) {
	s := newStudyFolder(t, "[[model]]\nname = 'm'\n[[norm]]\nid = 'size'\nmin = 1\nmax = 7")
	following := &data.Loader{Paths: []string{s.dir}, Follow: true, Options: data.Options{NoCache: true}}
	want := func(ratings string) {
		t.Helper()
		for _, l := range []*data.Loader{following, {Paths: following.Paths, Options: following.Options}} {
			if got := s.ratings(l); got != ratings {
				t.Errorf("follow %t: got %s, want %s", l.Follow, got, ratings)
			}
		}
	}
	series := func(question string) *journal.Series {
		return &journal.Series{Model: "m", Question: question, Condition: norms.Stochastic}
	}
	want("map[]")
	w, size := journal.NewWriter(s.dir, "0of1"), series("size")
	s.add(w, size, "a", 1, "1", "2", "9")
	want("map[size:[1 2] of 3]")
	s.add(w, size, "a", 3, "3", "4", "5", "6")
	s.add(w, series(norms.Positive), "a", 1, "3", "?", "1")
	s.add(w, series(norms.Negative), "a", 1, "0", "2", "1")
	want("map[size:[1 2 3 4 5 6] of 7 valence_mohammad:[3 0] of 6]")
	s.must(w.Close(true))
	s.must(os.WriteFile(filepath.Join(s.dir, "export.csv"), []byte("model,norm,word,rating\nm,size,a,7\n"), 0o600))
	want("map[size:[1 2 3 4 5 6] of 7 valence_mohammad:[3 0] of 6]")

	// A second run of the same repetition, where locks could not keep it out, counts once.
	w = journal.NewWriter(s.dir, "1of2")
	s.add(w, size, "a", 1, "7")
	want("map[size:[1 2 3 4 5 6] of 8 valence_mohammad:[3 0] of 6]")
	rows, err := following.Rows(t.Context(), data.Query{Norm: "size", Word: "a", Excluded: true}, nil)
	if err != nil || len(rows) != 1 || rows[0].Reply != "9" || rows[0].Row != 3 {
		t.Errorf("%+v, %v", rows, err)
	}

	s.add(w, &journal.Series{Model: "other", Question: "size", Condition: norms.Stochastic, Prompt: "changed"}, "a", 1, "7")
	s.must(w.Close(false))
	if _, err := following.Version(); err == nil || !strings.Contains(err.Error(), "the prompt of size") {
		t.Errorf("two prompts give %v", err)
	}
}

// BenchmarkStudyFolder reads one norm of a study of the paper's size.
func BenchmarkStudyFolder(b *testing.B) {
	s := newStudyFolder(b, "")
	for model := range 10 {
		w := journal.NewWriter(s.dir, "0of1")
		series := &journal.Series{Model: fmt.Sprint(model), Question: "humor_engelthaler", Condition: norms.Stochastic}
		for word := range 107_083 {
			s.add(w, series, fmt.Sprint("word", word), 1, "1", "2", fmt.Sprint(1+word%5), "4", "5")
		}
		s.must(w.Close(true))
	}
	for b.Loop() {
		loader := &data.Loader{Paths: []string{s.dir}, Options: data.Options{NoCache: true}}
		_, err := loader.Load(b.Context(), data.Request{Each: func(*data.Norm, string) error { return nil }})
		s.must(err)
	}
}
