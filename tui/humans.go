package tui

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

// withHumans shows a view if there are human norms, and otherwise how to get them.
func (w *workbench) withHumans(p page) page {
	return func(a screen.Area) {
		switch {
		case w.partial:
			w.drawProgress(a, w.changing)
		case slices.ContainsFunc(w.study.Norms, func(n *analysis.Norm) bool { return w.study.Human[n.ID] != nil }):
			if len(w.Source.HumanFiles) == 0 {
				w.note("these \"human\" norms are simulated stand-ins")
			}
			p(a)
		default:
			w.on(keys.File, "open a file", func() { w.askPath("Human norms: ", "", w.openHumans) })
			a.Say(bold("No human norms are loaded for these norms.\n\n"), ink(w.theme().Accent, "o"),
				screen.Plain(" opens a file: any table with a column of words, and a column named for each norm. So does --human FILE, with --human-column NORM=COLUMN where the names differ.\n\n"),
				ink(w.theme().Accent, "idio fetch"), screen.Plain(" downloads the norms that the paper used."))
		}
	}
}

type alignment = analysis.AlignRow

func (w *workbench) alignments(a screen.Area) (analysis.Result[alignment], bool) {
	return rowsOf(w, a, askStudy(w, "align", analysis.Align), noRatings)
}

var alignmentMeasures = []measure[alignment]{
	{"r with humans, of the mean of the stochastic ratings", decimal, func(r alignment) float64 { return r.R }},
	{"r with humans, of the deterministic rating", decimal, func(r alignment) float64 { return r.Deterministic }},
	{"Δr: stochastic less deterministic", signed, func(r alignment) float64 { return r.Delta }},
	{"r with humans, of the commonest stochastic rating", decimal, func(r alignment) float64 { return r.Mode }},
}

// alignmentMapPage is every model's correlation with humans on every norm.
func (w *workbench) alignmentMapPage(at *focus) page {
	var view chart.Window
	var chosen int
	return func(a screen.Area) {
		result, ok := w.alignments(a)
		if !ok {
			return
		}
		m := vary(w, "measure", &chosen, alignmentMeasures)
		top, below := stack(a, len(w.study.Models)+2, 0)
		r, _ := modelsByNorms(w, top.Pane(m.title), &view, at, chart.Heat{Format: m.format, OneSided: !strings.HasPrefix(m.title, "Δ")}, result.Rows, func(r alignment) focus { return focus{r.Norm, r.Model} }, m.value)
		w.on(keys.Open, "scatter", func() { w.drill("scatter", w.scatterPage(&focus{r.Norm, r.Model})) })
		w.offer("align", result.Table, "align")
		if below.H < 10 {
			below, _ = below.Over(3)
			below.Pane(r.Model+" on "+w.normName(r.Norm)).Line(0, 0, screen.Plain(fmt.Sprintf("r = %s (95%%: %s to %s) over %s; at T=0, %s",
				precise(r.R), precise(r.Low), precise(r.High), plural(r.Words, "word"), precise(r.Deterministic))))
		} else {
			if agreement, ok := w.agreement(below, w.study.Norm(r.Norm), r.Model); ok {
				left, right := below.Beside(below.W / 2)
				w.drawScatter(left, w.study.Norm(r.Norm), r.Model, agreement)
				w.drawDistributions(right, r.Model, agreement)
			}
		}
	}
}

// rankingPage ranks the models by their Fisher-z mean, and sets the two conditions side by side.
func (w *workbench) rankingPage(at *focus) page {
	type row = analysis.ModelAlignRow
	cursor := grid.Cursor{Sort: "r"}
	return func(a screen.Area) {
		all, ok := w.alignments(a)
		if !ok {
			return
		}
		result, t := analysis.AlignByModel(all), w.theme()
		top, below := stack(a, len(result.Rows), 8)
		p := top.Pane("Agreement with humans: the Fisher-z mean of r over the norms")
		p.Foot(slices.Concat(chart.Key(a, '●', t.Human, "stochastic mean"), chart.Key(a, '×', "", "deterministic (T=0)"))...)
		selected := listOf(w, p, &cursor, &at.model, func(r row) string { return r.Model }, result.Rows, grid.Text("model", func(r row) string { return r.Model }),
			correlations(w, result.Rows, func(r row) [4]float64 { return [4]float64{r.R, r.Deterministic, r.R, r.R} }),
			grid.Number("r", precise, func(r row) float64 { return r.R }).In(t.Human), grid.Number("T=0", precise, func(r row) float64 { return r.Deterministic }),
			grid.Number("Δr", printed("%+.3f", 1), func(r row) float64 { return r.Delta }), grid.Number("mode", precise, func(r row) float64 { return r.Mode }).Optional(1),
			grid.Number("norms", counted, func(r row) float64 { return float64(r.Norms) }).Optional(2))
		w.on(keys.Open, "scatter", func() { w.drill("scatter", w.scatterPage(&focus{at.norm, selected.Model})) })
		w.offer("align-by-model", result.Table, "align", "--by", "model")
		rows := where(all.Rows, func(r alignment) bool { return r.Model == selected.Model })
		glance(below.Pane(selected.Model+" by norm, with 95% intervals"), rows, grid.Text("norm", func(r alignment) string { return w.normName(r.Norm) }),
			correlations(w, rows, func(r alignment) [4]float64 { return [4]float64{r.R, r.Deterministic, r.Low, r.High} }),
			grid.Number("r", precise, func(r alignment) float64 { return r.R }).In(t.Human), grid.Number("T=0", precise, func(r alignment) float64 { return r.Deterministic }),
			grid.Number("Δr", printed("%+.3f", 1), func(r alignment) float64 { return r.Delta }), grid.Number("words", counted, func(r alignment) float64 { return float64(r.Words) }).Optional(1))
	}
}

// correlations is a column that draws four values: r, its deterministic twin, and r's interval.
func correlations[T any](w *workbench, rows []T, values func(T) [4]float64) grid.Column[T] {
	scale := chart.Range{Low: 1, High: -1}
	for _, row := range rows {
		for _, v := range values(row) {
			scale = scale.With(math.Floor(10*v) / 10).With(math.Ceil(10*v) / 10)
		}
	}
	column := grid.Chart("", 12, func(a screen.Area, row T) {
		v := values(row)
		a.Fill('·', screen.Ink(w.theme().Border))
		chart.Whisker(a, scale, nan, v[2], v[0], v[3], w.theme().Human)
		if x := scale.Cell(v[1], a.W); x != scale.Cell(v[0], a.W) {
			a.Set(x, 0, '×', screen.Style{})
		}
	})
	column.Head = func(a screen.Area) { w.drawEnds(a, tenths(scale.Low), tenths(scale.High)) }
	return column
}

const distributionBins = 24

func (w *workbench) agreement(a screen.Area, n *analysis.Norm, model string) (analysis.Agreement, bool) {
	pairs, ok := await(w, a, askNorm(w, n, "pairs", func(_ context.Context, s *analysis.Study) (map[string][]analysis.Pair, error) {
		byModel := map[string][]analysis.Pair{}
		for j, pairs := range analysis.Pairs(s, n) {
			byModel[s.Models[j]] = pairs
		}
		return byModel, nil
	}))
	if !ok {
		return analysis.Agreement{}, false
	}
	agreement, ok := await(w, a, askNorm(w, n, "agreement", func(context.Context, *analysis.Study) (analysis.Agreement, error) {
		return analysis.Agree(model, n.ID, pairs[model], distributionBins), nil
	}, model))
	if ok && len(agreement.Rows) == 0 {
		a.Say(w.muted("Humans and " + model + " have rated no word in common on " + n.Name + "."))
	}
	return agreement, ok && len(agreement.Rows) > 0
}

// scatterPage is one model against humans on one norm, word by word.
func (w *workbench) scatterPage(at *focus) page {
	type row = analysis.DisagreementRow
	var cursor grid.Cursor
	return func(a screen.Area) {
		if len(w.study.Models) == 0 {
			a.Say(w.muted(noRatings))
			return
		}
		n, model := w.chooseNorm(at, true), w.chooseModel(keys.Model, "model", &at.model, w.study.Models)
		agreement, ok := w.agreement(a, n, model)
		if !ok {
			return
		}
		w.note(agreement.Notices...)
		left, right := a.Beside(-min(max(a.W/3, 39), a.W/2+a.W/20))
		top, below := right.Over(-right.H * 9 / 20)
		p := top.Pane("Furthest from the line")
		selected := scroll(w, p, &cursor, len(agreement.Rows), func(i int) row { return agreement.Rows[i] }, []grid.Column[row]{
			grid.Text("word", func(r row) string { return r.Word }).Wide(12), grid.Number("human", decimal, func(r row) float64 { return r.Human }).In(w.theme().Human),
			grid.Number("model", decimal, func(r row) float64 { return r.Mean }), grid.Number("off", signed, func(r row) float64 { return r.Residual }).Optional(1)}, nil)
		w.bindWord(focus{n.ID, model}, selected.Word)
		w.offer("disagreements-"+n.ID+"-"+model, agreement.Table)
		w.drawScatter(left, n, model, agreement).Label(selected.Human, selected.Mean, selected.Word, screen.Strong(w.theme().Idiosyncrasy))
		w.drawDistributions(below, model, agreement)
	}
}

func (w *workbench) drawScatter(a screen.Area, n *analysis.Norm, model string, g analysis.Agreement) chart.Plot {
	p, t := a.Pane(n.Name+": r = "+decimal(g.R.Value)+when(a.W >= 56, " (95%: "+decimal(g.R.Low)+" to "+decimal(g.R.High)+")")), w.theme()
	plot := chart.NewPlot(p.Area, chart.Axis{Range: chart.Span(g.Human), Title: "humans"}, chart.Axis{Range: chart.Span(g.Mean), Title: model + when(n.Reflected, ", reflected")})
	most := plot.Density(g.Human, g.Mean, t.Trait)
	plot.Straight(g.Intercept, g.Slope, screen.Strong(t.Human))
	p.Foot(ink(t.Trait, chart.DensityMarks), w.muted(" 1–"+plural(most, "word")+"  "), ink(t.Human, "─"), w.muted(" slope "+decimal(g.Slope)))
	return plot
}

// drawDistributions sets the humans' histogram over the model's, on one axis.
func (w *workbench) drawDistributions(a screen.Area, model string, g analysis.Agreement) {
	p, t := a.Pane("Both distributions, of "+plural(len(g.Rows), "word")), w.theme()
	bars, axis := p.Over(-1)
	upper, lower := bars.Over(bars.H / 2)
	peak := max(chart.Peak(g.Humans.Counts), chart.Peak(g.Means.Counts))
	chart.Columns(upper, g.Humans.Counts, peak, t.Human)
	chart.Columns(lower, g.Means.Counts, peak, t.Trait)
	w.drawEnds(axis, rating(g.Humans.Low), rating(g.Humans.High))
	axis.Centre(6, 1).Line(0, 0, w.muted("rating"))
	p.Foot(slices.Concat(chart.Key(a, '▲', t.Human, "humans"), chart.Key(a, '▼', t.Trait, model))...)
}
