package tui

import (
	"cmp"
	"slices"

	"idio/core"
	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

// pairMap draws a map of models by models, whose cells open the two side by side.
func (w *workbench) pairMap(p screen.Pane, view *chart.Window, h chart.Heat, row, column *string, joined string) {
	i, j := w.heatmap(p, view, h, h.Rows, h.Columns, row, column)
	p.Foot(append(h.Legend(p.Area), screen.Plain(h.Rows[i]+joined+h.Columns[j]+": "), bold(precise(h.Value(i, j))))...)
	if i != j {
		w.on(keys.Open, "compare", func() { w.drill("compare", w.comparePage(&focus{model: h.Rows[i]}, h.Columns[j])) })
	}
}

// kinshipPage maps the distances between models, in the order of their tree.
func (w *workbench) kinshipPage(at *focus) page {
	var view chart.Window
	var other string
	return func(a screen.Area) {
		kin, ok := await(w, a, askStudy(w, "kinship", analysis.Kinship))
		if ok && len(kin.Models) < 2 {
			a.Say(w.muted(oneModel))
		}
		if !ok || len(kin.Models) < 2 {
			return
		}
		w.note(kin.Notices...)
		other = cmp.Or(other, kin.Models[1])
		top, below := stack(a, len(kin.Models), 0)
		p := top.Pane("Distances between models, net of offsets and noise")
		tree, rest := p.Beside(min(max(p.W-4*len(kin.Models)-28, p.W/10), 24))
		w.pairMap(p.With(rest), &view, chart.Heat{Rows: kin.Models, Columns: kin.Models, Square: true, OneSided: true, Format: decimal,
			Value: func(i, j int) float64 { return kin.Distance[i][j] }}.Fitted(), &at.model, &other, " and ")
		_, tree = tree.Over(view.Heading)
		chart.Tree(tree, view.Top, each(kin.Tree, func(j core.Join) chart.Join { return chart.Join(j) }))
		w.offer("kinship", kin.Table, "kinship")
		if below.H >= 5 {
			w.drawRelatives(below, kin, max(slices.Index(kin.Models, at.model), 0))
		}
	}
}

// drawRelatives lists the other models, the nearest to one of them first.
func (w *workbench) drawRelatives(a screen.Area, kin analysis.Kin, model int) {
	p, distances := a.Pane("Nearest to "+kin.Models[model]), kin.Distance[model]
	p.Remark("distance: the variance of the difference, as a share of a norm's")
	columns := []grid.Column[int]{grid.Text("model", func(j int) string { return kin.Models[j] }), grid.Number("distance", precise, func(j int) float64 { return distances[j] }),
		grid.Chart("", 8, func(a screen.Area, j int) { chart.Bar(a, distances[j], chart.Peak(distances), w.theme().Idiosyncrasy) })}
	others := where(indices(len(distances)), func(j int) bool { return j != model })
	glance(p, grid.Sorted(others, columns, &grid.Cursor{Sort: "distance", Reverse: true}), columns...)
}
