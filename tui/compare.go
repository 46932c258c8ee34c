package tui

import (
	"context"
	"math"
	"slices"

	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

const oneModel = "This takes at least two models."

// comparePage sets two models side by side.
func (w *workbench) comparePage(at *focus, other string) page {
	type row = analysis.ComparisonRow
	var cursor grid.Cursor
	return func(a screen.Area) {
		if len(w.study.Models) < 2 {
			a.Say(w.muted(oneModel))
			return
		}
		first, t := w.chooseModel(keys.Model, "first", &at.model, w.study.Models), w.theme()
		others := where(w.study.Models, func(m string) bool { return m != first })
		second := w.chooseModel(keys.Other, "second", &other, others)
		w.bindSteps("second", slices.Index(others, second), len(others), func(i int) { other = others[i] })
		result, ok := rowsOf(w, a, askStudy(w, "compare", func(ctx context.Context, s *analysis.Study) (analysis.Result[row], error) {
			return analysis.Compare(ctx, s, first, second)
		}, first, second), first+" and "+second+" have no norm in common.")
		if !ok {
			return
		}
		top, below := stack(a, len(result.Rows), 7)
		p := top.Pane(first + " (A) beside " + second + " (B)")
		p.Remark("distance: variance of A less B, net of offsets and noise, over the norm's")
		biasA, biasB, distance := func(r row) float64 { return r.Bias }, func(r row) float64 { return r.OtherBias }, func(r row) float64 { return r.Distance }
		reach, far := max(chart.Cover(result.Rows, biasA).Reach(), chart.Cover(result.Rows, biasB).Reach()), chart.Cover(result.Rows, distance).High
		selected := listOf(w, p, &cursor, &at.norm, func(r row) string { return r.Norm }, result.Rows, grid.Text("norm", func(r row) string { return w.normName(r.Norm) }),
			grid.Number("bias A", signed, biasA), grid.Chart("", 7, func(a screen.Area, r row) { chart.Signed(a, r.Bias, reach, t.Bias) }).Optional(1),
			grid.Number("bias B", signed, biasB), grid.Chart("", 7, func(a screen.Area, r row) { chart.Signed(a, r.OtherBias, reach, t.Bias) }).Optional(1),
			grid.Number("r", decimal, func(r row) float64 { return r.R }),
			grid.Number("distance", decimal, distance), grid.Chart("", 5, func(a screen.Area, r row) { chart.Bar(a, r.Distance, far, t.Idiosyncrasy) }).Optional(2))
		w.norm = selected.Norm
		w.offer("compare-"+first+"-"+second, result.Table)
		w.on(keys.Open, "differences", func() { w.drill("differences", w.differencesPage(&focus{selected.Norm, first}, second)) })
		if n := w.study.Norm(selected.Norm); !below.Empty() {
			if p, words, ok := w.differences(below, n, first, second); ok {
				glance(p, words.Rows[:min(len(words.Rows), max(p.H-1, 0))], w.differenceColumns(words.Rows)...)
			}
		}
	}
}

func (w *workbench) differences(a screen.Area, n *analysis.Norm, first, second string) (screen.Pane, analysis.Result[analysis.DifferenceRow], bool) {
	p := a.Pane(n.Name + ": where " + first + " (A) and " + second + " (B) differ most")
	result, ok := rowsOf(w, p.Area, askNorm(w, n, "differences", func(ctx context.Context, s *analysis.Study) (analysis.Result[analysis.DifferenceRow], error) {
		return analysis.Differences(ctx, s, first, second)
	}, first, second), "They have no word in common on this norm.")
	return p, result, ok
}

func (w *workbench) differenceColumns(rows []analysis.DifferenceRow) []grid.Column[analysis.DifferenceRow] {
	type row = analysis.DifferenceRow
	return []grid.Column[row]{grid.Text("word", func(r row) string { return r.Word }).Wide(16),
		grid.Number("mean A", decimal, func(r row) float64 { return r.Mean }), grid.Number("mean B", decimal, func(r row) float64 { return r.OtherMean }),
		grid.Number("BLUP A less B", signed, func(r row) float64 { return r.Difference }).In(w.theme().Idiosyncrasy),
		grid.Chart("", 9, func(a screen.Area, r row) {
			chart.Signed(a, r.Difference, math.Abs(rows[0].Difference), w.theme().Idiosyncrasy)
		}).Optional(1).UpTo(61)}
}

// differencesPage lists the words on which the model in focus and another differ most.
func (w *workbench) differencesPage(at *focus, other string) page {
	var cursor grid.Cursor
	return func(a screen.Area) {
		n := w.chooseNorm(at, true)
		if p, result, ok := w.differences(a, n, at.model, other); ok {
			selected := scroll(w, p, &cursor, len(result.Rows), func(i int) analysis.DifferenceRow { return result.Rows[i] }, w.differenceColumns(result.Rows), nil)
			w.bindWord(focus{n.ID, at.model}, selected.Word)
			w.offer("differences-"+n.ID, result.Table)
		}
	}
}
