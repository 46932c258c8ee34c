package tui

import (
	"context"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"idio/data/analysis"
	"idio/themes"
	"idio/tui/jobs"
)

func TestDrillsFromNormToRepliesAndBack(t *testing.T) {
	u := open(t, small(t)).sees("Variance by norm", "Consensus explains").seesNo("simulated")
	u.keys("G").isOn("weight")
	u.keys("enter").sees("Variance › weight").isOn("delta")
	u.keys("enter").isOn("anchor", "7.00")
	u.keys("enter").sees("Variance › weight › delta › anchor", "humans 1.", "delta on every norm").isOn("delta", "7 7 7 7")
	u.keys("enter").sees("delta on anchor, weight", "4 rows", "of ratings.csv")
	u.keys("esc esc j").isOn("word")
	before := u.text()
	if u.keys("enter left esc"); u.text() != before {
		t.Errorf("going back changed the view from\n%s\nto\n%s", before, u.text())
	}
	u.keys("esc").isOn("delta").keys("esc").isOn("weight")
}

func TestTheExampleIsLabelledInEveryView(t *testing.T) {
	u := open(t, Options{Source: analysis.Example()}).resize(80, 24)
	u.eachView(func(string) { u.sees("simulated", "3 Fingerprints", "? help") })
}

// eachView visits every tab's views.
func (u *user) eachView(visit func(name string)) {
	for i, tab := range u.tabs {
		for _, view := range tab.views {
			u.keys(count(i + 1))
			visit(tab.title + "/" + view.title)
			u.keys(count(i+1) + " tab")
		}
	}
}

func TestFiltersWordsAsTheUserTypes(t *testing.T) {
	u := open(t, small(t)).keys("4").sees("of 240 cells")
	u.keys("/ WORD1").sees("of 40 cells").keys("[12]$").sees("of 8 cells")
	u.keys("ctrl+u $(").sees("of 4 cells", "it's $(odd)")
	u.keys("ctrl+u !word enter").sees("of 8 cells")
	u.keys("a").sees("All norms", "of 24 cells").isOn("anchor", "delta", "weight")
	u.keys("m del enter").sees("of 6 cells")
	u.keys("-").sees("below consensus").seesNo("+4.")
	u.keys("- esc").sees("of 180 cells")
	u.keys("/ zzz enter").sees("No cell matches")
}

func TestSortsWordsByAnyColumn(t *testing.T) {
	u := open(t, small(t)).keys("4 [ [").sees("word▲").isOn("anchor", "alpha")
	u.keys("r").sees("word▼").isOn("word57")
	for _, title := range []string{"model", "BLUP", "SD", "z", "specific", "mean", "consensus", "n"} {
		u.keys("]").sees(title + map[bool]string{true: "▲", false: "▼"}[title == "model"])
	}
}

func TestReachesEveryCellOfALongList(t *testing.T) {
	u := open(t, simulated(t, numbered("m", 5), []string{"size"}, numbered("w", 500), 2)).keys("4")
	u.keys(strings.Repeat("pgdown ", 80))
	if u.sees("of 2,500 cells"); !strings.Contains(u.text(), " 1,") {
		t.Errorf("paging stopped within the first rows:\n%s", u.text())
	}
	u.keys("r G").sees("2,500 of 2,500 cells").isOn("w00", "m04")
}

func TestRefitsOnFewerModelsAndWords(t *testing.T) {
	u := open(t, small(t)).resize(160, 45).sees("delta")
	u.keys("M del space enter").sees("3 of 4 models").seesNo("delta")
	u.keys("W").answer(write(t, filepath.Join(t.TempDir(), "few.txt"), "word01\nword02\nword03\nnever\n"))
	u.keys("4").sees("only the words in few.txt", "of 9 cells")
	u.keys("W").answer(write(t, filepath.Join(t.TempDir(), "none.txt"), "never\n")).sees("none of the words", "of 9 cells")
	u.keys("W").answer("").keys("M tab enter").sees("of 240 cells").seesNo("of 4 models")
}

func TestNullTestsOpenOnAKey(t *testing.T) {
	u := open(t, small(t)).keys("p").sees("size: the paper's null test", "In 100 simulated studies", "p = 0.010", "┃")
	u.keys("P").sees("the fair null test", "word-specific").keys("esc").sees("Variance by norm")
}

func TestOpensHumanNormsFromTheEmptyView(t *testing.T) {
	o := small(t)
	file := o.Source.HumanFiles[0]
	o.Source.HumanFiles, o.Command = nil, "align"
	u := open(t, o).sees("No human norms", "idio fetch")
	u.keys("o").answer(file+".missing").sees("No human norms").keys("!").sees("Last error", "human.csv.missing").keys("esc")
	u.keys("o").Update(keyMsg(strings.TrimSuffix(file, "man.csv")))
	u.keys("tab enter").sees("human ratings for 3 of 3 norms", "r with humans")
	u.keys("G left enter").sees("weight: r =", "Both distributions").isOn("anchor", "7.00")
	u.keys("enter").sees("anchor on weight")
}

func TestShowsExcludedRepliesAsText(t *testing.T) {
	u := open(t, small(t)).keys("6 tab").sees("3 of 2,880 rows are left out").isOn("alpha")
	u.keys("enter").isOn("anchor", "refusal").sees(`cannot \x1b[2J\x1b]0;rate\a that`)
	u.keys("enter").sees("Reply", `\x1b[2J`).fits()
}

func TestIdentifiesAModelFromAFile(t *testing.T) {
	o := small(t)
	all, err := os.ReadFile(o.Source.Paths[0])
	if err != nil {
		t.Fatal(err)
	}
	lines := where(strings.Split(string(all), "\n"), func(line string) bool { return strings.HasPrefix(line, `"delta"`) || strings.HasPrefix(line, "model") })
	probe := write(t, filepath.Join(t.TempDir(), "probe.csv"), strings.ReplaceAll(strings.Join(lines, "\n"), "delta", "stranger"))
	o.Command = "identify"
	u := open(t, o).isOn("anchor", "weight").keys("o").answer(probe).isOn("stranger", "delta")
	u.keys("e").answer(probe).sees("is an input")
}

func TestPlansForAnotherGoal(t *testing.T) {
	o := small(t)
	o.Command = "plan"
	u := open(t, o).sees("±1.0%").isOn("n/a")
	u.keys("v").answer("2 0.8 1").sees("between 0 and 1", "±1.0%")
	u.keys("v").answer("0.05 0.8 1").sees("±5.0%", "of 0.8").seesNo("n/a")
}

func TestExportNeverReplacesSilently(t *testing.T) {
	o := small(t)
	u, path := open(t, o), write(t, filepath.Join(t.TempDir(), "out.csv"), "precious")
	holds := func(prefix string) {
		t.Helper()
		if text, _ := os.ReadFile(path); !strings.HasPrefix(string(text), prefix) {
			t.Fatalf("the file holds %q, not %q", text, prefix)
		}
	}
	u.keys("e").sees("Export to: variance.csv").answer(path).sees("Replace it?").keys("enter n")
	holds("precious")
	u.keys("esc e").answer(path).keys("y").sees("wrote 3 rows")
	holds("norm,n_obs")
	u.keys("e").answer(o.Source.Paths[0]).sees("is an input")
	u.keys("e").answer(o.Source.HumanFiles[0]).sees("is an input")
	u.keys("e").answer(path + ".xlsx").sees("end the name in")
	u.keys("e").answer(filepath.Join(path, "below.csv")).sees("can't write")
}

func TestRepliesAreNotExportedToWhereTheyWouldCountTwice(t *testing.T) {
	o := small(t)
	dir := filepath.Dir(o.Source.Paths[0])
	o.Source.Paths = []string{dir}
	u := open(t, o).keys("4 e").answer(filepath.Join(dir, "words.csv")).sees("wrote 240 rows")
	u.keys("enter enter e").answer(filepath.Join(dir, "replies.csv")).sees("read as more ratings")
	u.keys("e").answer(filepath.Join(t.TempDir(), "replies.csv")).sees("wrote 4 rows")
}

func TestCopiesByOSC52(t *testing.T) {
	u := open(t, small(t)).keys("G 4")
	copied := func(key string) []string {
		u.clipboard.Reset()
		u.keys(key).sees("to the clipboard")
		text, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(strings.TrimPrefix(u.clipboard.String(), "\x1b]52;c;"), "\a"))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
	if lines := copied("y"); len(lines) != 2 || !strings.HasPrefix(lines[1], "weight\tdelta\tanchor\t4\t7\t") {
		t.Errorf("the row was copied as %q", lines)
	}
	if lines := copied("a Y"); len(lines) != copiedRows+1 {
		t.Errorf("the table was copied as %d lines", len(lines))
	}
	if lines := copied("c y"); !strings.HasPrefix(lines[0], "idio --batch words ") {
		t.Errorf("the command was copied as %q", lines)
	}
}

func TestWorkCanBeCancelledAndRetried(t *testing.T) {
	u := open(t, small(t))
	u.Update(keyMsg("P")) // its answer can't land before the next key, since nothing handles messages between
	u.keys("x").sees("cancelled", "x tries again")
	u.keys("x").sees("p = ")
}

func TestEnterWaitsForTheRowsThatItOpens(t *testing.T) {
	u := open(t, small(t)).keys("4")
	u.Update(keyMsg("/word42"))
	u.Update(keyMsg("enter"))
	u.keys("enter").sees("Words › word42")
}

func TestAnUnreadableStudyShowsWhyAndCanBeRetried(t *testing.T) {
	o := small(t)
	path := o.Source.Paths[0]
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	write(t, path, "model,word\na,b\n")
	u := open(t, o).sees("ratings.csv", "x tries again")
	write(t, path, string(whole))
	u.keys("x").sees("Variance by norm")
}

func TestSaysWhenTheFilesHaveChanged(t *testing.T) {
	o := small(t)
	u := open(t, o).keys("4").seesNo("stale")
	text, err := os.ReadFile(o.Source.Paths[0])
	if err != nil {
		t.Fatal(err)
	}
	write(t, o.Source.Paths[0], string(text)+"alpha,size,newcomer,1,3\n")
	u.waitFor("stale: the files have changed")
	u.keys("f").sees("of 241 cells", "stale: 2 other norms").keys("F").seesNo("stale")
}

func TestKeysThatArriveTogetherAreTakenOneByOne(t *testing.T) {
	u := open(t, small(t)).keys("jj").isOn("weight").keys("enter")
	u.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("k"), Alt: true})
	u.idle()
	u.sees("Variance by norm").isOn("warmth")
	if _, quit := u.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("q"), Paste: true}); quit != nil {
		t.Error("pasted text was taken for keys")
	}
}

func TestTheMouseScrollsAndPicks(t *testing.T) {
	u := open(t, small(t))
	u.Update(tea.MouseMsg{Button: tea.MouseButtonWheelDown})
	u.idle()
	u.isOn("warmth").Update(tea.MouseMsg{Button: tea.MouseButtonLeft, X: 10, Y: 6})
	u.idle()
	u.isOn("weight").Update(tea.MouseMsg{Button: tea.MouseButtonLeft, X: strings.Index(u.text(), "Words")})
	u.idle()
	u.sees("weight, all models")
}

func TestReadsWithoutColourOrUnicode(t *testing.T) {
	o := small(t)
	o.Look = themes.Look{Theme: themes.Mono, Glyphs: themes.ASCII, Depth: termenv.Ascii}
	u := open(t, o).sees("> size", "= trait", "# specific", ". residual")
	if !strings.Contains(u.View(), "\x1b[0;1;7msize") {
		t.Errorf("the selection is not reversed: %q", u.View())
	}
	check := func(name string) {
		if i := strings.IndexFunc(u.text(), func(r rune) bool { return r > '~' }); i >= 0 || strings.Contains(u.View(), "8;5;") {
			t.Errorf("%s has colour, or more than ASCII:\n%s", name, u.text())
		}
	}
	u.resize(160, 45).eachView(func(name string) {
		check(name)
		u.keys("enter")
		check(name)
	})
	u.keys("?")
	check("help")
}

func TestSwitchesThemeAndGlyphs(t *testing.T) {
	u := open(t, small(t))
	for i := range themes.All {
		before := u.View()
		if u.keys("t").sees("theme: " + themes.All[(i+1)%len(themes.All)].Name); u.View()[:500] == before[:500] {
			t.Errorf("theme %d looks like the one before", i+1)
		}
	}
	u.keys("T").sees("glyphs: block", "╭").keys("T").seesNo("╭")
}

func TestHelpHasKeysAndGlossary(t *testing.T) {
	open(t, small(t)).keys("?").sees("drill in").keys("G").sees("specificity", "n/a").keys("q").sees("Variance by norm")
}

// On real data: which model is most idiosyncratic on "moral", on which words, and what do humans say?
func TestGroundingGap(t *testing.T) {
	dir := os.Getenv("IDIO_TESTDATA")
	if dir == "" {
		t.Skip("IDIO_TESTDATA is not set")
	}
	source := analysis.At([]string{filepath.Join(dir, "grounding-gap", "ratings.parquet")})
	source.NoCache, source.Norms, source.HumanFiles = true, []string{"moral"}, []string{filepath.Join(dir, "grounding-gap", "human.csv")}
	u := open(t, Options{Source: source}).isOn("moral", "57.9%", "13.5%")
	u.keys("enter").isOn("gemma-3-4b-it").keys("enter").isOn("guilt", "-4.11").keys("enter").sees("humans 4.00")
}

func TestLongWorkShowsItsProgress(t *testing.T) {
	u := open(t, small(t))
	jobs.Do(u.jobs, exporting, func(ctx context.Context) (bool, error) {
		jobs.Reporter(ctx)(0.25)
		<-ctx.Done()
		return false, ctx.Err()
	}, func(_ bool, err error) { u.report(err) })
	u.Update(keyMsg("j"))
	u.waitFor("exporting 25%  x cancel")
	if _, quit := u.Update(keyMsg("q")); quit != nil {
		t.Error("q dropped an export without asking")
	}
	u.waitFor("Quit anyway?")
	u.Update(keyMsg("n"))
	u.keys("x").sees("cancelled")
}
