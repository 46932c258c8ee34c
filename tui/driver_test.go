package tui

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"idio/data/analysis"
	"idio/themes"
)

// patience is how long a test waits before it calls the workbench hung. It measures nothing.
const patience = 2 * time.Minute

// user drives a workbench as Bubble Tea does, without a terminal.
type user struct {
	testing.TB
	*workbench
	messages  chan func()
	clipboard clipboard
}

type clipboard struct {
	sync.Mutex
	bytes.Buffer
}

func (c *clipboard) Write(p []byte) (int, error) {
	c.Lock()
	defer c.Unlock()
	return c.Buffer.Write(p)
}

// open starts a workbench at 100×30, and waits until it is idle.
func open(t testing.TB, o Options) *user {
	u := start(t, o)
	u.idle()
	return u
}

func start(t testing.TB, o Options) *user {
	t.Helper()
	if o.Look.Theme.Name == "" {
		o.Look = themes.Look{Theme: themes.Dark, Depth: termenv.ANSI256}
	}
	o.Seed = cmp.Or(o.Seed, 1)
	watched, err := o.watch()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	u := &user{TB: t, messages: make(chan func())}
	u.workbench = newWorkbench(ctx, o, watched, &u.clipboard, func(f func()) {
		select {
		case u.messages <- f:
		case <-ctx.Done():
		}
	})
	t.Cleanup(func() {
		cancel()
		if u.jobs.Wait(); watched != nil {
			if err := watched.Close(); err != nil {
				t.Error(err)
			}
		}
	})
	u.Init()
	u.Update(tea.WindowSizeMsg{Width: 100, Height: 30})
	return u
}

// until handles messages until a condition holds.
func (u *user) until(what string, holds func() bool) {
	u.Helper()
	for hung := time.After(patience); !holds(); {
		select {
		case f := <-u.messages:
			u.Update(f)
		case <-hung:
			u.Fatalf("still waiting for %s:\n%s", what, u.text())
		}
	}
}

func (u *user) idle() {
	u.Helper()
	u.until("the work to end", func() bool { return len(u.jobs.Running()) == 0 })
}

func (u *user) waitFor(text string) {
	u.Helper()
	u.until(text, func() bool { return strings.Contains(u.text(), text) })
}

var namedKeys = func() map[string]tea.KeyType {
	named := map[string]tea.KeyType{"space": tea.KeySpace}
	for k := tea.KeyType(-60); k <= 127; k++ {
		named[k.String()] = k
	}
	return named
}()

func keyMsg(name string) tea.KeyMsg {
	if k, ok := namedKeys[name]; ok && k == tea.KeySpace {
		return tea.KeyMsg{Type: k, Runes: []rune{' '}}
	} else if ok {
		return tea.KeyMsg{Type: k}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// keys presses keys by name, waiting for the work that each starts. Any other word is typed.
func (u *user) keys(names string) *user {
	u.Helper()
	for name := range strings.FieldsSeq(names) {
		u.Update(keyMsg(name))
		u.idle()
	}
	return u
}

// answer replaces the text of a field, and presses enter.
func (u *user) answer(text string) *user {
	u.keys("ctrl+u").Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	return u.keys("enter")
}

func (u *user) resize(width, height int) *user {
	u.Update(tea.WindowSizeMsg{Width: width, Height: height})
	u.idle()
	return u
}

func (u *user) text() string { return ansi.Strip(u.View()) }

func (u *user) sees(texts ...string) *user {
	u.Helper()
	for _, text := range texts {
		if !strings.Contains(u.text(), text) {
			u.Fatalf("the screen lacks %q:\n%s", text, u.text())
		}
	}
	return u
}

func (u *user) seesNo(text string) *user {
	u.Helper()
	if strings.Contains(u.text(), text) {
		u.Fatalf("the screen has %q:\n%s", text, u.text())
	}
	return u
}

// isOn checks that the last line with a cursor holds some texts.
func (u *user) isOn(texts ...string) *user {
	u.Helper()
	line, _, _ := strings.Cut(u.text()[max(strings.LastIndex(u.text(), "▸"), 0):], "\n")
	for _, text := range texts {
		if !strings.Contains(line, text) {
			u.Fatalf("the selected row lacks %q:\n%s", text, u.text())
		}
	}
	return u
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func csvField(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// simulated writes ratings, and human norms for them. The last model rates the first word far
// above the others on the last norm, and the first model refuses that word once.
func simulated(t testing.TB, models, norms, words []string, reps int) Options {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	var ratings, humans strings.Builder
	ratings.WriteString("model,norm,word,rep,reply\n")
	humans.WriteString("word," + strings.Join(each(norms, csvField), ","))
	for i, word := range words {
		humans.WriteString("\n" + csvField(word))
		for k, norm := range norms {
			level := 1 + (i*(k+1))%4
			fmt.Fprintf(&humans, ",%.2f", float64(level)+rng.Float64())
			for j, model := range models {
				own := rng.IntN(2)
				for rep := range reps {
					reply := fmt.Sprint(level + own + rng.IntN(2))
					if i == 0 && k == len(norms)-1 && j == len(models)-1 {
						reply = "7"
					} else if i == 0 && j == 0 && rep == 1 {
						reply = "I'm sorry, I cannot \x1b[2J\x1b]0;rate\a that"
					}
					fmt.Fprintf(&ratings, "%s,%s,%s,%d,%s\n", csvField(model), csvField(norm), csvField(word), rep+1, csvField(reply))
				}
			}
		}
	}
	source := analysis.At([]string{write(t, filepath.Join(dir, "ratings.csv"), ratings.String())})
	source.NoCache, source.HumanFiles = true, []string{write(t, filepath.Join(dir, "human.csv"), humans.String())}
	return Options{Source: source}
}

func numbered(prefix string, n int) []string {
	return each(indices(n), func(i int) string { return fmt.Sprintf("%s%02d", prefix, i) })
}

// small is a study of four models, three norms and 60 words, in which delta is odd about "anchor" on "weight".
func small(t testing.TB) Options {
	return simulated(t, []string{"alpha", "beta", "beta, too", "delta"}, []string{"size", "warmth", "weight"}, append([]string{"anchor", "it's $(odd)"}, numbered("word", 58)...), 4)
}
