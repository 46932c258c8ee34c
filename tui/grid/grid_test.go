package grid

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"idio/themes"
	"idio/tui/screen"
)

var columns = []Column[float64]{
	Text("name", func(float64) string { return "a-name-of-twenty-one!" }),
	Number("spare", func(float64) string { return "0" }, math.Abs).Optional(1),
	Number("value", func(v float64) string { return fmt.Sprintf("%.0f", v) }, func(v float64) float64 { return v }),
}

func TestFormatsOnlyTheRowsInViewAndNeverCutsANumber(t *testing.T) {
	for width, want := range map[int]string{
		40: "▸ a-name-of-twenty-one!      0  9999999",
		34: "▸ a-name-of-twenty-one!  9999999",
		22: "▸ a-name…-one! 9999999",
		21: "▸ a-name…-one!",
	} {
		s, asked := screen.New(themes.Look{Theme: themes.Dark}), 0
		Draw(screen.Pane{Area: s.Reset(width, 3)}, &Cursor{Row: 1e9}, 1e7, func(i int) float64 { asked++; return float64(i) }, columns)
		if got := strings.TrimSpace(strings.Split(ansi.Strip(s.String()), "\n")[2]); got != want || asked != 2 {
			t.Errorf("at %d: got %q from %d rows, want %q from 2", width, got, asked, want)
		}
	}
}

func TestUnknownNumbersSortLast(t *testing.T) {
	for reverse, want := range map[bool]string{false: "[3 1 -2 NaN]", true: "[-2 1 3 NaN]"} {
		if got := fmt.Sprint(Sorted([]float64{1, math.NaN(), 3, -2}, columns, &Cursor{Sort: "value", Reverse: reverse})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
