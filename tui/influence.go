package tui

import (
	"idio/core"
	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/screen"
)

// influencePage shows how far a norm's shares rest on any one model.
func (w *workbench) influencePage(at *focus) page {
	type row = analysis.InfluenceRow
	var cursor grid.Cursor
	return func(a screen.Area) {
		n := w.chooseNorm(at, true)
		result, ok := rowsOf(w, a, askRows(w, n, "influence", analysis.Influence), n.Name+" has no valid ratings.")
		if !ok {
			return
		}
		top, below := stack(a, len(result.Rows), 7)
		p := top.Pane(n.Name + ": refitted with one model left out")
		p.Foot(chart.Legend(a, w.parts(analysis.Shares{}, nil))...)
		selected := listOf(w, p, &cursor, &at.model, func(r row) string { return r.LeftOut }, result.Rows,
			append([]grid.Column[row]{grid.Text("without", func(r row) string { return r.LeftOut })}, shareColumns(w, func(r row) []chart.Part { return w.parts(r.Shares, nil) })...)...)
		w.bindWords(focus{n.ID, selected.LeftOut})
		w.offer("leave-one-out-"+n.ID, result.Table, "fit", "--leave-one-out", "--by", "model", "--norms", listed(n.ID))
		type span = analysis.RangeRow
		below, _ = below.Over(len(core.Components{}) + 3)
		glance(below.Pane("The range of each share"), analysis.Ranges(result).Rows, grid.Text("", func(r span) string { return r.Component }),
			grid.Number("lowest", percent, func(r span) float64 { return r.Min }), grid.Text("without", func(r span) string { return r.MinWithout }),
			grid.Number("highest", percent, func(r span) float64 { return r.Max }), grid.Text("without", func(r span) string { return r.MaxWithout }))
	}
}
