package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func folderWith(t *testing.T, text string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, File), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(t *testing.T, text string) *Plan {
	t.Helper()
	p, err := Load(folderWith(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestDefaultsAreThePapers(t *testing.T) {
	p := load(t, "[[model]]\nname='qwen3_235b_it'\n[[model]]\nid='openai/gpt-oss-20b'")
	if p.Reps != 5 || p.Temperature != 1 || !p.Deterministic || len(p.Norms) != 14 {
		t.Errorf("%+v", p)
	}
	for i, want := range []string{"Qwen/Qwen3-235B-A22B-Instruct-2507 false  256 4", "openai/gpt-oss-20b true low 4096 1"} {
		m := p.Models[i]
		if got := fmt.Sprintf("%s %t %s %d %d", m.ID, *m.Thinking, m.Effort, m.MaxTokens, *m.GPUs); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryExampleInTheTemplateWorks(t *testing.T) {
	blocks := regexp.MustCompile(`(?ms)^# (\[\[.*?)\n(\n|\z)`).ReplaceAllStringFunc(template, func(block string) string {
		return regexp.MustCompile(`(?m)^# ?`).ReplaceAllString(block, "")
	})
	p := load(t, regexp.MustCompile(`(?m)^# (\w+ = )`).ReplaceAllString(blocks, "$1"))
	if size := p.Catalogue().Get("size"); len(size.Values) != 7 || p.Models[0].Partition != "gpu" || len(p.Scrape) != 1 {
		t.Errorf("%+v", p)
	}
}

func TestOwnNorms(t *testing.T) {
	c := load(t, "[[norm]]\nid='size'\nmin=0\nmax=1\n[[norm]]\nid='arousal_warriner'\nname='Calm'").Catalogue()
	if size, arousal := c.Get("size"), c.Get("arousal_warriner"); !size.Accepts(0.5) || size.Accepts(2) ||
		arousal.Name != "Calm" || !arousal.Reflected || arousal.Accepts(2.5) {
		t.Errorf("%+v", c)
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	const text = "Reps = 3\n[[norm]]\nid = 'größe'\nvalues = [1, 2.0]\nprompt = \"\"\"\nRate\n{word}\"\"\"\n"
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, saved := range []string{text, windows, "\uFEFF" + text, wide} {
		if p := load(t, saved); p.Reps != 3 || !slices.Equal(p.Norms, []string{"größe"}) || p.Own[0].Prompt != "Rate\n{word}" {
			t.Errorf("%q: %+v", saved, p)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const model, norm = "[[model]]\nname='m'\n", "[[norm]]\nid='n'\n"
	for text, want := range map[string]string{
		"\nwords = “w.txt”":                         "line 2",
		`words = "C:\Users\w.txt"`:                  "Windows path",
		"repetitions = 5":                           `no setting "repetitions"`,
		"reps = '5'":                                "line 1",
		"reps = 0":                                  "reps runs from 1",
		"temperature = nan":                         "temperature lies above 0",
		model + "reps = 5":                          "under the right [heading]",
		model + "[[model]]\nname='M'":               "listed twice",
		model + "timeout = 60":                      "durations such as",
		model + "endpoints = ['localhost:8000']":    "looks like http://",
		model + "endpoints = ['http://h?k=SECRET']": "no password or query",
		model + "key_env = 'sk-SECRET'":             "never the key itself",
		model + "partition = 'a; b'":                "no spaces",
		model + `options = ["--a\nb"]`:              "written like",
		norm + "prompt = 'no word'\nvalues=[1,2]":   "{word}",
		norm + "prompt = '{word}'":                  "give the scale",
		norm + "min = 5\nmax = 1":                   "min the smaller",
		norm + "min = 0\nmax = 1e15\nwhole = true":  "at most 10000 points",
		strings.Repeat("#", maxBytes+1):             "over 4 MB",
	} {
		_, err := Load(folderWith(t, text))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), File) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestAmendKeepsWhatPeopleWrote(t *testing.T) {
	dir := folderWith(t, "# mine\nnorms = [\n  'humor', # funny\n]\n[[norm]]\nid='n'\nvalues=[1,2]\nprompt='''\nreps = {word}'''")
	amendment := Amendment{Words: `a "b".txt`, Reps: 9, Norms: []string{"n", "humor"}, Models: []Entry{{Name: "phi_4"}}}
	d, err := Amend(dir, amendment)
	if err == nil {
		err = d.Save()
	}
	if err != nil {
		t.Fatal(err)
	}
	if d.Reps != 9 || d.Words != amendment.Words || fmt.Sprint(d.Norms) != "[humor_engelthaler n]" || d.Own[0].Prompt != "reps = {word}" ||
		!strings.Contains(d.text, "# mine") || !strings.Contains(d.text, "# funny") {
		t.Errorf("the plan is now\n%s", d.text)
	}
	amendment.Models[0].Name = "microsoft/phi-4"
	if d, err = Amend(dir, amendment); err != nil || d.Changed {
		t.Errorf("the same amendment again: %v\n%s", err, d.text)
	}
}
