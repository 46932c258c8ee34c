package chart

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"idio/themes"
	"idio/tui/screen"
)

var nan = math.NaN()

func drawn(width, height int, glyphs themes.Glyphs, draw func(screen.Area)) string {
	s := screen.New(themes.Look{Theme: themes.Mono, Glyphs: glyphs, Depth: termenv.Ascii})
	draw(s.Reset(width, height))
	return ansi.Strip(s.String())
}

func TestLengthsAreInProportion(t *testing.T) {
	for want, draw := range map[string]func(screen.Area){
		"━━━━╸    ": func(a screen.Area) { Bar(a, 1, 2, "") },
		"━━━━━━━━›": func(a screen.Area) { Bar(a, 3, 2, "") },
		"         ": func(a screen.Area) { Bar(a, nan, 2, "") },
		"  ╺━│    ": func(a screen.Area) { Signed(a, -0.75, 2, "") },
		"    │━━━━": func(a screen.Area) { Signed(a, 2, 2, "") },
		"    │    ": func(a screen.Area) { Signed(a, nan, 2, "") },
		"│ ──●─   ": func(a screen.Area) { Whisker(a, Range{0, 8}, 0, 2, 4, 5, "") },
		"aaacccccc": func(a screen.Area) {
			Stack(a, []Part{{"", 1.0 / 3, "", 'a'}, {"", nan, "", 'b'}, {"", 2.0 / 3, "", 'c'}})
		},
		"▁▁   ▄▄██": func(a screen.Area) { Columns(a, []float64{0.001, 0.001, 0, nan, 0, 4, 4, 8, 8}, 8, "") },
	} {
		if got := drawn(9, 1, themes.Braille, draw); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPlotHasAxesAndLeavesGaps(t *testing.T) {
	got := drawn(24, 6, themes.ASCII, func(a screen.Area) {
		p := NewPlot(a, Axis{Range: Range{0, 10}, Title: "s"}, Axis{Range: Range{0, 2}, Title: "rate"})
		p.Line([]float64{0, 4, 5, 6, 10}, []float64{0, 0, nan, 2, 2}, screen.Style{})
	})
	want := strings.Join([]string{
		"^ rate                  ",
		"2+             '''''''''",
		"1+                      ",
		"0+.........             ",
		" ++----------+------ s >",
		"  0          5        10"}, "\n")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAHeatmapReadsWithoutColour(t *testing.T) {
	h := Heat{Rows: []string{"r"}, Columns: []string{"a", "b", "c", "d"}, Format: func(v float64) string { return strconv.FormatFloat(v, 'f', 0, 64) },
		Value: func(_, j int) float64 { return []float64{0, 2, nan, 4}[j] }}.Fitted()
	got := drawn(20, 2, themes.Braille, func(a screen.Area) { h.Draw(a.Pane(""), &Window{}, -1, -1, func(screen.Area, int, int) {}) })
	if want := "      a   b   c   d \n  r   0 ▒▒2▒  · ██4█"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestATreeJoinsItsLeaves(t *testing.T) {
	got := drawn(5, 3, themes.Braille, func(a screen.Area) { Tree(a, 0, []Join{{0, 1, 2, 1}, {0, 2, 3, 4}}) })
	if want := "╭──┬─\n│  ╰─\n╰────"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnyValueAndSizeIsSafe(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-5, 5), rapid.SampledFrom([]float64{nan, math.Inf(1), math.Inf(-1), 0, 5e-324, math.MaxFloat64, -math.MaxFloat64}))
	rapid.Check(t, func(t *rapid.T) {
		v, width, height := rapid.SliceOfN(value, 12, 12).Draw(t, "values"), rapid.IntRange(0, 40).Draw(t, "width"), rapid.IntRange(1, 12).Draw(t, "height")
		frame := drawn(width, height, themes.Glyphs(width%3), func(a screen.Area) {
			a.Theme().Sequential = themes.Dark.Sequential[:height%3]
			Gauge(a, v[0], "")
			Signed(a, v[0], v[1], "")
			Whisker(a, Range{v[0], v[1]}, v[2], v[3], v[4], v[5], "")
			Stack(a, []Part{{Share: v[0], Pattern: '#'}, {Share: v[1], Pattern: '#'}})
			Columns(a, v, v[0], "")
			Tree(a, 0, []Join{{0, 1, 2, v[0]}, {0, 2, 3, v[1]}})
			p := NewPlot(a, Axis{Range: Range{v[0], v[1]}}, Axis{Range: Span(v[2:6])})
			p.Line(v[:6], v[6:], screen.Style{})
			p.Straight(v[4], v[5], screen.Style{})
			p.Density(v[:6], v[6:], "")
			p.Bars(Range{v[6], v[7]}, v, "")
			p.Label(v[8], v[9], "here", screen.Style{})
			p.Rule(v[10], screen.Style{})
			names := []string{"a", "b", "c"}
			h := Heat{Rows: names, Columns: names, Square: width%2 == 0, Format: func(float64) string { return "0.5" }, Value: func(i, j int) float64 { return v[3*i+j] }}.Fitted()
			h.Draw(a.Pane(""), &Window{}, 2, 2, func(screen.Area, int, int) {})
			a.Line(0, 0, h.Legend(a)...)
		})
		for line := range strings.SplitSeq(frame, "\n") {
			if ansi.StringWidth(line) != width {
				t.Fatalf("%q is not %d wide", line, width)
			}
		}
	})
}
