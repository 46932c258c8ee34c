package tui

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"idio/data/analysis"
	"idio/data/table"
	"idio/tui/keys"
)

var styling = regexp.MustCompile("\x1b\\[[0-9;]*m")

// fits checks that the frame fills the terminal exactly, and holds nothing but text and its styles.
func (u *user) fits() {
	u.Helper()
	frame := u.screen.String()
	lines := strings.Split(styling.ReplaceAllString(frame, ""), "\n")
	if len(lines) != u.height {
		u.Fatalf("%d lines in a terminal of %d", len(lines), u.height)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) != u.width || table.Inert(line) != line {
			u.Fatalf("a line of %d cells in a terminal of %d, or with a control character: %q", ansi.StringWidth(line), u.width, line)
		}
		if strings.Contains(line, "internal error") || strings.Contains(line, "NaN") || strings.Contains(line, "%!") {
			u.Fatalf("a fault shows:\n%s", ansi.Strip(frame))
		}
	}
}

func awkwardStudies(t *testing.T) map[string]func() Options {
	words := numbered("w", 40)
	file := func(text string) func() Options {
		return func() Options {
			source := analysis.At([]string{write(t, filepath.Join(t.TempDir(), "ratings.csv"), "model,norm,word,rating\n"+text)})
			source.NoCache = true
			return Options{Source: source}
		}
	}
	return map[string]func() Options{
		"empty":      file(""),
		"none valid": file("a,size,cat,no\nb,size,cat,no\n"),
		"constant":   file(strings.Repeat("a,size,cat,3\nb,size,cat,3\na,size,dog,3\nb,size,dog,3\n", 2)),
		"disjoint":   file("a,size,cat,3\na,size,cat,4\nb,size,dog,1\nb,size,dog,1e9\nc,age,cow,0.001\nd,void,cow,no\n"),
		"one model":  func() Options { return simulated(t, []string{"only"}, []string{"size", "age"}, words, 3) },
		"one rating": func() Options { return simulated(t, []string{"a", "b", "c"}, []string{"size", "age"}, words, 1) },
		"wide": func() Options {
			return simulated(t, []string{"模型一号", "🤖\x1b[31m", strings.Repeat("長い名前", 30), "\u202eleft"}, []string{"大きさ", "e\u0301\ttab"},
				append([]string{"👨‍👩‍👧‍👦", "\x1b]52;c;eA==\a", "two\nlines", "\u0301mark", "\u200b", "🇩🇪", "🇩", "؀", "\u009b2J", strings.Repeat("語", 400)}, words...), 3)
		},
		"not started": func() Options { return Options{Source: newStudy(t, "http://127.0.0.1:1/v1"), Command: "status"} },
	}
}

func TestEveryViewFitsEverySize(t *testing.T) {
	for name, study := range awkwardStudies(t) {
		t.Run(name, func(t *testing.T) {
			u := open(t, study())
			u.eachView(func(string) {
				for range 3 {
					for _, size := range [][2]int{{1, 1}, {13, 6}, {40, 12}, {150, 50}, {80, 24}} {
						u.resize(size[0], size[1]).fits()
					}
					if u.keys("enter"); u.modal != nil || u.monitoring() {
						u.keys("esc")
						return
					}
				}
			})
		})
	}
}

func TestRandomWalk(t *testing.T) {
	t.Chdir(t.TempDir()) // where its exports go
	presses := []string{"space", "enter", "enter", "enter", "esc", "esc", "esc", "tab", "tab", "tab", "j", "l"}
	for _, key := range keys.All {
		// A field must not be sent outside the folder, nor a collector be started.
		if key != keys.Quit && key != keys.Start && key != keys.Filter {
			presses = append(presses, key.Presses...)
		}
	}
	for name, study := range awkwardStudies(t) {
		t.Run(name, func(t *testing.T) {
			u, rng := start(t, study()), rand.New(rand.NewPCG(uint64(len(name)), 7))
			var trail []string
			defer func() {
				if t.Failed() {
					t.Log("after", trail)
				}
			}()
			for range 900 {
				var msg tea.Msg = keyMsg(presses[rng.IntN(len(presses))])
				switch roll := rng.IntN(40); {
				case roll == 0:
					msg = tea.WindowSizeMsg{Width: 1 + rng.IntN(300), Height: 1 + rng.IntN(100)}
				case roll < 3:
					msg = tea.WindowSizeMsg{Width: 1 + rng.IntN(100), Height: 1 + rng.IntN(30)}
				case roll == 3:
					msg = tea.MouseMsg{Button: tea.MouseButtonLeft, X: rng.IntN(u.width), Y: rng.IntN(u.height)}
				case roll == 4 && u.modal == nil:
					msg = keyMsg("/")
				}
				trail = append(trail, fmt.Sprint(msg))
				if u.Update(msg); rng.IntN(4) > 0 { // otherwise the next key finds the work under way
					u.idle()
				}
				u.fits()
			}
		})
	}
}
