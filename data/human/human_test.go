package human

import (
	"archive/zip"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"idio/data/norms"
)

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	f, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if filepath.Ext(name) != ".zip" {
		_, _ = f.WriteString(text)
		return path
	}
	archive := zip.NewWriter(f)
	defer archive.Close()
	member, _ := archive.Create("norms/norms.csv")
	_, _ = member.Write([]byte(text))
	return path
}

func TestFormsOfHumanNorms(t *testing.T) {
	const id = "gender_association_glasgow"
	for name, text := range map[string]string{
		"psychNorms.zip": "word,other," + id + "\nnull,1,2.5\ncat,,4\ndog,1,\n",
		"capitals.csv":   "WORD;Gender Association\nNULL;2,5\nCAT;4\nDOG;NA\n",
		"meanings.tsv":   "A title\n\nWord\t" + id + "\n null \t2.5\ncat\t3\ncat\t#N/A\ncat\t5\n",
		"two-rows.csv":   "Words,AROU,,GEND,\n,M,SD,M,SD\nnull,1,1,2.5,1\ncat,1,1,4,1\n",
	} {
		set, err := Read([]string{write(t, name, text)}, norms.Paper, nil)
		if err != nil || len(set) != 1 || !maps.Equal(set[id].Values, map[string]float64{"null": 2.5, "cat": 4}) {
			t.Errorf("%s: %v, %v", name, set[id], err)
		}
	}
}

func TestAmbiguityNamesTheFlag(t *testing.T) {
	a, b := write(t, "a.csv", "Word,Mean\nMay,1\nmay,2\n"), write(t, "b.csv", "word,mean\ncat,x\n")
	for _, c := range []struct {
		files  []string
		column string
		want   string
	}{
		{[]string{a}, "", "--human-column NORM=COLUMN"},
		{[]string{a}, "Median", "--human-column"},
		{[]string{a, write(t, "c.csv", "word,mean\ncat,1\n")}, "Mean", "--human-column humor_engelthaler=c.csv:mean"},
		{[]string{b}, "Mean", `b.csv: row 2: mean is "x"`},
	} {
		chosen := map[string]string{"humor_engelthaler": c.column}
		maps.DeleteFunc(chosen, func(_, column string) bool { return column == "" })
		if _, err := Read(c.files, norms.Paper, chosen); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if set, err := Read([]string{a}, norms.Paper, map[string]string{"humor_engelthaler": "a.csv:Mean"}); err != nil || len(set["humor_engelthaler"].Values) != 2 {
		t.Errorf("%v, %v", set, err)
	}
}

func TestPublishedFiles(t *testing.T) {
	if os.Getenv("IDIO_TESTDATA") == "" {
		t.Skip("IDIO_TESTDATA is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("IDIO_TESTDATA"), "human-norms", "*"))
	set, err := Read(paths, norms.Paper, map[string]string{"socialness_diveica": "Mean"})
	if err != nil {
		t.Fatal(err)
	}
	// The numbers of words, and the sums of their values, are as pandas finds them.
	for id, want := range map[string][2]float64{
		"arousal_warriner":           {13915, 58590.25},
		"concreteness_brysbaert":     {39954, 121311.01},
		"visual_lancaster":           {39707, 115038.36},
		"haptic_lancaster":           {39707, 42646.55},
		"aoa_kuperman":               {31105, 342156.03},
		"aoa_brysbaert":              {31845, 287290.36},
		"gender_association_glasgow": {5553, 22899.01},
		"socialness_diveica":         {8388, 30489.49},
	} {
		sum := 0.0
		for _, v := range set[id].Values {
			sum += v
		}
		if len(set[id].Values) != int(want[0]) || math.Abs(sum-want[1]) > 0.01 {
			t.Errorf("%s: %d words that sum to %.2f, want %v", id, len(set[id].Values), sum, want)
		}
	}
}
