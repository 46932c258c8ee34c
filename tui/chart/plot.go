package chart

import (
	"math"
	"strconv"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/NimbleMarkets/ntcharts/canvas/runes"

	"idio/themes"
	"idio/tui/screen"
)

// Axis is one side of a plot.
type Axis struct {
	Range
	Title  string               // with its unit
	Format func(float64) string // of a tick; nil for a plain number
	Unit   float64              // if set, ticks are round multiples of it
}

// ticks returns at most about n round values on the axis.
func (x Axis) ticks(n int) (values []float64) {
	unit := 1.0
	if x.Unit > 0 {
		unit = x.Unit
	}
	rough := (x.High - x.Low) / unit / float64(max(n, 1))
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step*multiple >= rough {
			step *= multiple * unit
			break
		}
	}
	for k := math.Ceil(x.Low/step - 1e-9); k*step <= x.High+step*1e-9 && len(values) <= n+1; k++ {
		values = append(values, k*step+0) // adding 0 turns -0 into 0
	}
	return values
}

func (x Axis) label(v float64) string {
	if x.Format != nil {
		return x.Format(v)
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}

// Plot is the inside of a pair of axes.
type Plot struct {
	screen.Area
	x, y Range
}

// NewPlot draws the axes. Where there is no room or no range, the plot is empty and shows nothing.
func NewPlot(a screen.Area, x, y Axis) Plot {
	for _, axis := range []*Axis{&x, &y} {
		if axis.High == axis.Low {
			axis.High++
		}
		if span := axis.High - axis.Low; !finite(span) || span <= 0 {
			return Plot{}
		}
	}
	if a.W < 16 || a.H < 5 {
		return Plot{}
	}
	height, margin := a.H-3, 0
	levels := y.ticks(max(height*2/5, 2))
	if len(levels) < 2 { // one alone gives no scale
		levels = y.ticks(height)
	}
	for _, v := range levels {
		margin = max(margin, screen.Width(y.label(v)))
	}
	p, line := Plot{a.Sub(margin+1, 1, a.W, height), x.Range, y.Range}, screen.Ink(a.Theme().Border)
	a.Text(0, 0, a.Muted(), "↑ "+y.Title)
	a.Sub(margin, 1, 1, height).Fill('│', line)
	a.Sub(margin, height+1, a.W, 1).Fill('─', line)
	a.Set(margin, height+1, '└', line)
	for _, v := range levels {
		row := 1 + p.dot(x.Low, v).Y/4
		a.Set(margin, row, '┤', line)
		a.Sub(0, row, margin, 1).Right(0, screen.Span{Text: y.label(v), Style: a.Muted()})
	}
	free := 0
	for _, v := range x.ticks(max(p.W/8, 2)) {
		column, label := margin+1+p.dot(v, y.Low).X/2, x.label(v)
		if from := min(column-len(label)/2, a.W-len(label)); from >= free {
			a.Set(column, height+1, '┬', line)
			free = a.Text(from, height+2, a.Muted(), label) + 1
		}
	}
	a.Sub(margin+2, height+1, a.W, 1).Right(0, screen.Span{Text: " " + x.Title + " →", Style: a.Muted()})
	return p
}

// dot is where a known point falls, in braille dots: two across and four down to a cell.
func (p Plot) dot(x, y float64) canvas.Point {
	return canvas.Point{X: p.x.Cell(x, 2*p.W), Y: 4*p.H - 1 - p.y.Cell(y, 4*p.H)}
}

// Line joins points, leaving a gap at each that is unknown.
func (p Plot) Line(xs, ys []float64, style screen.Style) {
	if p.Empty() {
		return
	}
	dots := runes.NewPatternDotsGrid(2*p.W, 4*p.H)
	var last canvas.Point
	joined := false
	for i := range min(len(xs), len(ys)) {
		if !finite(xs[i]) || !finite(ys[i]) {
			joined = false
			continue
		}
		next := p.dot(xs[i], ys[i])
		if !joined {
			last = next
		}
		for _, d := range graph.GetLinePoints(last, next) {
			dots.Set(d.X, d.Y)
		}
		last, joined = next, true
	}
	for y, row := range dots.BraillePatterns() {
		for x, r := range row {
			if r > runes.BrailleBlockOffset {
				p.Set(x, y, coarsen(r, p.Glyphs()), style)
			}
		}
	}
}

// Straight draws the part of y = intercept + slope·x that lies in the plot.
func (p Plot) Straight(intercept, slope float64, style screen.Style) {
	xs, ys := make([]float64, 2*p.W), make([]float64, 2*p.W)
	for i := range xs {
		xs[i] = p.x.Low + (p.x.High-p.x.Low)*float64(i)/float64(len(xs)-1)
		if ys[i] = intercept + slope*xs[i]; ys[i] < p.y.Low || ys[i] > p.y.High {
			ys[i] = math.NaN()
		}
	}
	p.Line(xs, ys, style)
}

// coarsen redraws a braille pattern in another glyph set, by which of its halves have dots.
func coarsen(pattern rune, glyphs themes.Glyphs) rune {
	const upperDots, lowerDots = 0x1b, 0xe4
	halves := min(pattern&upperDots, 1) + 2*min(pattern&lowerDots, 1)
	switch glyphs {
	case themes.Block:
		return []rune(" ▀▄█")[halves]
	case themes.ASCII:
		return []rune(" '.:")[halves]
	}
	return pattern
}

// Mark draws one point.
func (p Plot) Mark(x, y float64, r rune, style screen.Style) {
	if d := p.dot(x, y); finite(x) && finite(y) {
		p.Set(d.X/2, d.Y/4, r, style)
	}
}

// Label draws one point with its name, on the side that has room.
func (p Plot) Label(x, y float64, name string, style screen.Style) {
	if d := p.dot(x, y); finite(x) && finite(y) {
		from := d.X/2 + 2
		if d.X > p.W {
			from = d.X/2 - 1 - screen.Width(name)
		}
		p.Text(from, d.Y/4, style, name)
		p.Mark(x, y, '◆', style)
	}
}

// Rule draws an upright line.
func (p Plot) Rule(x float64, style screen.Style) {
	if finite(x) {
		p.Sub(p.dot(x, p.y.Low).X/2, 0, 1, p.H).Fill('┃', style)
	}
}

// Bars draws a histogram whose bins divide a stretch of the x axis evenly.
func (p Plot) Bars(over Range, counts []float64, colour themes.Color) {
	if !finite(over.Low) || !finite(over.High) {
		return
	}
	from, to := p.dot(over.Low, p.y.Low).X/2, p.dot(over.High, p.y.Low).X/2
	Columns(p.Sub(from, 0, to-from+1, p.H), counts, p.y.High, colour)
}

// Density shades each cell by the logarithm of the number of points in it, and returns the most in one.
func (p Plot) Density(xs, ys []float64, colour themes.Color) (most int) {
	counts := make([]int, p.W*p.H)
	for i := 0; i < min(len(xs), len(ys)) && !p.Empty(); i++ {
		if d := p.dot(xs[i], ys[i]); finite(xs[i]) && finite(ys[i]) {
			at := d.Y/4*p.W + d.X/2
			counts[at]++
			most = max(most, counts[at])
		}
	}
	marks := []rune(DensityMarks)
	for at, n := range counts {
		if n > 0 {
			level := math.Log(float64(n)) / math.Log(float64(max(most, 4))+0.5)
			p.Set(at%p.W, at/p.W, marks[int(level*float64(len(marks)))], screen.Ink(colour))
		}
	}
	return most
}

// DensityMarks are Density's marks, from one point to the most.
const DensityMarks = "░▒▓█"
