// Package screen is the grid of cells that the workbench draws on. Drawing is clipped to an
// Area and all text is made inert, so nothing drawn can overflow the frame or drive the terminal.
package screen

import (
	"slices"
	"strings"

	"github.com/muesli/termenv"

	"idio/themes"
)

// Style is how a cell looks. Its attributes show even without colour.
type Style struct {
	FG, BG               themes.Color
	Bold, Faint, Reverse bool
}

// Ink is the style of text in a colour.
func Ink(c themes.Color) Style { return Style{FG: c} }

// Strong is the style of bold text in a colour.
func Strong(c themes.Color) Style { return Style{FG: c, Bold: true} }

type cell struct {
	first rune   // 0 in the second half of a wide character
	rest  string // of the grapheme cluster
	Style
}

// Screen is one frame.
type Screen struct {
	themes.Look
	width, height int
	cells         []cell
	codes         map[Style]string
}

// New returns a screen of no size.
func New(look themes.Look) *Screen { return &Screen{Look: look, codes: map[Style]string{}} }

// Reset blanks the screen at a size, and returns all of it.
func (s *Screen) Reset(width, height int) Area {
	s.width, s.height = max(width, 0), max(height, 0)
	s.cells = slices.Grow(s.cells[:0], s.width*s.height)[:s.width*s.height]
	for i := range s.cells {
		s.cells[i] = cell{first: ' '}
	}
	return Area{screen: s, W: s.width, H: s.height}
}

// put keeps wide characters whole: overwriting half of one blanks the other half.
func (s *Screen) put(x, y int, c cell) {
	row := s.cells[y*s.width : (y+1)*s.width]
	if row[x].first == 0 && c.first != 0 {
		row[x-1] = cell{first: ' '}
	}
	if x+1 < len(row) && row[x+1].first == 0 {
		row[x+1] = cell{first: ' '}
	}
	row[x] = c
}

// String is the frame as the terminal takes it.
func (s *Screen) String() string {
	var b strings.Builder
	b.Grow(3 * len(s.cells))
	for y := range s.height {
		if y > 0 {
			b.WriteByte('\n')
		}
		var current Style
		for _, c := range s.cells[y*s.width : (y+1)*s.width] {
			if c.first == 0 {
				continue
			}
			if c.Style != current {
				current = c.Style
				b.WriteString(s.code(current))
			}
			b.WriteRune(s.Glyphs.Fold(c.first))
			b.WriteString(c.rest)
		}
		if current != (Style{}) {
			b.WriteString(s.code(Style{}))
		}
	}
	return b.String()
}

func (s *Screen) code(style Style) string {
	code, known := s.codes[style]
	if known {
		return code
	}
	code = termenv.CSI + termenv.ResetSeq
	for i, on := range []bool{style.Bold, style.Faint, style.Reverse} {
		if on {
			code += ";" + []string{termenv.BoldSeq, termenv.FaintSeq, termenv.ReverseSeq}[i]
		}
	}
	for i, colour := range []themes.Color{style.FG, style.BG} {
		if colour != "" && s.Depth != termenv.Ascii {
			code += ";" + s.Depth.Color(string(colour)).Sequence(i == 1)
		}
	}
	s.codes[style] = code + "m"
	return code + "m"
}

// On is the style of text that can be read on a background.
func On(background themes.Color) Style {
	if background == "" {
		return Style{Reverse: true}
	}
	lightness, _, _ := termenv.ConvertToRGB(termenv.TrueColor.Color(string(background))).Lab()
	// Terminals draw their own green, yellow and cyan lighter than the standard does.
	if lightness > 0.55 || background == "2" || background == "3" || background == "6" {
		return Style{FG: "16", BG: background}
	}
	return Style{FG: "231", BG: background}
}
