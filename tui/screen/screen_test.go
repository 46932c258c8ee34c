package screen

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"idio/data/table"
	"idio/themes"
)

func drawn(width, height int, draw func(Area)) string {
	s := New(themes.Look{Theme: themes.Mono, Depth: termenv.Ascii})
	draw(s.Reset(width, height))
	return s.String()
}

func TestDrawsText(t *testing.T) {
	for want, draw := range map[string]func(Area){
		"ice cream ":      func(a Area) { a.Text(0, 0, Style{}, "ice cream") },
		"ice cream…":      func(a Area) { a.Text(0, 0, Style{}, "ice cream cone") },
		"gemin…lite":      func(a Area) { a.Name(0, Style{}, "gemini-flash-lite") },
		`\x1b[2J\n `:      func(a Area) { a.Text(0, 0, Style{}, "\x1b[2J\n") },
		"一二三四 …":          func(a Area) { a.Text(0, 0, Style{}, "一二三四五六") },
		"       1.5":      func(a Area) { a.Right(0, Plain("1.5")) },
		" x二      ":       func(a Area) { a.Text(0, 0, Style{}, "一二"); a.Set(1, 0, 'x', Style{}) },
		"  ##      ":      func(a Area) { a.Sub(2, -5, 2, 50).Fill('#', Style{}) },
		"a\uFFFDb       ": func(a Area) { a.Text(0, 0, Style{}, "a\u200bb") },
	} {
		if got := drawn(10, 1, draw); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrapsAtSpacesAndBreaksWhatIsLonger(t *testing.T) {
	got := drawn(6, 4, func(a Area) { a.Prose(Plain("one two\nabcdefgh")) })
	if want := "one   \ntwo   \nabcdef\ngh    "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNothingDrawnChangesTheSize(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("a 語🤖\u0301\u200b\x1b\n\t\u009b[")), 0, 30, -1)
	rapid.Check(t, func(t *rapid.T) {
		place := rapid.IntRange(-3, 24)
		width, height := rapid.IntRange(1, 20).Draw(t, "width"), rapid.IntRange(1, 6).Draw(t, "height")
		lines := strings.Split(ansi.Strip(drawn(width, height, func(whole Area) {
			for range 5 {
				a := whole.Sub(place.Draw(t, "x"), place.Draw(t, "y")/4, place.Draw(t, "w"), place.Draw(t, "h"))
				a.Pane(text.Draw(t, "title")).Remark(text.Draw(t, "remark"))
				a.Prose(Plain(text.Draw(t, "prose")))
				a.Name(0, Style{}, text.Draw(t, "name"))
				a.Text(place.Draw(t, "at"), 0, Style{}, text.Draw(t, "text"))
			}
		})), "\n")
		for _, line := range lines {
			if len(lines) != height || ansi.StringWidth(line) != width || table.Inert(line) != line {
				t.Fatalf("%q", lines)
			}
		}
	})
}
