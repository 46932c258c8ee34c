package journal

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"idio/data/reply"
)

var series = Series{Model: "org/model", Question: "size", Condition: "stochastic", Prompt: "{word}?", Temperature: 1}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(n int) []Attempt {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]Attempt, n)
	for i := range rows {
		rows[i] = Attempt{Word: fmt.Sprint("w\n\"é", i/5), Rep: 1 + i%5, Attempt: i % 4, Stage: i % 3, Reply: "4", Finish: "stop",
			Outcome: "rating", Rating: new(4.0), Settled: i%7 > 0, Temperature: 1.1, Seed: random.Int64N(1 << 31), Endpoint: "http://h/v1",
			Time: 1_800_000_000_000 + int64(i), Latency: 12.5, Choices: 5, PromptTokens: i%3 - 1, CompletionTokens: 10}
		if i%50 == 0 {
			rows[i].Reply, rows[i].Reasoning, rows[i].Rating = strings.Repeat(fmt.Sprint(i, "\x00\x1b"), 1000), "hm", nil
		}
	}
	return rows
}

func write(t testing.TB, study string, rows []Attempt, finish bool) []Part {
	w := NewWriter(study, "0of1")
	for i := range rows {
		must(t, w.Add(&series, []byte(`{"top_p":1}`), &rows[i]))
		if i%1000 == 0 {
			must(t, w.Flush())
		}
	}
	must(t, w.Close(finish))
	parts, err := series.Parts(study)
	must(t, err)
	return parts
}

func readAll(t testing.TB, at *Cursor, p Part) (rows []Attempt) {
	must(t, p.Read(at, Everything, func(a *Attempt) { rows = append(rows, *a) }))
	return rows
}

func TestBothFormsHoldEveryField(t *testing.T) {
	want := sample(12_500)
	parts := write(t, t.TempDir(), want, false)
	if n := len(parts); n < 2 || !parts[0].Finished || parts[n-1].Finished || parts[0].Label() != "0of1" {
		t.Fatalf("the parts are %v", parts)
	}
	var got []Attempt
	for _, part := range parts {
		got = append(got, readAll(t, &Cursor{}, part)...)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%d attempts came back changed, of %d", len(got), len(want))
	}
}

func TestAReaderFollowsAPartFromAnyByteToItsFinish(t *testing.T) {
	want := sample(4)[1:]
	part := write(t, t.TempDir(), want, false)[0]
	whole, err := os.ReadFile(part.Path())
	must(t, err)
	must(t, part.Finish())
	for size := range len(whole) + 1 {
		var at Cursor
		must(t, os.WriteFile(part.Path(), whole[:size], 0o600))
		got := readAll(t, &at, part)
		must(t, os.Remove(part.Path()))
		if got = append(got, readAll(t, &at, part)...); !reflect.DeepEqual(got, want) || at.Damaged > 0 {
			t.Fatalf("cut at %d: got %v, %+v", size, got, at)
		}
	}
}

func TestDamage(t *testing.T) {
	study := t.TempDir()
	part := write(t, study, sample(10), false)[0]
	text, err := os.ReadFile(part.Path())
	must(t, err)
	copy(text[len(text)-300:], make([]byte, 10)) // as a crash leaves on some file systems
	must(t, os.WriteFile(part.Path(), text, 0o600))
	var at Cursor
	if readAll(t, &at, part); at.Attempts != 9 || at.Damaged != 1 {
		t.Errorf("%+v", at)
	}

	wantError := func(err error, text string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	must(t, part.Finish())
	must(t, os.Truncate(part.Name+finishedEnding, 2000))
	wantError(part.Read(&Cursor{}, Everything, func(*Attempt) {}), "parquet is damaged")
	must(t, os.WriteFile(filepath.Join(series.Dir(study), seriesFile), []byte(`{"format":2,"model":[]}`), 0o600))
	_, err = List(study)
	wantError(err, "newer release")
}

func TestAFinishedPartWithAnyByteChangedIsRefusedOrReadsTheSame(t *testing.T) {
	want := sample(9)[1:]
	part := write(t, t.TempDir(), want, true)[0]
	content, err := os.ReadFile(part.Path())
	must(t, err)
	for i := range content {
		content[i] ^= 1 << (i % 8)
		must(t, os.WriteFile(part.Path(), content, 0o600))
		content[i] ^= 1 << (i % 8)
		var got []Attempt
		if part.Read(&Cursor{}, Everything, func(a *Attempt) { got = append(got, *a) }) == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("a change in byte %d of %d was read as data", i, len(content))
		}
	}
}

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"a/b", "a-b", "a b", "..", ".", "-rf", "_x", "x", "模型", "型模"} {
		file := FileName(name)
		if seen[file] || !filepath.IsLocal(file) || strings.ContainsAny(file, "/ ") || strings.ContainsAny(file[:1], "._-") {
			t.Errorf("%q becomes %q", name, file)
		}
		seen[file] = true
	}
	if got := FileName("org/model"); got != "org-model+3c94dba7" {
		t.Errorf("stored studies would not be found under %q", got)
	}
}

func TestACutOffReplyMustOpenWithItsRating(t *testing.T) {
	for text, want := range map[string]reply.Kind{"4 because": reply.Rating, "Okay. I could rate it a 4, but": reply.Unparsed} {
		if got := (&Attempt{Reply: text, Finish: "length"}).Answer(); got.Kind != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, finished := range []bool{false, true} {
		content, err := os.ReadFile(write(f, f.TempDir(), sample(4)[1:], finished)[0].Path())
		must(f, err)
		f.Add(content, finished)
	}
	name := filepath.Join(f.TempDir(), "part")
	f.Fuzz(func(t *testing.T, content []byte, finished bool) {
		part, visits := Part{name, finished}, 0
		must(t, os.WriteFile(part.Path(), content, 0o600))
		var at Cursor
		if err := part.Read(&at, Everything, func(*Attempt) { visits++ }); visits != at.Attempts || at.Offset > int64(len(content)) {
			t.Errorf("%d visits, %+v, %v", visits, at, err)
		}
	})
}
