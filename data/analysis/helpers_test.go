package analysis_test

import (
	"iter"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"idio/core"
	"idio/data"
	"idio/data/analysis"
	"idio/data/norms"
	"idio/data/sheet"
	"idio/data/simulate"
)

// public returns a path in the public test data, or skips the test.
func public(t testing.TB, path string) string {
	t.Helper()
	if os.Getenv("IDIO_TESTDATA") == "" {
		t.Skip("IDIO_TESTDATA is not set")
	}
	return filepath.Join(os.Getenv("IDIO_TESTDATA"), path)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t testing.TB, paths ...string) *analysis.Study {
	source := analysis.At(paths)
	source.NoCache = true
	return must(source.Open(t.Context(), nil))
}

func generate(t testing.TB, rows iter.Seq[data.Row]) *analysis.Study {
	return must((&analysis.Source{Loader: &data.Loader{Generated: rows}}).Open(t.Context(), nil))
}

func design(words, models, reps int, variance core.Components, seed int) simulate.Study {
	return simulate.Study{Words: simulate.Names("w", words), Models: simulate.Names("m", models), Norms: []norms.Norm{{ID: "n"}},
		Reps: reps, Variance: variance, Seed: uint64(seed)}
}

func simulated(t testing.TB, s simulate.Study) *analysis.Study {
	return generate(t, s.Rows(0, len(s.Norms)))
}

func fitOf(t testing.TB, s *analysis.Study) *core.Fit { return must(s.Norms[0].Fit(t.Context())) }

// grid makes rows from a function of word, model and repetition; NaN leaves a rating out.
func grid(words, models, reps int, rating func(word, model, rep int) float64) iter.Seq[data.Row] {
	return func(yield func(data.Row) bool) {
		names := simulate.Names("m", models)
		for word, name := range simulate.Names("w", words) {
			for i := range models * reps {
				if v := rating(word, i/reps, i%reps); !math.IsNaN(v) &&
					!yield(data.Row{Model: names[i/reps], Norm: "n", Word: name, Condition: norms.Stochastic, Rep: i % reps, Rating: v}) {
					return
				}
			}
		}
	}
}

type record map[string]string

func (r record) number(column string) float64 { return must(strconv.ParseFloat(r[column], 64)) }

// reference reads a table of expected values, keyed by some of its columns.
func reference(path string, keys ...string) map[string]record {
	r := must(sheet.Open(path, func([]string) bool { return true }))
	defer r.Close()
	records := map[string]record{}
	must(0, r.Each(func(fields []string) error {
		row, key := record{}, ""
		for i, name := range r.Header {
			row[name] = fields[i]
		}
		for _, name := range keys {
			key += row[name] + " "
		}
		records[key[:len(key)-1]] = row
		return nil
	}))
	return records
}

func near(t interface{ Errorf(string, ...any) }, what string, got, want, tolerance float64) {
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.9g, want %.9g ± %.2g", what, got, want, tolerance)
	}
}
