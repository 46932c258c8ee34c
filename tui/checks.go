package tui

import (
	"context"
	"fmt"
	"math"
	"slices"

	"idio/core"
	"idio/data/analysis"
	"idio/themes"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

// curvesPage shows how each model uses the scale, and how much of the idiosyncrasy that is.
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
		w.offered.row = nil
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
	plot := chart.NewPlot(a, chart.Axis{Range: scale, Title: "consensus"}, chart.Axis{Range: scale, Title: "each model's mean rating"})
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

func (w *workbench) bindNull(norm string) {
	w.on(keys.Null, "null test", func() { w.drill("null test", w.nullPage(&focus{norm: norm}, false)) })
	w.on(keys.FairNull, "", func() { w.drill("null test", w.nullPage(&focus{norm: norm}, true)) })
}

const nullRuns = 100

// nullPage sets a norm's observed share beside those of studies that have no idiosyncrasy.
func (w *workbench) nullPage(at *focus, fair bool) page {
	return func(a screen.Area) {
		n, t := w.chooseNorm(at, true), w.theme()
		w.on(keys.Null, when(fair, "the paper's null"), func() { fair = false })
		w.on(keys.FairNull, when(!fair, "fair null"), func() { fair = true })
		options := analysis.NullOptions{Runs: nullRuns, Seed: w.Seed, Fair: fair}
		title, tested, premise := "the paper's null test", "idiosyncrasy", "have no idiosyncrasy"
		if fair {
			title, tested, premise = "the fair null test", "word-specific share", "keep each model's use of the scale, but have no views on words"
		}
		p := a.Pane(n.Name + ": " + title)
		result, ok := rowsOf(w, p.Area, askRows(w, n, "null", func(ctx context.Context, s *analysis.Study) (analysis.Result[analysis.NullRow], error) {
			return analysis.Null(ctx, s, options)
		}, fair), "")
		if !ok {
			return
		}
		r := result.Rows[0]
		w.offer("null-"+n.ID, result.Table, append([]string{"null", "--norms", listed(n.ID)}, flagIf(fair, "--fair")...)...)
		if r.Runs == 0 {
			p.Say(w.muted("This norm can't be tested: that takes two models, and repetitions that vary."))
			return
		}
		rest := p.Prose(screen.Plain("The observed "+tested+" is "), screen.Span{Text: percent(r.Share), Style: screen.Strong(t.Idiosyncrasy)},
			screen.Plain(fmt.Sprintf(". In %d simulated studies that %s, it averages %s and is at most %s: ", r.Runs, premise, percent(r.MeanShare), percent(r.MaxShare))),
			bold("p = "+precise(r.P)), screen.Plain("."), w.muted(when(!fair, " Use of the scale alone can pass this test; P allows for it.")))
		_, rest = rest.Over(1)
		own := chart.Cover(r.Shares, func(v float64) float64 { return v })
		both := own.With(r.Share)
		both.High += (both.High - both.Low) / 20
		left, right := rest.Beside(rest.W / 2)
		w.drawNull(left.Sub(0, 0, left.W-2, left.H), r, own, "the null alone")
		w.drawNull(right, r, both, "with the observed").Rule(r.Share, screen.Strong(t.Idiosyncrasy))
		p.Foot(slices.Concat(chart.Key(a, '█', t.Residual, "simulated studies"), chart.Key(a, '┃', t.Idiosyncrasy, "observed"))...)
	}
}

func (w *workbench) drawNull(a screen.Area, r analysis.NullRow, over chart.Range, title string) chart.Plot {
	if over.High == over.Low {
		over.High += 1e-5
	}
	h := analysis.NewHistogram(r.Shares, over.Low, over.High, min(max(a.W/2-3, 1), 24))
	plot := chart.NewPlot(a, chart.Axis{Range: over, Title: "share", Format: printed("%.4g%%", 100)}, chart.Axis{Range: chart.Range{High: chart.Peak(h.Counts)}, Title: "runs: " + title})
	plot.Bars(over, h.Counts, w.theme().Residual)
	return plot
}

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

// planPage takes the study as a pilot, and sizes the real one.
func (w *workbench) planPage(at *focus) page {
	type row = analysis.PlanRow
	var cursor grid.Cursor
	goal := analysis.DefaultGoal
	return func(a screen.Area) {
		w.on(keys.Vary, "goal", func() {
			w.askNumbers("Precision, reliability, replies/s per GPU (0: as measured): ", []*float64{&goal.Precision, &goal.Reliability, &goal.Rate}, func(v []float64) bool {
				return v[0] > 0 && v[0] < 1 && v[1] > 0 && v[1] < 1 && v[2] >= 0 && !math.IsInf(v[2], 0)
			}, "precision and reliability lie between 0 and 1, and the rate is not negative")
		})
		p, wanted := a.Pane(fmt.Sprintf("For idiosyncrasy within ±%s, and a reliability of %s per word", percent(goal.Precision), rating(goal.Reliability))), goal
		result, ok := rowsOf(w, p.Area, askStudy(w, "plan", func(ctx context.Context, s *analysis.Study) (analysis.Result[row], error) {
			return analysis.Plan(ctx, s, wanted)
		}, goal), "")
		if !ok {
			return
		}
		w.norm = listOf(w, p, &cursor, &at.norm, func(r row) string { return r.Norm }, result.Rows, grid.Text("norm", func(r row) string { return w.normName(r.Norm) }),
			grid.Number("pilot words", counted, func(r row) float64 { return float64(r.PilotWords) }).Optional(2),
			grid.Number("now ±", percent, func(r row) float64 { return r.PilotPrecision }),
			grid.Number("reliability now", decimal, func(r row) float64 { return r.PilotReliability }).Optional(1),
			grid.Number("words", counted, func(r row) float64 { return r.Words }).In(w.theme().Accent),
			grid.Number("repetitions", counted, func(r row) float64 { return r.Reps }).In(w.theme().Accent),
			grid.Number("replies", counted, func(r row) float64 { return r.Replies }), grid.Number("GPU hours", decimal, func(r row) float64 { return r.GPUHours })).Norm
		p.Remark("with these models; ± is half the 95% interval over words")
		w.offer("plan", result.Table, append([]string{"plan", "--precision", fmt.Sprint(goal.Precision), "--reliability", fmt.Sprint(goal.Reliability)},
			flagIf(goal.Rate > 0, "--rate", fmt.Sprint(goal.Rate))...)...)
	}
}
