package screen

import (
	"github.com/charmbracelet/lipgloss"

	"idio/themes"
)

// Area is a rectangle of a screen. Its methods count from its own top left corner.
// The zero Area takes any drawing and shows none.
type Area struct {
	screen     *Screen
	X, Y, W, H int
}

// Theme is the palette in use.
func (a Area) Theme() *themes.Theme {
	if a.screen == nil {
		return &themes.Mono
	}
	return &a.screen.Theme
}

// Glyphs is the glyph set in use.
func (a Area) Glyphs() themes.Glyphs {
	if a.screen == nil {
		return themes.ASCII
	}
	return a.screen.Glyphs
}

// Muted is the style of what matters less.
func (a Area) Muted() Style { return Ink(a.Theme().Muted) }

// Empty reports whether there is no room at all.
func (a Area) Empty() bool { return a.W == 0 || a.H == 0 }

// Holds reports whether a point of the screen is in the area.
func (a Area) Holds(x, y int) bool { return x >= a.X && x < a.X+a.W && y >= a.Y && y < a.Y+a.H }

// Sub is the part of a rectangle that lies in the area.
func (a Area) Sub(x, y, w, h int) Area {
	left, top := min(max(x, 0), a.W), min(max(y, 0), a.H)
	return Area{a.screen, a.X + left, a.Y + top, max(min(x+w, a.W)-left, 0), max(min(y+h, a.H)-top, 0)}
}

// Row is line y.
func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// Over cuts the area in two, with n rows above; a negative n counts the rows below.
func (a Area) Over(n int) (above, below Area) {
	if n < 0 {
		n = max(a.H+n, 0)
	}
	return a.Sub(0, 0, a.W, n), a.Sub(0, n, a.W, a.H)
}

// Beside cuts the area in two, with n columns on the left; a negative n counts those on the right.
func (a Area) Beside(n int) (left, right Area) {
	if n < 0 {
		n = max(a.W+n, 0)
	}
	return a.Sub(0, 0, n, a.H), a.Sub(n, 0, a.W, a.H)
}

// Centre is a rectangle of at most this size in the middle.
func (a Area) Centre(w, h int) Area {
	w, h = min(w, a.W), min(h, a.H)
	return a.Sub((a.W-w)/2, (a.H-h)/2, w, h)
}

// Set draws a character that is one cell wide.
func (a Area) Set(x, y int, r rune, style Style) {
	if a.Holds(a.X+x, a.Y+y) {
		a.screen.put(a.X+x, a.Y+y, cell{first: r, Style: style})
	}
}

// Fill covers the area with a character.
func (a Area) Fill(r rune, style Style) {
	for y := range a.H {
		for x := range a.W {
			a.Set(x, y, r, style)
		}
	}
}

// Restyle changes how the area's cells look.
func (a Area) Restyle(change func(*Style)) {
	for y := range a.H {
		for x := range a.W {
			change(&a.screen.cells[(a.Y+y)*a.screen.width+a.X+x].Style)
		}
	}
}

// Dim greys the area out.
func (a Area) Dim() {
	a.Restyle(func(s *Style) { *s = Style{FG: a.Theme().Muted, Faint: true} })
}

// Pane is the inside of a box.
type Pane struct {
	Area
	box Area
}

// Pane draws a box with a title. Where there is no room for a box, the pane is the whole area.
func (a Area) Pane(title string) Pane {
	if a.W < 12 || a.H < 3 {
		return Pane{Area: a}
	}
	line, border := Ink(a.Theme().Border), lipgloss.RoundedBorder()
	for _, y := range []int{0, a.H - 1} {
		a.Row(y).Fill([]rune(border.Top)[0], line)
	}
	for _, x := range []int{0, a.W - 1} {
		a.Sub(x, 0, 1, a.H).Fill([]rune(border.Left)[0], line)
	}
	for i, corner := range []rune(border.TopLeft + border.TopRight + border.BottomLeft + border.BottomRight) {
		a.Set(i%2*(a.W-1), i/2*(a.H-1), corner, line)
	}
	a.Sub(1, 0, a.W-2, 1).Text(0, 0, Style{Bold: true}, " "+title+" ")
	return Pane{a.Sub(2, 1, a.W-4, a.H-2), a}
}

// Foot writes a legend or a remark into the bottom of the box.
func (p Pane) Foot(spans ...Span) {
	if foot := p.box.Sub(1, p.box.H-1, p.box.W-2, 1); len(spans) > 0 {
		foot.Set(0, 0, ' ', Style{})
		foot.Set(foot.Line(1, 0, spans...), 0, ' ', Style{})
	}
}

// Remark is Foot for muted text.
func (p Pane) Remark(text string) { p.Foot(Span{text, p.Muted()}) }

// Scrollbar marks on the box's right edge which of a list's rows are in view.
func (p Pane) Scrollbar(first, shown, total int) {
	if track := p.box.Sub(p.box.W-1, 1, 1, p.box.H-2); total > shown && shown > 0 {
		size := max(track.H*shown/total, 1)
		track.Sub(0, (track.H-size)*first/(total-shown), 1, size).Fill('┃', p.Muted())
	}
}

// With is the pane with only this part of its inside.
func (p Pane) With(inside Area) Pane { return Pane{inside, p.box} }
