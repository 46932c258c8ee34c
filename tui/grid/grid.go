// Package grid is the workbench's scrolling table. It formats only the rows in view, so a
// table of millions costs what one of twenty does.
package grid

import (
	"cmp"
	"math"
	"slices"

	"idio/themes"
	"idio/tui/chart"
	"idio/tui/screen"
)

// Column describes one column of rows of type T. It has either Text or Draw.
type Column[T any] struct {
	Title string
	Text  func(T) string
	Value func(T) float64 // makes it a column of numbers: aligned right, and never cut
	Style func(T) screen.Style

	Draw func(screen.Area, T)
	Head func(screen.Area) // draws the heading, in place of Title

	Width int  // the least it takes
	Grow  bool // it shares the room that is left over
	Most  int  // if not 0, it grows to no more than this
	Spare int  // where room is short, the column with the highest goes first; 0 stays
}

// Text is a column of names.
func Text[T any](title string, text func(T) string) Column[T] {
	return Column[T]{Title: title, Text: text}
}

// Number is a column of numbers.
func Number[T any](title string, format func(float64) string, value func(T) float64) Column[T] {
	return Column[T]{Title: title, Value: value, Text: func(row T) string { return format(value(row)) }}
}

// Chart is a column of small pictures, which grows.
func Chart[T any](title string, width int, draw func(screen.Area, T)) Column[T] {
	return Column[T]{Title: title, Width: width, Grow: true, Draw: draw}
}

// Optional returns the column with a rank among those that go where room is short.
func (c Column[T]) Optional(spare int) Column[T] {
	c.Spare = spare
	return c
}

// In returns the column in a colour.
func (c Column[T]) In(colour themes.Color) Column[T] {
	c.Style = func(T) screen.Style { return screen.Ink(colour) }
	return c
}

// Wide returns the column with a least width. It then keeps still as rows scroll by.
func (c Column[T]) Wide(width int) Column[T] {
	c.Width = width
	return c
}

// UpTo returns the column with a limit to its growth.
func (c Column[T]) UpTo(width int) Column[T] {
	c.Most = width
	return c
}

// Cursor is a table's state between frames.
type Cursor struct {
	Row     int    // the selected one; -1 for none
	Sort    string // the title of the column that orders the rows
	Reverse bool
	top     int
}

// Sortable lists the titles of the columns that rows can be ordered by.
func Sortable[T any](columns []Column[T]) (titles []string) {
	for _, c := range columns {
		if c.Text != nil && c.Title != "" {
			titles = append(titles, c.Title)
		}
	}
	return titles
}

// Sorted returns the rows in the cursor's order: numbers from the largest, names from the
// first, and unknown numbers last either way.
func Sorted[T any](rows []T, columns []Column[T], c *Cursor) []T {
	i := slices.IndexFunc(columns, func(column Column[T]) bool { return column.Title == c.Sort && column.Text != nil })
	if i < 0 || c.Sort == "" {
		return rows
	}
	by, sign := columns[i], 1
	if c.Reverse {
		sign = -1
	}
	return slices.SortedStableFunc(slices.Values(rows), func(a, b T) int {
		if by.Value == nil {
			return sign * cmp.Compare(by.Text(a), by.Text(b))
		}
		x, y := by.Value(a), by.Value(b)
		if math.IsNaN(x) || math.IsNaN(y) {
			return cmp.Compare(y, x)
		}
		return sign * cmp.Compare(y, x)
	})
}

const (
	gutter   = 2   // for the cursor's mark
	measured = 200 // a table of no more rows is measured whole, so that its columns keep still
	shortest = 12  // a name is cut to this before a column that should stay goes
	roomy    = 24  // and to this before one that may go does
)

// Draw draws a heading and the rows around the cursor, of n rows in all. It returns the index
// of the first row in view.
func Draw[T any](p screen.Pane, c *Cursor, n int, row func(int) T, columns []Column[T]) int {
	head, body := p.Over(min(1, max(p.H-1, 0)))
	c.Row = min(c.Row, max(n-1, 0))
	c.top = chart.Scroll(c.top, max(c.Row, 0), max(body.H, 1), n)
	p.Scrollbar(c.top, body.H, n)
	from, to := c.top, min(c.top+body.H, n)
	if n <= measured {
		from, to = 0, n
	}
	rows := make([]T, to-from)
	for i := range rows {
		rows[i] = row(from + i)
	}
	x, first := gutter, screen.Area{}
	if c.Row < 0 {
		x = 0
	}
	columns, gap := layOut(columns, rows, p.W-x, c.Sort)
	for k, column := range columns {
		column.drawHead(head.Sub(x, 0, column.Width, 1), c)
		for y := range min(body.H, n-c.top) {
			cell := body.Sub(x, y, column.Width, 1)
			if column.drawCell(cell, rows[c.top+y-from]); k == 0 && c.top+y == c.Row {
				first = cell
			}
		}
		x += column.Width + gap
	}
	if t := p.Theme(); c.Row >= 0 && n > 0 {
		line := body.Row(c.Row - c.top)
		line.Set(0, 0, '▸', screen.Strong(t.Accent))
		line.Restyle(func(s *screen.Style) { s.BG = cmp.Or(s.BG, t.Selection) })
		first.Restyle(func(s *screen.Style) { s.Bold, s.Reverse = true, t.Selection == "" })
	}
	return c.top
}

func (c Column[T]) drawHead(a screen.Area, cursor *Cursor) {
	title := screen.Span{Text: c.Title, Style: a.Muted()}
	if c.Title == cursor.Sort && c.Text != nil && c.Title != "" {
		title.Style, title.Text = screen.Ink(a.Theme().Accent), c.Title+"▲"
		if (c.Value != nil) != cursor.Reverse {
			title.Text = c.Title + "▼"
		}
	}
	switch {
	case c.Head != nil:
		c.Head(a)
	case c.Value != nil:
		a.Right(0, title)
	default:
		a.Line(0, 0, title)
	}
}

func (c Column[T]) drawCell(a screen.Area, row T) {
	var style screen.Style
	if c.Style != nil {
		style = c.Style(row)
	}
	switch {
	case c.Draw != nil:
		c.Draw(a, row)
	case c.Value != nil && math.IsNaN(c.Value(row)):
		a.Right(0, screen.Span{Text: c.Text(row), Style: a.Muted()})
	case c.Value != nil:
		a.Right(0, screen.Span{Text: c.Text(row), Style: style})
	case c.Grow:
		a.Text(0, 0, style, c.Text(row))
	default:
		a.Name(0, style, c.Text(row))
	}
}

// layOut returns the columns that fit, with their widths, and the gap between them.
func layOut[T any](all []Column[T], rows []T, room int, sorted string) (columns []Column[T], gap int) {
	columns, gap = slices.Clone(all), 2
	for i := range columns {
		c := &columns[i]
		if c.Text != nil && c.Title == sorted && sorted != "" {
			c.Width, c.Spare = max(c.Width, screen.Width(c.Title)+1), 0
		}
		c.Width = max(c.Width, screen.Width(c.Title))
		for k := 0; k < len(rows) && c.Text != nil && !c.Grow; k++ {
			c.Width = max(c.Width, screen.Width(c.Text(rows[k])))
		}
	}
	excess := func() int {
		total := -gap
		for _, c := range columns {
			total += c.Width + gap
		}
		return total - room
	}
	cutNames := func(to int) {
		for i, c := range columns {
			if over := excess(); over > 0 && c.Text != nil && c.Value == nil && c.Width > to {
				columns[i].Width = max(c.Width-over, to)
			}
		}
	}
	for cutNames(roomy); excess() > 0; {
		spare := slices.MaxFunc(columns, func(a, b Column[T]) int { return a.Spare - b.Spare }).Spare
		if spare == 0 {
			break
		}
		columns = slices.DeleteFunc(columns, func(c Column[T]) bool { return c.Spare == spare })
	}
	if excess() > 0 {
		gap = 1
	}
	for cutNames(shortest); excess() > 0 && len(columns) > 1; {
		columns = columns[:len(columns)-1]
	}
	var growing []int
	for i, c := range columns {
		if c.Grow {
			growing = append(growing, i)
		}
	}
	slices.SortStableFunc(growing, func(a, b int) int { return columns[b].Most - columns[a].Most })
	for k, i := range growing {
		c := &columns[i]
		c.Width += min(max(-excess(), 0)/(len(growing)-k), max(cmp.Or(c.Most, room)-c.Width, 0))
	}
	return columns, gap
}
