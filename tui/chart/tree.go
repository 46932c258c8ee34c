package chart

import (
	"github.com/NimbleMarkets/ntcharts/canvas/runes"

	"idio/tui/screen"
)

// Join is a branching of a tree: the leaves From to Middle meet those from Middle to To.
type Join struct {
	From, Middle, To int
	Height           float64
}

// Tree draws joins, lowest first, with a leaf on each line at the right edge, from the top leaf on.
func Tree(a screen.Area, top int, joins []Join) {
	type point struct{ x, y int }
	heights, lines := Cover(joins, func(j Join) float64 { return j.Height }), map[point]runes.LineSegments{}
	mark := func(x, y int, s runes.LineSegments) {
		old := lines[point{x, y}]
		lines[point{x, y}] = runes.LineSegments{Up: old.Up || s.Up, Down: old.Down || s.Down, Left: old.Left || s.Left, Right: old.Right || s.Right}
	}
	tips := map[int]point{} // of the subtrees so far, by their first leaf
	tip := func(leaf int) point {
		if p, joined := tips[leaf]; joined {
			return p
		}
		return point{a.W, leaf}
	}
	for _, j := range joins {
		upper, lower, x := tip(j.From), tip(j.Middle), 0
		if cell := heights.Cell(j.Height, a.W); cell >= 0 {
			x = a.W - 1 - cell
		}
		x = min(x, upper.x, lower.x)
		for _, end := range []point{upper, lower} {
			for at := x; at < end.x; at++ {
				mark(at, end.y, runes.LineSegments{Right: true})
				mark(at+1, end.y, runes.LineSegments{Left: true})
			}
		}
		for y := upper.y; y < lower.y; y++ {
			mark(x, y, runes.LineSegments{Down: true})
			mark(x, y+1, runes.LineSegments{Up: true})
		}
		tips[j.From] = point{x, (upper.y + lower.y) / 2}
	}
	for p, segments := range lines {
		a.Set(p.x, p.y-top, runes.ArcLineFromLineSegments(segments), a.Muted())
	}
}
