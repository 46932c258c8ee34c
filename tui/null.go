package tui

import (
	"context"
	"fmt"
	"slices"

	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/keys"
	"idio/tui/screen"
)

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
