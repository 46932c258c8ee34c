package data

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// loaded is a Load's outcome.
type loaded struct {
	Summary
	norms map[string]*Norm
}

func tryLoad(t testing.TB, l *Loader, names ...string) (loaded, error) {
	var mu sync.Mutex
	got := loaded{norms: map[string]*Norm{}}
	var err error
	got.Summary, err = l.Load(t.Context(), Request{Norms: names, Each: func(n *Norm, _ string) error {
		mu.Lock()
		defer mu.Unlock()
		got.norms[n.ID] = n
		return nil
	}})
	return got, err
}

func loadWith(t testing.TB, l *Loader, names ...string) loaded {
	t.Helper()
	got, err := tryLoad(t, l, names...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func uncached(paths ...string) *Loader { return &Loader{Paths: paths, Options: Options{NoCache: true}} }

// folderOf writes files, given as name, content, name, content.
func folderOf(t testing.TB, files ...string) string {
	folder := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(folder, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// String lists every cell as "norm model word: ratings", with "det" before a deterministic one.
func (l loaded) String() string {
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(l.norms)) {
		for c, r := range l.norms[id].Ratings {
			for cell, model := range r.Model {
				lines = append(lines, fmt.Sprintf("%s%s %s %s: %v", []string{"", "det "}[c], id, r.Models[model], r.Words[r.Word(cell)], r.Values(cell, nil)))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func (l loaded) tally() (total Tally) {
	for _, n := range l.norms {
		for _, r := range n.Ratings {
			for _, t := range r.Tallies {
				total.Add(t)
			}
		}
	}
	return total
}

func (l loaded) expect(t *testing.T, cells, leftOut string) {
	t.Helper()
	if l.String() != cells || l.tally().Reasons() != leftOut {
		t.Errorf("got\n%s\nleft out: %s\nwant\n%s\nleft out: %s", l, l.tally().Reasons(), cells, leftOut)
	}
}

const cleanTable = "model,norm,word,rating\nm,n,null,1\nm,n,null,2.5\nm,n,May,3\nm,n,may,NA\nm,n,ice cream,4\n"

func TestTablesAsPeopleSaveThem(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t", "\n", "\r\n"))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(cleanTable))
	_ = packer.Close()
	for name, text := range map[string]string{
		"clean.csv": cleanTable, "bom.csv": "\ufeff" + cleanTable, "crlf.csv": swap("\n", "\r\n"), "cr.csv": swap("\n", "\r"),
		"utf16.txt": wide, "tabs.tsv": swap(",", "\t"), "semicolons.csv": swap(",", ";", ".", ","), "packed.csv.gz": packed.String(),
		"header.csv": swap("model,norm,word,rating", " Model ,NORM,Word,Rating"), "padded.csv": swap(",", ", "),
		"title.csv": "Pilot, March\n,,,\n\n" + cleanTable, "gaps.csv": swap("\n", "\n\n,,,\n"), "unended.csv": strings.TrimSpace(cleanTable),
		"index.csv": "," + swap("\nm", "\n7,m"), "decimals.csv": swap(",4\n", ",4.0\n"), "trailing.csv": swap("\n", ",\n"),
		"quoted.csv": `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`), "blank.csv": swap("NA", ""), "excel.csv": swap("NA", "#N/A"),
		"joined.csv": swap("m,n,May", "model,norm,word,rating\nm,n,May"),
	} {
		t.Run(name, func(t *testing.T) {
			loadWith(t, uncached(filepath.Join(folderOf(t, name, text), name))).expect(t, "n m May: [3]\nn m ice cream: [4]\nn m null: [1 2.5]", "1 unparsed")
		})
	}
}

func TestEveryWritersFilesGiveTheSameRatings(t *testing.T) {
	want := loadWith(t, uncached("testdata/writers/clean.csv"))
	if !strings.Contains(want.String(), "sim-alder NA: [") || want.tally().Rows[Unparsed] == 0 {
		t.Fatalf("the fixture has lost its awkward words or its nulls:\n%s", want)
	}
	paths, _ := filepath.Glob("testdata/writers/*")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { loadWith(t, uncached(path)).expect(t, want.String(), want.tally().Reasons()) })
	}
}

func TestBadInputNamesFileRowAndRemedy(t *testing.T) {
	parquet, _ := os.ReadFile("testdata/writers/polars.parquet")
	const header = "model,norm,word,rep,rating\n"
	for _, c := range [][3]string{
		{"a.csv", "", "the file is empty"},
		{"a.parquet", string(parquet[:len(parquet)/2]), "cut short or damaged"},
		{"a.csv.gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03abc", "cut short or damaged"},
		{"a.csv", "model,norm,rating\nm,n,1\n", "no word column among (model, norm, rating); name it with --map word=COLUMN"},
		{"a.csv", "word,gpt,phi\ncat,1,2\n", "reshape a wide table"},
		{"a.csv", "model,norm,word,Rating,RATING\nm,n,w,1,2\n", "columns 4 and 5 are both called rating"},
		{"a.csv", header + "m,n,w,1,1\n\nm,n,a,b,2,1\n", "row 4: it has 6 fields where the header has 5"},
		{"a.csv", header + "m,n,,1,1\n", "row 2: the word is empty"},
		{"a.csv", header + "m,n,w,first,1\n", `row 2: rep is "first"`},
		{"a.csv", header + "m,n,caf\xe9,1,1\n", "row 2: the word \"caf\\xe9\" is not UTF-8"},
		{"a.csv", header + "m,n,w,1,1\nm,n,\"w,2,1\n", "row 3 opens a quote"},
		{"a.csv", header + "m,n,\"w,1,1\nm,n,\"v,2,1\n", "row 2: the word opens a quote"},
		{"a.csv", header + "m,n,w,1,\"1,234\"\n", "decimals or thousands"},
		{"a.csv", header + "m,n," + strings.Repeat("w", maxName+1) + ",1,1\n", "row 2: the word is over the limit"},
		{"a.csv", header + "m,n,w,1,3\nm,n,v,1,3\nm,n,w,1,4\n", `row 4: on n, model m rated "w" both 3 and 4 as rep 1 (the first is row 2`},
		{"a.csv", "model,norm,word,temperature,rating\nm,n,w,1,3\nm,n,w,0.7,3\n", "row 3: ratings were sampled at temperatures 1 and 0.7"},
		{"a.csv", "model,norm,word,condition,rating\nm,n,w,greedy,3\n", `row 2: the condition is "greedy"`},
	} {
		_, err := tryLoad(t, uncached(filepath.Join(folderOf(t, c[0], c[1]), c[0])))
		if err == nil || !strings.Contains(err.Error(), c[0]+": ") || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.60q: got %.200v, want %s", c[1], err, c[2])
		}
	}
}

func TestEveryRowIsAccountedFor(t *testing.T) {
	got := loadWith(t, uncached(folderOf(t, "a.csv", `model,norm,word,condition,rep,rating
m,humor_engelthaler,w,stochastic,2,5
m,humor_engelthaler,w,stochastic,1,4
m,humor_engelthaler,w,stochastic,1,4
m,humor_engelthaler,w,stochastic,3,6
m,humor_engelthaler,w,stochastic,4,2.5
m,humor_engelthaler,w,stochastic,5,three
m,humor_engelthaler,w,Deterministic,1,1
m,own,'=1+1,stochastic,70,-900
`)))
	got.expect(t, "humor_engelthaler m w: [4 5]\ndet humor_engelthaler m w: [1]\nown m =1+1: [-900]", "1 unparsed, 2 out of scale, 1 duplicate")
	if len(got.Notices) != 1 || !strings.Contains(got.Notices[0], "a.csv: row 7: the rating is not a number") {
		t.Errorf("notices: %q", got.Notices)
	}
}

func TestMapReadsAnyRatersTable(t *testing.T) {
	l := uncached(folderOf(t, "a.csv", "rater,item,score,rep\nr,7,1,1\n"+strings.Repeat("r,7,2,1\n", 6)))
	l.Map = map[string]string{"model": "rater", "word": "item", "rating": "score", "rep": ""}
	loadWith(t, l).expect(t, "score r 7: [1 2 2 2 2 2 2]", "")
	l.Map["norm"] = ":taste"
	loadWith(t, l).expect(t, "taste r 7: [1 2 2 2 2 2 2]", "")
}

func TestAFileIsReadOnceAndOthersArePassedOver(t *testing.T) {
	folder := folderOf(t, "a.csv", cleanTable, "a.tsv", strings.ReplaceAll(cleanTable, ",", "\t"), "human.csv", "word,n\ncat,1\n", "notes.txt", "hello\n")
	got := loadWith(t, uncached(folder, filepath.Join(folder, "a.csv")))
	if got.tally().Total() != 5 || len(got.Notices) != 2 {
		t.Errorf("%d rows; notices %q", got.tally().Total(), got.Notices)
	}
	const shard = "model,word,rating_val\n"
	loadWith(t, uncached(folderOf(t, "lab1/aoa_kuperman.csv", shard+"a,w,1\n", "lab2/aoa_kuperman.csv", shard+"b,w,2\n"))).
		expect(t, "aoa_kuperman a w: [1]\naoa_kuperman b w: [2]", "")
}

// manyBlocks is a table of several blocks, whose quoted words hold line breaks.
func manyBlocks() string {
	var text strings.Builder
	text.WriteString("model,norm,word,rating\n")
	for i := range 90000 {
		fmt.Fprintf(&text, "m%d,n%d,\"w\"\"%d,\n\",%d\n", i%7, i%3, i%501, i%11)
	}
	return text.String()
}

func TestResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	folder := folderOf(t, "a.csv", manyBlocks())
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := loadWith(t, uncached(folder))
	runtime.GOMAXPROCS(8)
	if got := loadWith(t, uncached(folder)); got.String() != want.String() || got.tally().Rows[Valid] != 90000 || got.norms["n1"].Ratings[0].Words[0] != "w\"1,\n" {
		t.Errorf("%d valid rows, of words like %q", got.tally().Rows[Valid], got.norms["n1"].Ratings[0].Words[0])
	}
	if _, err := tryLoad(t, uncached(folderOf(t, "a.csv", manyBlocks()+"m,n,,1\n"))); err == nil || !strings.Contains(err.Error(), "row 180002:") {
		t.Errorf("the error for the last row is %v", err)
	}
	if got := loadWith(t, uncached(folder), "n2"); len(got.norms) != 1 || got.tally().Total() != 30000 {
		t.Errorf("asked for one norm, got %d", len(got.norms))
	}
}

func TestWordLists(t *testing.T) {
	for name, text := range map[string]string{
		"bare.txt": "cat\nword\n\nnull\ncat\n", "headed.csv": "\ufeffWord\r\ncat\r\nword\r\nnull", "table.csv": "norm;word\na;cat\nb;cat\na;word\na;null\n",
		"titled.csv": "Words for the March pilot\n\nword\ncat\nword\nnull\n",
	} {
		if got, err := ReadWords(filepath.Join(folderOf(t, name, text), name)); err != nil || !slices.Equal(got, []string{"cat", "word", "null"}) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func FuzzAnyFileLoadsOrFails(f *testing.F) {
	f.Add([]byte(cleanTable), uint8(0))
	f.Add([]byte(legacyHeader+"m,vllm,,aoa_kuperman,w,well, 4,4,4,1.0\nm,vllm,,aoa_kuperman,w,\"\"\"4\"\"\",4,4,1.0,0,zero_shot\n"), uint8(1))
	for i, name := range []string{"pyarrow-none.parquet", "pyarrow.feather"} {
		content, _ := os.ReadFile("testdata/writers/" + name)
		f.Add(content, uint8(2+i))
	}
	f.Fuzz(func(t *testing.T, content []byte, kind uint8) {
		name := []string{"a.csv", "m_offline_temp1.0.csv", "a.parquet", "a.feather"}[kind%4]
		got, err := tryLoad(t, uncached(folderOf(t, name, string(content))))
		kept := 0
		for _, n := range got.norms {
			kept += n.Ratings[0].NumRatings() + n.Ratings[1].NumRatings()
		}
		if valid := got.tally().Rows[Valid]; err == nil && (kept > valid || 2*kept < valid) {
			t.Errorf("%d ratings from %d valid rows", kept, valid)
		}
	})
}
