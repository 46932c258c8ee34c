package tui

import (
	"context"
	"slices"

	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

// specificityPage is Figure 1B.
func (w *workbench) specificityPage(at *focus) page {
	type row = analysis.ModelSpecificityRow
	cursor, chosen := grid.Cursor{Sort: "ratio"}, 0
	var view chart.Window
	return func(a screen.Area) {
		basis := vary(w, "basis", &chosen, analysis.Bases)
		all, ok := w.specificity(a, basis)
		if !ok {
			return
		}
		result := analysis.SpecificityByModel(all)
		top, matrix := stack(a, len(result.Rows), 0)
		var below screen.Area
		if a.W >= wide {
			below = matrix
			top, matrix = top.Beside(a.W * 9 / 20)
		}
		ratio := func(r row) float64 { return r.Ratio }
		p, scale := top.Pane("Specificity of "+basisNames[basis]), chart.Cover(result.Rows, ratio).With(1)
		if known := analysis.Known(result.Rows, ratio); len(known) > 0 { // one ratio over an R² near 0 mustn't flatten the others
			slices.Sort(known)
			scale.High = max(min(scale.High, 3*known[len(known)/2]), 1)
		}
		p.Remark("ratio: own R² over others', averaged over n norms; │ is 1")
		selected := listOf(w, p, &cursor, &at.model, func(r row) string { return r.Model }, result.Rows, grid.Text("model", func(r row) string { return r.Model }),
			grid.Chart("", 10, func(a screen.Area, r row) {
				chart.Bar(a, r.Ratio, scale.High, w.theme().Idiosyncrasy)
				a.Set(int(float64(a.W)/scale.High), 0, '│', screen.Style{})
			}).Optional(1), grid.Number("ratio", times, ratio), grid.Number("n", counted, func(r row) float64 { return float64(r.Ratios) }),
			grid.Number("own R²", precise, func(r row) float64 { return r.Within }), grid.Number("others'", precise, func(r row) float64 { return r.Cross }),
			grid.Number("ratio of means", times, func(r row) float64 { return r.RatioOfMeans }).Optional(2))
		w.offer("specificity", result.Table, "specificity", "--on", basis, "--by", "model")
		w.on(keys.Open, "R² matrix", func() { w.drill("R² matrix", w.predictionPage(selected.Model, basis)) })
		if place := slices.Index(w.study.Models, selected.Model); matrix.H >= 5 {
			p, h := w.predictionPane(matrix, result.Rows, basis)
			h.Draw(p, &view, place, place, func(screen.Area, int, int) {})
			p.Foot(h.Legend(a)...)
		}
		w.drawPredictions(below.Pane(selected.Model+" by norm"), where(all.Rows, func(r analysis.SpecificityRow) bool { return r.Model == selected.Model }))
	}
}

func (w *workbench) drawPredictions(p screen.Pane, rows []analysis.SpecificityRow) {
	type row = analysis.SpecificityRow
	own, others := func(r row) float64 { return r.Within }, func(r row) float64 { return r.Cross }
	best := max(chart.Cover(rows, own).High, chart.Cover(rows, others).High)
	glance(p, rows, grid.Text("norm", func(r row) string { return w.normName(r.Norm) }), grid.Number("ratio", times, func(r row) float64 { return r.Ratio }),
		grid.Number("own R²", precise, own), grid.Chart("", 8, func(a screen.Area, r row) { chart.Bar(a, r.Within, best, w.theme().Idiosyncrasy) }),
		grid.Number("others'", precise, others), grid.Chart("", 8, func(a screen.Area, r row) { chart.Bar(a, r.Cross, best, w.theme().Residual) }),
		grid.Text("best rival", func(r row) string { return r.Rival }), grid.Number("its R²", precise, func(r row) float64 { return r.RivalR2 }))
}

var basisNames = map[string]string{"blups": "BLUPs", "ratings": "mean ratings", "specific": "word-specific BLUPs"}

func (w *workbench) specificity(a screen.Area, basis string) (analysis.Result[analysis.SpecificityRow], bool) {
	return rowsOf(w, a, askStudy(w, "specificity/"+basis, func(ctx context.Context, s *analysis.Study) (analysis.Result[analysis.SpecificityRow], error) {
		return analysis.Specificity(ctx, s, basis)
	}), noRatings)
}

func (w *workbench) predictionPane(a screen.Area, rows []analysis.ModelSpecificityRow, basis string) (screen.Pane, chart.Heat) {
	return a.Pane("R² of each row's " + basisNames[basis] + ", from each column's on the other norms"), chart.Heat{Rows: w.study.Models, Columns: w.study.Models,
		Square: true, Format: decimal, OneSided: true, Value: func(i, j int) float64 { return rows[i].R2[j] }}.Fitted()
}

// predictionPage is the matrix behind the specificity ratios.
func (w *workbench) predictionPage(target, basis string) page {
	var view chart.Window
	predictor := target
	return func(a screen.Area) {
		if all, ok := w.specificity(a, basis); ok {
			result := analysis.SpecificityByModel(all)
			p, h := w.predictionPane(a, result.Rows, basis)
			w.pairMap(p, &view, h, &target, &predictor, " from ")
			w.offer("prediction", analysis.Predictions(result).Table)
		}
	}
}
