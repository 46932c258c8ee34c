package tui

import (
	"context"
	"math"
	"slices"

	"idio/core"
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

// specificityPage is Figure 1B.
func (w *workbench) specificityPage(at *focus) page {
	type row = analysis.ModelSpecificityRow
	cursor, chosen := grid.Cursor{Sort: "ratio"}, 0
	var view chart.Window
	return func(a screen.Area) {
		basis := vary(w, "basis", &chosen, analysis.Bases)
		result, ok := w.specificity(a, basis)
		if !ok {
			return
		}
		top, below := stack(a, len(result.Rows), 0)
		if a.W >= wide && below.H < len(result.Rows)+3 {
			top, below = a.Beside(a.W * 9 / 20)
		}
		ratio := func(r row) float64 { return r.Ratio }
		p, scale := top.Pane("Specificity of "+basisNames[basis]), chart.Cover(result.Rows, ratio).With(1)
		if known := analysis.Known(result.Rows, ratio); len(known) > 0 { // one ratio over an R² near 0 mustn't flatten the others
			slices.Sort(known)
			scale.High = max(min(scale.High, 3*known[len(known)/2]), 1)
		}
		p.Remark("│ marks 1; ratio: the mean over n norms of own R² over others' R²")
		selected := listOf(w, p, &cursor, &at.model, func(r row) string { return r.Model }, result.Rows, grid.Text("model", func(r row) string { return r.Model }),
			grid.Chart("", 10, func(a screen.Area, r row) {
				chart.Bar(a, r.Ratio, scale.High, w.theme().Idiosyncrasy)
				a.Set(int(float64(a.W)/scale.High), 0, '│', screen.Style{})
			}).Optional(1), grid.Number("ratio", times, ratio), grid.Number("n", counted, func(r row) float64 { return float64(r.Ratios) }),
			grid.Number("own R²", precise, func(r row) float64 { return r.Within }), grid.Number("others'", precise, func(r row) float64 { return r.Cross }),
			grid.Number("ratio of means", times, func(r row) float64 { return r.RatioOfMeans }).Optional(2))
		w.offer("specificity", result.Table, "specificity", "--on", basis, "--by", "model")
		w.on(keys.Open, "R² matrix", func() { w.drill("R² matrix", w.predictionPage(selected.Model, basis)) })
		if place := slices.Index(w.study.Models, selected.Model); below.H >= 8 {
			p, h := w.predictionPane(below, result.Rows, basis)
			h.Draw(p, &view, place, place, func(screen.Area, int, int) {})
			p.Foot(h.Legend(a)...)
		}
	}
}

var basisNames = map[string]string{"blups": "BLUPs", "ratings": "mean ratings", "specific": "word-specific BLUPs"}

func (w *workbench) specificity(a screen.Area, basis string) (analysis.Result[analysis.ModelSpecificityRow], bool) {
	return rowsOf(w, a, askStudy(w, "specificity/"+basis, func(ctx context.Context, s *analysis.Study) (analysis.Result[analysis.ModelSpecificityRow], error) {
		r, err := analysis.Specificity(ctx, s, basis)
		return analysis.SpecificityByModel(r), err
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
		if result, ok := w.specificity(a, basis); ok {
			p, h := w.predictionPane(a, result.Rows, basis)
			w.pairMap(p, &view, h, &target, &predictor, " from ")
			w.offer("prediction", analysis.Predictions(result).Table)
		}
	}
}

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
