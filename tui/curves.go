package tui

import (
	"fmt"
	"slices"

	"idio/core"
	"idio/data/analysis"
	"idio/themes"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

// splitPage divides each norm's idiosyncrasy into scale use and word-specific disagreement.
func (w *workbench) splitPage(at *focus) page {
	type row = analysis.SplitRow
	var cursor grid.Cursor
	return func(a screen.Area) {
		result, ok := rowsOf(w, a, askEach(w, "split", analysis.Split), "")
		if !ok {
			return
		}
		main, side := stack(a, len(result.Rows), 0)
		if side.H < 12 && a.W >= 100 {
			main, side = a.Beside(max(a.W*3/5, 66))
		} else if side.H < 12 {
			main, side = a, screen.Area{}
		}
		whole := func(r row) float64 { return r.Idiosyncrasy }
		p, most := main.Pane("Idiosyncrasy, split"), chart.Cover(result.Rows, whole).High
		parts := func(r row) []chart.Part {
			return w.parts(analysis.Shares{}, &row{ScaleUse: r.ScaleUse / most, Specific: r.Specific / most})[core.Idiosyncrasy:][:2]
		}
		p.Foot(chart.Legend(a, parts(row{}))...)
		selected := listOf(w, p, &cursor, &at.norm, func(r row) string { return r.Norm }, result.Rows, grid.Text("norm", func(r row) string { return w.normName(r.Norm) }),
			grid.Chart("", 10, func(a screen.Area, r row) { chart.Stack(a, parts(r)) }).Optional(1), grid.Number("idio", percent, whole),
			grid.Number("scale use", percent, func(r row) float64 { return r.ScaleUse }), grid.Number("specific", percent, func(r row) float64 { return r.Specific }).In(w.theme().Idiosyncrasy))
		n := w.study.Norm(selected.Norm)
		w.norm = n.ID
		w.on(keys.Open, "each model's curve", func() { w.drill("curves", w.curvesPage(&focus{n.ID, at.model})) })
		w.bindNull(n.ID)
		w.offer("split", result.Table, "split")
		if !side.Empty() {
			w.drawCurves(side.Pane(n.Name+": the models' curves").Area, n, "")
		}
	}
}

// curvesPage shows how each model uses the scale.
func (w *workbench) curvesPage(at *focus) page {
	var cursor grid.Cursor
	return func(a screen.Area) {
		n := w.chooseNorm(at, true)
		if len(n.Fitted.Models) == 0 {
			a.Say(w.muted(n.Name + " has no valid ratings."))
			return
		}
		left, right := a.Beside(min(a.W/3, 30))
		model := listOf(w, left.Pane("Models"), &cursor, &at.model, func(m string) string { return m }, n.Fitted.Models, grid.Text("model", func(m string) string { return m }))
		w.offered.row = nil // a name is no row of the curves
		w.on(keys.Open, "specific words", func() { w.drill(model, w.wordsPage(&focus{n.ID, model}, "specific")) })
		p := right.Pane(n.Name + ": " + model + " against consensus")
		if split := askRows(w, n, "split", analysis.Split); split.Ready() {
			r := split.Value.Rows[0]
			p.Remark(fmt.Sprintf("idio %s = scale use %s + specific %s", percent(r.Idiosyncrasy), percent(r.ScaleUse), percent(r.Specific)))
		}
		if curves, ok := w.drawCurves(p.Area, n, model); ok {
			w.offer("curves-"+n.ID, curves.Table, "split", "--curves", "--norms", listed(n.ID))
		}
	}
}

// drawCurves draws every model's mean rating against consensus, with one model picked out, or none.
func (w *workbench) drawCurves(a screen.Area, n *analysis.Norm, chosen string) (analysis.Result[analysis.CurveRow], bool) {
	result, ok := rowsOf(w, a, askRows(w, n, "curves", analysis.Curves), "There are no curves: the norm has too few words, models or repetitions.")
	if !ok {
		return result, false
	}
	scale := chart.Range{Low: result.Rows[0].Rating, High: result.Rows[0].Rating}
	for _, r := range result.Rows {
		scale = scale.With(r.Rating).With(r.Consensus)
	}
	t := w.theme()
	if chosen != "" {
		var legend screen.Area
		a, legend = a.Over(-1)
		legend.Line(0, 0, slices.Concat(chart.Key(a, '●', t.Idiosyncrasy, chosen), chart.Key(a, '─', t.Residual, "others"), chart.Key(a, '─', t.Trait, "consensus"))...)
	}
	plot := chart.NewPlot(a, chart.Axis{Range: scale, Title: "consensus"}, chart.Axis{Range: scale, Title: "a model's mean rating"})
	var xs, ys [2][]float64 // of the others, and of the chosen
	for i, r := range result.Rows {
		own := map[bool]int{true: 1}[r.Model == chosen]
		if i > 0 && r.Model != result.Rows[i-1].Model {
			xs[own], ys[own] = append(xs[own], nan), append(ys[own], nan)
		}
		xs[own], ys[own] = append(xs[own], r.Consensus), append(ys[own], r.Rating)
	}
	plot.Line(xs[0], ys[0], screen.Style{FG: map[bool]themes.Color{true: t.ScaleUse, false: t.Residual}[chosen == ""], Faint: t.Residual == ""})
	plot.Straight(0, 1, screen.Ink(t.Trait))
	plot.Line(xs[1], ys[1], screen.Strong(t.Idiosyncrasy))
	for i, x := range xs[1] {
		plot.Mark(x, ys[1][i], '●', screen.Ink(t.Idiosyncrasy))
	}
	return result, true
}
