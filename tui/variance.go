package tui

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"idio/core"
	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

// parts are shares as a bar. Idiosyncrasy is in its two parts where they are known.
func (w *workbench) parts(s analysis.Shares, split *analysis.SplitRow) []chart.Part {
	t := w.theme()
	parts := []chart.Part{{Name: "trait", Share: s.Trait, Color: t.Trait, Pattern: '▒'}, {Name: "bias", Share: s.Bias, Color: t.Bias, Pattern: '░'},
		{Name: "idiosyncrasy", Share: s.Idiosyncrasy, Color: t.Idiosyncrasy, Pattern: '█'}, {Name: "residual", Share: s.Residual, Color: t.Residual, Pattern: '·'}}
	if split == nil || math.IsNaN(split.Specific) {
		return parts
	}
	return slices.Replace(parts, core.Idiosyncrasy, core.Residual, chart.Part{Name: "idiosyncrasy: scale use", Share: split.ScaleUse, Color: t.ScaleUse, Pattern: '▓'},
		chart.Part{Name: "specific", Share: split.Specific, Color: t.Idiosyncrasy, Pattern: '█'})
}

type hasShares interface{ Components() core.Components }

// shareColumns are a stacked bar and the four shares.
func shareColumns[T hasShares](w *workbench, parts func(T) []chart.Part) []grid.Column[T] {
	columns := []grid.Column[T]{grid.Chart("share of variance", 20, func(a screen.Area, row T) { chart.Stack(a, parts(row)) })}
	for i, title := range []string{"trait", "bias", "idio", "resid"} {
		columns = append(columns, grid.Number(title, percent, func(row T) float64 { return row.Components()[i] }))
	}
	columns[1+core.Idiosyncrasy] = columns[1+core.Idiosyncrasy].In(w.theme().Idiosyncrasy)
	return columns
}

// askVariance gives the norms fitted so far.
func (w *workbench) askVariance(over analysis.Over) jobs.Answer[analysis.Result[analysis.VarianceRow]] {
	return askEach(w, "variance", func(ctx context.Context, s *analysis.Study) (analysis.Result[analysis.VarianceRow], error) {
		return analysis.Variance(ctx, s, over)
	}, over)
}

// normsPage is Figure 1A: a bar for each norm, of those given or else of all.
func (w *workbench) normsPage(at *focus, only ...string) page {
	type row = analysis.VarianceRow
	var cursor grid.Cursor
	var whole, overWords bool
	return func(a screen.Area) {
		over := map[bool]analysis.Over{false: analysis.OverModels, true: analysis.OverWords}[overWords]
		answer := w.askVariance(over)
		result := answer.Value
		if len(only) > 0 {
			result.Rows = where(result.Rows, func(r row) bool { return slices.Contains(only, r.Norm) })
		}
		if len(result.Rows) == 0 || answer.Err != nil {
			await(w, a, answer)
			return
		}
		splits, legend := map[string]*analysis.SplitRow{}, w.parts(analysis.Shares{}, nil)
		if !whole && answer.Ready() {
			for _, split := range askEach(w, "split", analysis.Split).Value.Rows {
				splits[split.Norm], legend = &split, w.parts(analysis.Shares{}, &analysis.SplitRow{})
			}
		}
		part := func(value func(*analysis.SplitRow) float64) func(row) float64 {
			return func(r row) float64 {
				if splits[r.Norm] == nil {
					return nan
				}
				return value(splits[r.Norm])
			}
		}
		columns := slices.Concat([]grid.Column[row]{grid.Text("norm", func(r row) string { return w.normName(r.Norm) })},
			shareColumns(w, func(r row) []chart.Part { return w.parts(r.Shares, splits[r.Norm]) }))
		if len(splits) > 0 {
			columns = append(columns, grid.Number("scale use", percent, part(func(s *analysis.SplitRow) float64 { return s.ScaleUse })).Optional(2),
				grid.Number("specific", percent, part(func(s *analysis.SplitRow) float64 { return s.Specific })).Optional(1))
		}
		columns[1].Width = max(20, a.W/4)
		columns = append(columns, grid.Number("words", counted, func(r row) float64 { return float64(r.Words) }).Optional(3),
			grid.Number("ratings", counted, func(r row) float64 { return float64(r.Ratings) }).Optional(3))
		top, below := stack(a, len(w.study.Norms), 4)
		title := "Variance by norm"
		if mean := analysis.MeanShares(result).Idiosyncrasy; answer.Ready() && len(result.Rows) > 1 && !math.IsNaN(mean) {
			title += ": idiosyncrasy averages " + percent(mean)
		}
		p := top.Pane(title)
		p.Foot(chart.Legend(a, legend)...)
		selected := listOf(w, p, &cursor, &at.norm, func(r row) string { return r.Norm }, result.Rows, columns...)
		w.norm = selected.Norm
		w.note(result.Notices...)
		w.on(keys.Open, "models", func() { w.drill(w.normName(selected.Norm), w.modelsPage(&focus{norm: selected.Norm})) })
		w.bindNull(selected.Norm)
		w.on(keys.Vary, map[bool]string{true: "split", false: "unsplit"}[whole], func() { whole = !whole })
		w.on(keys.Over, "intervals", func() { overWords = !overWords })
		if answer.Ready() {
			w.offer("variance", result.Table, slices.Concat([]string{"fit"}, flagIf(overWords, "--intervals", "words"), flagIf(len(only) > 0, "--norms", listed(only...)))...)
		}
		w.drawNorm(below, selected, splits[selected.Norm], answer.Ready())
	}
}

func flagIf(set bool, words ...string) []string {
	if set {
		return words
	}
	return nil
}

// drawNorm explains one norm, in as much detail as there is room for. What takes further analyses
// is left out until there is time for it.
func (w *workbench) drawNorm(a screen.Area, r analysis.VarianceRow, split *analysis.SplitRow, further bool) {
	n := w.study.Norm(r.Norm)
	var right screen.Area
	if a.W >= wide && a.H >= 10 {
		a, right = a.Beside(a.W * 2 / 5)
	}
	if further && !right.Empty() {
		right, words := stack(right, len(n.Fitted.Models), 0)
		p := right.Pane("Models on " + n.Name + ", most individual first")
		if result, ok := rowsOf(w, p.Area, askRows(w, n, "fingerprints", analysis.Fingerprints), noRatings); ok {
			columns := w.modelColumns(n, result.Rows)
			rows := grid.Sorted(result.Rows, columns, &grid.Cursor{Sort: "individuality"})
			glance(p, rows, columns...)
			w.glanceAtWords(words, n, rows[0].Model)
		}
	}
	p := a.Pane(n.Name + when(n.Low != "", ": "+scaleOf(n)))
	rest := p.Prose(w.sentence(r, split)...)
	if math.IsNaN(r.IdiosyncrasyLow) {
		return
	}
	if rest.H < 6 {
		p.Remark(fmt.Sprintf("idiosyncrasy: 95%% interval %s–%s, over %s", percent(r.IdiosyncrasyLow), percent(r.IdiosyncrasyHigh), r.Over))
		return
	}
	parts := w.parts(r.Shares, nil)
	_, rest = rest.Over(1)
	glance(p.With(rest), indices(len(parts)),
		grid.Text("", func(i int) string { return parts[i].Name }), grid.Number("share", percent, func(i int) float64 { return parts[i].Share }),
		grid.Text("95% interval", func(i int) string { return percent(r.Interval.Low[i]) + "–" + percent(r.Interval.High[i]) }),
		grid.Column[int]{Grow: true, Width: 8, Spare: 1, Head: func(a screen.Area) { w.drawEnds(a, "0", "100%") }, Draw: func(a screen.Area, i int) {
			chart.Whisker(a, chart.Range{High: 1}, 0, r.Interval.Low[i], parts[i].Share, r.Interval.High[i], parts[i].Color)
		}})
	p.Remark("intervals over " + string(r.Over))
	if _, rest = rest.Over(6); further && rest.H >= 8 {
		w.drawCurves(rest, n, "")
	}
}

// drawEnds labels the ends of a column's scale.
func (w *workbench) drawEnds(a screen.Area, low, high string) {
	left, _ := a.Beside(a.Right(0, w.muted(high)) - 1)
	left.Line(0, 0, w.muted(low))
}

// pole labels an end of a scale.
func pole(v float64, meaning string) string {
	if strings.Contains(meaning, rating(v)) {
		return meaning
	}
	return strings.TrimSpace(rating(v) + " " + meaning)
}

func scaleOf(n *analysis.Norm) string { return pole(n.Min, n.Low) + " … " + pole(n.Max, n.High) }

// sentence says in plain words what a norm shows.
func (w *workbench) sentence(r analysis.VarianceRow, split *analysis.SplitRow) []screen.Span {
	t := w.theme()
	share := func(text string, v float64, c screen.Style) []screen.Span {
		return []screen.Span{screen.Plain(text), {Text: percent(v), Style: c}}
	}
	if math.IsNaN(r.Trait) {
		return []screen.Span{ink(t.Warning, "There is no fit: "+r.Notice+".")}
	}
	spans := slices.Concat(share("Consensus explains ", r.Trait, screen.Strong(t.Trait)), share(" of the variance, offsets ", r.Bias, screen.Strong(t.Bias)))
	if math.IsNaN(r.Idiosyncrasy) {
		spans = append(spans, share(", and idiosyncrasy with noise ", r.ShareRemainder, screen.Style{Bold: true})...)
	} else {
		spans = append(spans, share(", and models' own ways with words ", r.Idiosyncrasy, screen.Strong(t.Idiosyncrasy))...)
	}
	if split != nil && !math.IsNaN(split.Specific) {
		spans = append(spans, share("; net of how each uses the scale, that is ", split.Specific, screen.Strong(t.Idiosyncrasy))...)
	}
	return append(spans, screen.Plain(". "), ink(t.Warning, when(r.Notice != "", "Note: "+r.Notice+".")))
}

// dimensionsPage groups the norms as Figure 1A does, with each model's bar for the selected group.
func (w *workbench) dimensionsPage() page {
	type row = analysis.DimensionRow
	var cursor grid.Cursor
	return func(a screen.Area) {
		norms, ok := rowsOf(w, a, w.askVariance(analysis.OverModels), "")
		if !ok {
			return
		}
		result := analysis.ByDimension(norms)
		top, below := stack(a, len(result.Rows), 7)
		p := top.Pane("Variance by dimension: the mean of its norms' shares")
		p.Foot(chart.Legend(a, w.parts(analysis.Shares{}, nil))...)
		selected := list(w, p, &cursor, result.Rows, slices.Concat([]grid.Column[row]{grid.Text("dimension", func(r row) string { return r.Dimension })},
			shareColumns(w, func(r row) []chart.Part { return w.parts(r.Shares, nil) }),
			[]grid.Column[row]{grid.Number("norms", counted, func(r row) float64 { return float64(r.Norms) }).Optional(1)})...)
		w.offer("variance-by-dimension", result.Table, "fit", "--by", "dimension")
		ids := each(where(norms.Rows, func(r analysis.VarianceRow) bool { return r.Dimension == selected.Dimension }), func(r analysis.VarianceRow) string { return r.Norm })
		w.on(keys.Open, "its norms", func() { w.drill(selected.Dimension, w.normsPage(&focus{}, ids...)) })
		if below.Empty() {
			return
		}
		p = below.Pane(selected.Dimension + ", per model")
		if bars, ok := rowsOf(w, p.Area, askEach(w, "bars", analysis.VarianceByModel), noRatings); ok {
			glance(p, where(analysis.ModelsByDimension(bars).Rows, func(r analysis.ModelVarianceRow) bool { return r.Dimension == selected.Dimension }), w.barColumns()...)
		}
	}
}

func (w *workbench) barColumns() []grid.Column[analysis.ModelVarianceRow] {
	type row = analysis.ModelVarianceRow
	return append([]grid.Column[row]{grid.Text("model", func(r row) string { return r.Model })},
		shareColumns(w, func(r row) []chart.Part { return w.parts(r.Shares, nil) })...)
}

// perModelPage is the paper's bars of each model on one norm.
func (w *workbench) perModelPage(at *focus) page {
	var cursor grid.Cursor
	return func(a screen.Area) {
		n := w.chooseNorm(at, true)
		top, below := stack(a, len(n.Fitted.Models), 0)
		p := top.Pane(n.Name + ": with each model's own bias and BLUP variance")
		result, ok := rowsOf(w, p.Area, askRows(w, n, "bars", analysis.VarianceByModel), noRatings)
		if !ok {
			return
		}
		p.Foot(chart.Legend(a, w.parts(analysis.Shares{}, nil))...)
		selected := listOf(w, p, &cursor, &at.model, func(r analysis.ModelVarianceRow) string { return r.Model }, result.Rows, w.barColumns()...)
		w.bindWords(focus{n.ID, selected.Model})
		w.glanceAtWords(below, n, selected.Model)
		w.offer("variance-"+n.ID, result.Table, "fit", "--by", "model", "--norms", listed(n.ID))
	}
}

// drawFit shows one norm's shares, under a line on how complete and fresh its data are.
func (w *workbench) drawFit(a screen.Area, n *analysis.Norm) {
	result, ok := rowsOf(w, a, askRows(w, n, "variance", func(ctx context.Context, s *analysis.Study) (analysis.Result[analysis.VarianceRow], error) {
		return analysis.Variance(ctx, s, analysis.OverModels)
	}, analysis.OverModels), "")
	if !ok {
		return
	}
	var split *analysis.SplitRow
	if answer := askRows(w, n, "split", analysis.Split); answer.Ready() {
		split = &answer.Value.Rows[0]
	}
	line, rest := a.Over(1)
	_, bar := line.Beside(line.Line(1, 0, w.freshness(n.ID)...))
	if bar.W > 20 {
		chart.Stack(bar.Sub(0, 0, bar.W-1, 1), w.parts(result.Rows[0].Shares, split))
	}
	w.drawNorm(rest, result.Rows[0], split, true)
}
