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

type fingerprint = analysis.FingerprintRow

const (
	noRatings = "No model has a valid rating."
	// An odd number of bins has one that is centred on 0.
	histogramBins = 15
)

// fingerprints returns the rows of all models and norms, in the order of the command's.
func (w *workbench) fingerprints(a screen.Area) (analysis.Result[fingerprint], bool) {
	return rowsOf(w, a, askStudy(w, "fingerprints", analysis.Fingerprints), noRatings)
}

// fingerprintColumns describe rows that differ in their model or their norm.
func (w *workbench) fingerprintColumns(name grid.Column[fingerprint], rows []fingerprint, histogram func(fingerprint) []float64) []grid.Column[fingerprint] {
	t := w.theme()
	bias, spread := func(r fingerprint) float64 { return r.Bias }, func(r fingerprint) float64 { return r.BLUPSD }
	biases, spreads := chart.Cover(rows, bias), chart.Cover(rows, spread)
	return []grid.Column[fingerprint]{name,
		grid.Number("bias", signed, bias), grid.Chart("", 9, func(a screen.Area, r fingerprint) { chart.Signed(a, r.Bias, biases.Reach(), t.Bias) }).Optional(2),
		grid.Number("BLUP SD", decimal, spread), grid.Chart("", 6, func(a screen.Area, r fingerprint) { chart.Bar(a, r.BLUPSD, spreads.High, t.Idiosyncrasy) }).Optional(1),
		{Title: "BLUPs", Width: histogramBins, Spare: 4, Draw: func(a screen.Area, r fingerprint) {
			counts := histogram(r)
			chart.Columns(a, counts, chart.Peak(counts)*4/3, t.Idiosyncrasy) // with headroom, so that the rows stay apart
		}},
		grid.Number("individuality", decimal, func(r fingerprint) float64 { return r.Individuality }).In(t.Idiosyncrasy).Optional(5),
		grid.Number("noise", decimal, func(r fingerprint) float64 { return r.Noise }).Optional(5),
		grid.Number("reliability", decimal, func(r fingerprint) float64 { return r.Reliability }).Optional(6)}
}

func (w *workbench) histograms(n *analysis.Norm) map[string]analysis.Histogram {
	return askRows(w, n, "histograms", func(ctx context.Context, _ *analysis.Study) (map[string]analysis.Histogram, error) {
		return analysis.BLUPHistograms(ctx, n, histogramBins)
	}).Value
}

// modelColumns describe the models on one norm, where individuality and noise matter most.
func (w *workbench) modelColumns(n *analysis.Norm, rows []fingerprint) []grid.Column[fingerprint] {
	histograms := w.histograms(n)
	columns := w.fingerprintColumns(grid.Text("model", func(r fingerprint) string { return r.Model }), rows, func(r fingerprint) []float64 { return histograms[r.Model].Counts })
	for i, c := range columns {
		if c.Title == "individuality" || c.Title == "noise" {
			columns[i].Spare = 0
		}
	}
	return columns
}

// modelsPage ranks the models on one norm.
func (w *workbench) modelsPage(at *focus) page {
	cursor := grid.Cursor{Sort: "individuality"}
	return func(a screen.Area) {
		n := w.chooseNorm(at, true)
		w.retitle(n.Name)
		result, ok := rowsOf(w, a, askRows(w, n, "fingerprints", analysis.Fingerprints), noRatings)
		if !ok {
			return
		}
		top, below := stack(a, len(result.Rows), 8)
		p := top.Pane("Models on " + n.Name)
		p.Remark("individuality: a model's own idiosyncrasy variance, net of its noise")
		model := listOf(w, p, &cursor, &at.model, func(r fingerprint) string { return r.Model }, result.Rows, w.modelColumns(n, result.Rows)...).Model
		w.bindWords(focus{n.ID, model})
		w.bindNull(n.ID)
		w.offer("fingerprints-"+n.ID, result.Table, "fingerprint", "--norms", listed(n.ID))
		w.glanceAtWords(below, n, model)
	}
}

// profilePage is one model on every norm.
func (w *workbench) profilePage(at *focus) page {
	var cursor grid.Cursor
	return func(a screen.Area) {
		result, ok := w.fingerprints(a)
		if !ok {
			return
		}
		summaries := analysis.ByModel(result).Rows
		models := each(summaries, func(r analysis.ModelRow) string { return r.Model })
		model := w.chooseModel(keys.Model, "", &at.model, models)
		place := slices.Index(models, model)
		w.bindSteps("model", place, len(models), func(i int) { at.model = models[i] })
		if a.W >= wide {
			var left screen.Area
			left, a = a.Beside(max(a.W/4, 34))
			p := left.Pane("Models (←→)")
			p.Remark("mean share of a norm's variance")
			grid.Draw(p, &grid.Cursor{Row: place}, len(summaries), func(i int) analysis.ModelRow { return summaries[i] }, []grid.Column[analysis.ModelRow]{
				grid.Text("", func(r analysis.ModelRow) string { return r.Model }), grid.Number("individ.", percent, func(r analysis.ModelRow) float64 { return r.Individuality })})
		}
		rows := where(result.Rows, func(r fingerprint) bool { return r.Model == model })
		top, below := stack(a, len(rows), 4)
		p := top.Pane(model + " (" + count(place+1) + " of " + count(len(models)) + "): bias and spread of BLUPs, in scale points")
		s := summaries[place]
		p.Remark("over all norms: individuality " + percent(s.Individuality) + ", noise " + percent(s.Noise) + ", reliability " + decimal(s.Reliability))
		selected := listOf(w, p, &cursor, &at.norm, func(r fingerprint) string { return r.Norm }, rows, w.fingerprintColumns(grid.Text("norm", func(r fingerprint) string { return w.normName(r.Norm) }),
			rows, func(r fingerprint) []float64 { return w.histograms(w.study.Norm(r.Norm))[model].Counts })...)
		w.norm = selected.Norm
		w.bindWords(focus{selected.Norm, model})
		w.offer("fingerprints", result.Table, "fingerprint")
		w.glanceAtWords(below, w.study.Norm(selected.Norm), model)
	}
}

// measure is one of the values that a map can show.
type measure[T any] struct {
	title  string
	format func(float64) string
	value  func(T) float64
}

var fingerprintMeasures = []measure[fingerprint]{
	{"Bias, in units of the norm's SD", signedTenths, func(r fingerprint) float64 { return r.BiasZ }},
	{"SD of the BLUPs, in scale points", decimal, func(r fingerprint) float64 { return r.BLUPSD }},
	{"Individuality: own idiosyncrasy variance, net of noise", decimal, func(r fingerprint) float64 { return r.Individuality }},
	{"Noise: variance between repetitions", decimal, func(r fingerprint) float64 { return r.Noise }},
	{"Reliability of the model's deviations", decimal, func(r fingerprint) float64 { return r.Reliability }},
	{"Entropy of the answers, in bits", decimal, func(r fingerprint) float64 { return r.Entropy }},
	{"Answers at the ends of the scale", wholePercent, func(r fingerprint) float64 { return r.Endpoints }},
}

// fingerprintMapPage is every model on every norm.
func (w *workbench) fingerprintMapPage(at *focus) page {
	var view chart.Window
	var chosen int
	return func(a screen.Area) {
		result, ok := w.fingerprints(a)
		if !ok {
			return
		}
		m := vary(w, "measure", &chosen, fingerprintMeasures)
		top, below := stack(a, len(w.study.Models)+2, 0)
		selected, found := modelsByNorms(w, top.Pane(m.title), &view, at, chart.Heat{Format: m.format}, result.Rows, func(r fingerprint) focus { return focus{r.Norm, r.Model} }, m.value)
		w.offer("fingerprints", result.Table, "fingerprint")
		if found {
			w.bindWords(focus{selected.Norm, selected.Model})
			w.glanceAtWords(below, w.study.Norm(selected.Norm), selected.Model)
		}
	}
}

// stylePage tells noise from individuality, and shows how each model answers.
func (w *workbench) stylePage(at *focus) page {
	type row = analysis.ModelRow
	cursor := grid.Cursor{Sort: "individ."}
	return func(a screen.Area) {
		all, ok := w.fingerprints(a)
		if !ok {
			return
		}
		result, t := analysis.ByModel(all), w.theme()
		top, below := stack(a, len(result.Rows), 0)
		p := top.Pane("Individuality, noise and response style: means over the norms")
		p.Remark("ends, middle: answers there; same: cells whose repetitions are identical")
		individuality, noise := func(r row) float64 { return r.Individuality }, func(r row) float64 { return r.Noise }
		selected := listOf(w, p, &cursor, &at.model, func(r row) string { return r.Model }, result.Rows, grid.Text("model", func(r row) string { return r.Model }),
			grid.Number("individ.", percent, individuality).In(t.Idiosyncrasy), grid.Number("noise", percent, noise),
			grid.Number("reliab.", decimal, func(r row) float64 { return r.Reliability }),
			grid.Number("mean bias z", signed, func(r row) float64 { return r.MeanBiasZ }).In(t.Bias).Optional(3),
			grid.Number("p adj.", precise, func(r row) float64 { return r.PAdjusted }).Optional(3),
			grid.Number("entropy", decimal, func(r row) float64 { return r.Entropy }).Optional(2),
			grid.Number("ends", wholePercent, func(r row) float64 { return r.Endpoints }), grid.Number("middle", wholePercent, func(r row) float64 { return r.Midpoint }),
			grid.Number("same", wholePercent, func(r row) float64 { return r.Identical }), grid.Number("refused", percent, func(r row) float64 { return r.Refusals }).Optional(1))
		w.on(keys.Open, "profile", func() { w.drill("profile", w.profilePage(&focus{model: selected.Model})) })
		w.offer("styles", result.Table, "fingerprint", "--by", "model")
		if below.H < 9 {
			return
		}
		share := printed("%.4g%%", 100)
		plot := chart.NewPlot(below.Pane("A noisy model is not an individual one").Area, chart.Axis{Range: chart.Cover(result.Rows, noise), Title: "noise", Format: share},
			chart.Axis{Range: chart.Cover(result.Rows, individuality), Title: "individuality", Format: share})
		for _, r := range result.Rows {
			if plot.H >= 2*len(result.Rows) { // so that few names collide
				plot.Label(r.Noise, r.Individuality, r.Model, a.Muted())
			}
			plot.Mark(r.Noise, r.Individuality, '●', screen.Ink(t.Residual))
		}
		plot.Label(selected.Noise, selected.Individuality, selected.Model, screen.Strong(t.Idiosyncrasy))
	}
}

const oddestWords = 200

// oddestPage maps the words on which a model departs most, over all norms.
func (w *workbench) oddestPage(at *focus) page {
	type row = analysis.OddRow
	var view chart.Window
	var word string
	return func(a screen.Area) {
		if len(w.study.Models) == 0 {
			a.Say(w.muted(noRatings))
			return
		}
		model := w.chooseModel(keys.Model, "model", &at.model, w.study.Models)
		p := a.Pane(model + ": its oddest words, by BLUP in units of each norm's idiosyncrasy SD")
		result, ok := rowsOf(w, p.Area, askStudy(w, "oddest", func(ctx context.Context, s *analysis.Study) (analysis.Result[row], error) {
			return analysis.Oddest(ctx, s, model, oddestWords)
		}, model), "This model has no BLUPs: they take two models, and repetitions.")
		if !ok {
			return
		}
		ids := each(w.study.Norms, func(n *analysis.Norm) string { return n.ID })
		words := slices.Compact(each(result.Rows, func(r row) string { return r.Word }))
		h := chart.Heat{Rows: words, Columns: each(ids, w.normName), Format: signedTenths, Value: func(i, j int) float64 { return result.Rows[i*len(ids)+j].Scaled }}.Fitted()
		i, j := w.heatmap(p, &view, h, words, ids, &word, &at.norm)
		w.norm = ids[j]
		p.Foot(append(h.Legend(a), screen.Plain(words[i]+" on "+h.Columns[j]+": BLUP "), bold(signed(result.Rows[i*len(ids)+j].BLUP)))...)
		w.bindWord(focus{ids[j], model}, words[i])
		w.offer("oddest-"+model, result.Table)
	}
}
