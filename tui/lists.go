package tui

import (
	"slices"

	"idio/data/analysis"
	"idio/data/norms"
	"idio/data/table"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

// bindMoves makes the keys that move move through n rows, of which a page is in view.
func (w *workbench) bindMoves(at, n, page int, moveTo func(int)) {
	for key, to := range map[*keys.Key]int{keys.Up: at - 1, keys.Down: at + 1, keys.PageUp: at - max(page, 1), keys.PageDown: at + max(page, 1), keys.First: 0, keys.Last: n} {
		if n > 0 {
			w.on(key, "", func() { moveTo(min(max(to, 0), n-1)) })
		}
	}
}

// bindSteps makes left and right step through n things.
func (w *workbench) bindSteps(hint string, at, n int, stepTo func(int)) {
	if n > 1 {
		w.on(keys.Left, "", func() { stepTo((at + n - 1) % n) })
		w.on(keys.Right, hint, func() { stepTo((at + 1) % n) })
	}
}

// bindSort makes the sorting keys go through the titles of columns.
func (w *workbench) bindSort(c *grid.Cursor, titles []string) {
	at := slices.Index(titles, c.Sort)
	sortBy := func(i int) func() {
		return func() { c.Sort, c.Reverse, c.Row = titles[(i+len(titles))%len(titles)], false, 0 }
	}
	w.on(keys.SortLast, "", sortBy(max(at, 0)-1))
	w.on(keys.SortNext, "sort", sortBy(at+1))
	w.on(keys.Reverse, "", func() { c.Sort, c.Reverse, c.Row = titles[max(at, 0)], !c.Reverse, 0 })
}

// scroll draws n rows with the cursor, and returns the selected one. Moved is told of each move.
func scroll[T any](w *workbench, p screen.Pane, c *grid.Cursor, n int, row func(int) T, columns []grid.Column[T], moved func(T)) (selected T) {
	top := grid.Draw(p, c, n, row, columns)
	moveTo := func(i int) {
		if c.Row = i; moved != nil {
			moved(row(i))
		}
	}
	w.bindMoves(c.Row, n, p.H-1, moveTo)
	for y := range min(p.H-1, n-top) {
		w.onClick(p.Row(y+1), func() { moveTo(top + y) })
	}
	if n > 0 {
		selected = row(c.Row)
		w.offered.row = func() table.Table { return table.Of([]T{selected}) }
	}
	return selected
}

// list draws a table that can be sorted, and returns the selected row.
func list[T any](w *workbench, p screen.Pane, c *grid.Cursor, rows []T, columns ...grid.Column[T]) T {
	rows = grid.Sorted(rows, columns, c)
	w.bindSort(c, grid.Sortable(columns))
	return scroll(w, p, c, len(rows), func(i int) T { return rows[i] }, columns, nil)
}

// listOf is a list whose selection is a name, and so stays on its row whatever the order.
func listOf[T any](w *workbench, p screen.Pane, c *grid.Cursor, chosen *string, name func(T) string, rows []T, columns ...grid.Column[T]) T {
	rows = grid.Sorted(rows, columns, c)
	w.bindSort(c, grid.Sortable(columns))
	c.Row = max(slices.IndexFunc(rows, func(row T) bool { return name(row) == *chosen }), 0)
	return scroll(w, p, c, len(rows), func(i int) T { return rows[i] }, columns, func(row T) { *chosen = name(row) })
}

// glance draws the first rows of a table that has no cursor.
func glance[T any](p screen.Pane, rows []T, columns ...grid.Column[T]) {
	grid.Draw(p, &grid.Cursor{Row: -1}, len(rows), func(i int) T { return rows[i] }, columns)
}

// heatmap draws a map with a cursor on the row and column that have the chosen names, which the
// keys change. It returns the cursor's place.
func (w *workbench) heatmap(p screen.Pane, view *chart.Window, h chart.Heat, rows, columns []string, row, column *string) (i, j int) {
	i, j = max(slices.Index(rows, *row), 0), max(slices.Index(columns, *column), 0)
	h.Draw(p, view, i, j, func(a screen.Area, i, j int) { w.onClick(a, func() { *row, *column = rows[i], columns[j] }) })
	w.bindMoves(i, len(rows), p.H-3, func(i int) { *row = rows[i] })
	w.bindSteps("move", j, len(columns), func(j int) { *column = columns[j] })
	return i, j
}

// byModelAndNorm lays one value of some rows out as a map of models by norms. It also returns
// the columns' ids, and the rows by their places.
func byModelAndNorm[T any](w *workbench, h chart.Heat, rows []T, place func(T) focus, value func(T) float64) (_ chart.Heat, ids []string, cells map[focus]T) {
	cells = map[focus]T{}
	for _, row := range rows {
		cells[place(row)], ids = row, append(ids, place(row).norm)
	}
	ids = distinct(ids)
	h.Rows, h.Columns = w.study.Models, each(ids, w.normName)
	h.Value = func(i, j int) float64 {
		if row, ok := cells[focus{ids[j], h.Rows[i]}]; ok {
			return value(row)
		}
		return nan
	}
	return h.Fitted(), ids, cells
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// modelsByNorms draws such a map with a cursor, and returns the selected row.
func modelsByNorms[T any](w *workbench, p screen.Pane, view *chart.Window, at *focus, h chart.Heat, rows []T, place func(T) focus, value func(T) float64) (selected T, found bool) {
	h, ids, cells := byModelAndNorm(w, h, rows, place, value)
	i, j := w.heatmap(p, view, h, h.Rows, ids, &at.model, &at.norm)
	w.norm = ids[j]
	p.Foot(append(h.Legend(p.Area), screen.Plain(h.Rows[i]+" on "+h.Columns[j]+": "), bold(h.Format(h.Value(i, j))))...)
	selected, found = cells[focus{ids[j], h.Rows[i]}]
	return selected, found
}

func (w *workbench) normName(id string) string {
	if w.study != nil && w.study.Norm(id) != nil {
		return w.study.Norm(id).Name
	}
	return norms.Catalogue{}.Get(id).Name
}

// chooseNorm returns the norm in focus, and lets the user change it; with arrows, also by left and right.
func (w *workbench) chooseNorm(at *focus, arrows bool) *analysis.Norm {
	all := w.study.Norms
	i := max(slices.Index(all, w.study.Norm(at.norm)), 0)
	turnTo := func(i int) { at.norm = all[i].ID }
	if arrows {
		w.bindSteps("norm", i, len(all), turnTo)
	}
	w.on(keys.Norm, when(!arrows, "norm"), func() { w.pick("Norm", each(all, func(n *analysis.Norm) string { return n.Name }), i, turnTo) })
	w.norm = all[i].ID
	return all[i]
}

// chooseModel returns the model of this name, or else the first, and lets the user change it by a key.
func (w *workbench) chooseModel(key *keys.Key, hint string, name *string, models []string) string {
	i := max(slices.Index(models, *name), 0)
	w.on(key, hint, func() { w.pick("Model", models, i, func(i int) { *name = models[i] }) })
	return models[i]
}

// vary returns the chosen one of some options, and lets the user go on to the next.
func vary[T any](w *workbench, hint string, chosen *int, options []T) T {
	w.on(keys.Vary, hint, func() { *chosen = (*chosen + 1) % len(options) })
	return options[*chosen]
}

// stack gives a list of n rows the top of an area, and leaves at least some rows below it for
// details. Where that would crowd the list, it has all.
func stack(a screen.Area, n, details int) (top, below screen.Area) {
	if a.H-details < min(n+3, 10) || a.H-n-3 < 3 && details == 0 {
		return a, screen.Area{}
	}
	return a.Over(min(n+3, a.H-details))
}

// wide is the width from which panes stand side by side.
const wide = 120
