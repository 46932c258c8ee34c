// Package chart draws the workbench's charts. It is the only user of ntcharts, which hangs or
// panics on NaN and on tiny sizes: here any value and any size is safe, and what is unknown
// is left undrawn.
package chart

import (
	"math"

	"github.com/NimbleMarkets/ntcharts/canvas/runes"

	"idio/themes"
	"idio/tui/screen"
)

// Range is the stretch of values that an axis or a bar covers.
type Range struct{ Low, High float64 }

// Around is the range from -limit to limit.
func Around(limit float64) Range { return Range{-limit, limit} }

// Cover is the smallest range that holds the known values of some rows, and 0.
func Cover[T any](rows []T, value func(T) float64) (r Range) {
	for _, row := range rows {
		r = r.With(value(row))
	}
	return r
}

// Span is the smallest range that holds the known values.
func Span(values []float64) Range {
	r := Range{math.Inf(1), math.Inf(-1)}
	for _, v := range values {
		r = r.With(v)
	}
	return r
}

// With widens the range to hold a value.
func (r Range) With(v float64) Range {
	if !finite(v) {
		return r
	}
	return Range{min(r.Low, v), max(r.High, v)}
}

// Reach is the range's greatest distance from 0.
func (r Range) Reach() float64 { return max(-r.Low, r.High) }

// place is how far along the range a value lies, from 0 to 1.
func (r Range) place(v float64) (float64, bool) {
	p := (v - r.Low) / (r.High - r.Low)
	if r.High == r.Low && finite(v) {
		return 0, true
	}
	return min(max(p, 0), 1), finite(v) && !math.IsNaN(p)
}

// Cell is which of n cells a value falls on, or -1 if it is unknown.
func (r Range) Cell(v float64, n int) int {
	if p, ok := r.place(v); ok {
		return int(math.Round(p * float64(n-1)))
	}
	return -1
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Bar draws a value from 0 to full along the area's first line, to half a cell. An arrow ends
// one that is longer.
func Bar(a screen.Area, v, full float64, colour themes.Color) {
	stroke(a, 0, 1, a.W, v, full, colour)
	if v > full {
		a.Set(a.W-1, 0, '›', screen.Strong(colour))
	}
}

// stroke draws a length from a cell, to the right (step 1) or to the left (-1).
func stroke(a screen.Area, from, step, room int, v, full float64, colour themes.Color) {
	halves := Range{0, full}.Cell(v, 2*room+1)
	for i := range halves / 2 {
		a.Set(from+step*i, 0, '━', screen.Ink(colour))
	}
	if halves%2 == 1 {
		a.Set(from+step*(halves/2), 0, []rune("╺ ╸")[step+1], screen.Ink(colour))
	}
}

// Gauge is a Bar of a fraction on a track.
func Gauge(a screen.Area, fraction float64, colour themes.Color) {
	a.Row(0).Fill('─', screen.Ink(a.Theme().Border))
	Bar(a, fraction, 1, colour)
}

// Signed draws a value to the left or right of a zero line.
func Signed(a screen.Area, v, limit float64, colour themes.Color) {
	half, step := (a.W-1)/2, 1
	if v < 0 {
		step = -1
	}
	a.Set(half, 0, '│', screen.Ink(a.Theme().Border))
	stroke(a, half+step, step, half, math.Abs(v), limit, colour)
}

// Whisker draws a value with an interval, and a line at the value of the guide.
func Whisker(a screen.Area, r Range, guide, low, v, high float64, colour themes.Color) {
	a.Set(r.Cell(guide, a.W), 0, '│', screen.Ink(a.Theme().Border))
	if from, to := r.Cell(low, a.W), r.Cell(high, a.W); from >= 0 && to >= 0 {
		a.Sub(from, 0, to-from+1, 1).Fill('─', screen.Ink(colour))
	}
	a.Set(r.Cell(v, a.W), 0, '●', screen.Ink(colour))
}

// Part is one piece of a stacked bar. Its pattern tells it from the others where colour can't.
type Part struct {
	Name    string
	Share   float64
	Color   themes.Color
	Pattern rune
}

func (p Part) glyph(a screen.Area) rune {
	if p.Color == "" || a.Glyphs() == themes.ASCII {
		return p.Pattern
	}
	return '▇'
}

// Stack draws shares side by side, a share of 1 being the whole width.
func Stack(a screen.Area, parts []Part) {
	sum, from := 0.0, 0
	for _, p := range parts {
		if p.Share > 0 && finite(p.Share) {
			sum = min(sum+p.Share, 1)
			to := int(math.Round(sum * float64(a.W)))
			a.Sub(from, 0, to-from, 1).Fill(p.glyph(a), screen.Ink(p.Color))
			from = to
		}
	}
}

// Legend names the parts of a stack.
func Legend(a screen.Area, parts []Part) (spans []screen.Span) {
	for _, p := range parts {
		spans = append(spans, Key(a, p.glyph(a), p.Color, p.Name)...)
	}
	return spans
}

// Key is one entry of a legend.
func Key(a screen.Area, mark rune, colour themes.Color, name string) []screen.Span {
	return []screen.Span{{Text: string(mark), Style: screen.Ink(colour)}, {Text: " " + name + "  ", Style: a.Muted()}}
}

// Columns draws values as upright bars from 0 to full, stretched or averaged to the area's
// width. Any value above 0 shows.
func Columns(a screen.Area, values []float64, full float64, colour themes.Color) {
	for x := 0; x < a.W && len(values) > 0; x++ {
		from := x * len(values) / a.W
		group, sum := values[from:max((x+1)*len(values)/a.W, from+1)], 0.0
		for _, v := range group {
			sum += v
		}
		p, ok := Range{0, full}.place(sum / float64(len(group)))
		if !ok || p == 0 {
			continue
		}
		whole, part := math.Modf(max(p*float64(a.H), 0.125))
		a.Sub(x, a.H-int(whole), 1, int(whole)).Fill('█', screen.Ink(colour))
		if r := runes.LowerBlockElementFromFloat64(part); r != runes.Null {
			a.Set(x, a.H-int(whole)-1, r, screen.Ink(colour))
		}
	}
}

// Peak is the largest known value, or 0.
func Peak(values []float64) float64 { return Cover(values, func(v float64) float64 { return v }).High }
