package chart

import (
	"math"
	"strconv"
	"strings"

	"idio/themes"
	"idio/tui/screen"
)

// Heat is a matrix of values in colour. A range that reaches below 0 gets a diverging ramp.
type Heat struct {
	Rows, Columns []string
	// Square says that the columns are the rows again, which are then numbered.
	Square bool
	// OneSided keeps to the sequential ramp, on which values below 0 look as 0 does.
	OneSided bool
	// Inverted makes low values stand out, where high ones are the rule.
	Inverted bool
	Value    func(row, column int) float64
	Format   func(float64) string
	Range
}

// Fitted returns the map with a range that holds its values, even about 0 if any is negative.
func (h Heat) Fitted() Heat {
	if h.Range == (Range{}) {
		h.Range = Span(nil)
	}
	for i := range h.Rows {
		for j := range h.Columns {
			h.Range = h.With(h.Value(i, j))
		}
	}
	if h.OneSided {
		h.Low = max(h.Low, 0)
	} else if h.Low < 0 {
		h.Range = Around(h.Reach())
	}
	return h
}

// tile is how a value looks: a background, or without a ramp a shade.
func (h Heat) tile(t *themes.Theme, v float64) (rune, screen.Style) {
	ramp := t.Sequential
	if h.OneSided {
		v = max(v, 0)
	}
	if h.Inverted {
		v = h.Low + h.High - v
	}
	if h.Low < 0 {
		ramp = t.Diverging
	}
	switch {
	case !finite(v):
		return ' ', screen.Ink(t.Muted)
	case len(ramp) == 0: // the number has the sign
		shades := []rune(" ░▒▓█")
		return shades[max(Range{max(h.Low, 0), h.High}.Cell(math.Abs(v), len(shades)), 0)], screen.Style{}
	case ramp[max(h.Cell(v, len(ramp)), 0)] == "":
		return ' ', screen.Style{}
	}
	return ' ', screen.On(ramp[max(h.Cell(v, len(ramp)), 0)])
}

// Legend shows the ramp with its ends.
func (h Heat) Legend(a screen.Area) []screen.Span {
	spans := []screen.Span{{Text: h.Format(h.Low) + " ", Style: a.Muted()}}
	const steps = 9
	for i := range steps {
		r, style := h.tile(a.Theme(), h.Low+(h.High-h.Low)*float64(i)/(steps-1))
		spans = append(spans, screen.Span{Text: string(r), Style: style})
	}
	return append(spans, screen.Span{Text: " " + h.Format(h.High) + "  ", Style: a.Muted()})
}

// Window is the first row and column of a map that are in view.
type Window struct {
	Top, Left int
	Heading   int // the lines above the first row
}

// Scroll returns the first of n items to show, moved no more than it takes to show one of them.
func Scroll(first, at, shown, n int) int {
	return max(min(max(min(first, at), at-shown+1), n-shown), 0)
}

// Draw draws the part of the map around a selected cell, and visits the area of each cell drawn.
func (h Heat) Draw(p screen.Pane, view *Window, row, column int, visit func(a screen.Area, row, column int)) {
	if len(h.Rows) == 0 || len(h.Columns) == 0 {
		return
	}
	names, headings, labels, longest := h.Rows, h.Columns, 0, 0
	if h.Square {
		names, headings = make([]string, len(h.Rows)), make([]string, len(h.Rows))
		for i, name := range h.Rows {
			headings[i] = strconv.Itoa(i + 1)
			names[i] = name + " " + headings[i]
		}
	}
	for _, name := range names {
		labels = max(labels, screen.Width(name)+3)
	}
	for _, name := range headings {
		longest = max(longest, screen.Width(name)+1)
	}
	narrowest, widest := 4, 14
	if h.Square { // whose pattern matters more than its numbers
		narrowest, widest = 2, 8
	}
	labels = min(labels, max(p.W/4, p.W-narrowest*len(headings)))
	width := min(max((p.W-labels)/len(headings), narrowest), widest)
	// Headings wider than their columns take turns on several lines.
	tiers := min((min(longest, 14)+width-1)/width, 3, max(p.H-len(names), p.H/5, 1))
	across, down := max((p.W-labels)/width, 1), max(p.H-tiers, 1)
	view.Top, view.Left = Scroll(view.Top, row, down, len(names)), Scroll(view.Left, column, across, len(headings))
	view.Heading = tiers
	p.Scrollbar(view.Top, down, len(names))
	emphasis := func(selected bool, otherwise screen.Style) screen.Style {
		if selected {
			return screen.Strong(p.Theme().Accent)
		}
		return otherwise
	}
	for j := view.Left; j < min(view.Left+across, len(headings)); j++ {
		x, tier := labels+(j-view.Left)*width, j%tiers
		if tiers == 1 {
			p.Sub(x, 0, width-1, 1).Right(0, screen.Span{Text: headings[j], Style: emphasis(j == column, p.Muted())})
		} else {
			p.Sub(x+max(width-6, 0), tier, max(tiers*width-1, 2), 1).Text(0, 0, emphasis(j == column, p.Muted()), headings[j])
		}
		for i := view.Top; i < min(view.Top+down, len(names)); i++ {
			cell := p.Sub(x, tiers+i-view.Top, width, 1)
			h.drawCell(cell, h.Value(i, j), i == row && j == column)
			visit(cell, i, j)
		}
	}
	if view.Left > 0 {
		p.Set(labels-2, 0, '‹', p.Muted())
	}
	if view.Left+across < len(headings) {
		p.Set(p.W-1, 0, '›', p.Muted())
	}
	for i := view.Top; i < min(view.Top+down, len(names)); i++ {
		y, indent := tiers+i-view.Top, 2
		if h.Square {
			indent = max(labels-1-screen.Width(names[i]), 2)
		}
		p.Sub(indent, y, labels-1-indent, 1).Name(0, emphasis(i == row, screen.Style{}), names[i])
		if i == row {
			p.Set(0, y, '▸', emphasis(true, screen.Style{}))
		}
	}
}

func (h Heat) drawCell(a screen.Area, v float64, selected bool) {
	shade, style := h.tile(a.Theme(), v)
	text := h.Format(v)
	if !finite(v) {
		text = "·"
	}
	for _, short := range [][2]string{{"%", ""}, {"+", ""}, {"-0.", "-."}, {"0.", "."}} {
		if (len(text) >= a.W || a.W <= 4 && len(short[0]) == 1) && (strings.HasPrefix(text, short[0]) || short[0] == "%") {
			text = strings.Replace(text, short[0], short[1], 1)
		}
	}
	if selected {
		shade, style = ' ', screen.Style{Reverse: true, Bold: true}
	}
	a.Fill(shade, style)
	// Without colour, a cell of shade is kept before the number.
	if room := a.W - screen.Width(text); a.W >= 4 && (room > 0 || room == 0 && shade == ' ') {
		a.Text(max(room-1, min(room, 1)), 0, style, text)
	}
}
