package tui

import (
	"context"
	"path/filepath"

	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

const tellingWords = 100

// identifyPage lists the words that best tell the models apart, and opens an unknown model's ratings.
func (w *workbench) identifyPage() page {
	type row = analysis.TellingRow
	var cursor grid.Cursor
	return func(a screen.Area) {
		w.on(keys.File, "open ratings to identify", func() {
			w.askPath("Ratings of the unknown model: ", "", func(path string) {
				if path != "" {
					w.opened = append(w.opened, path)
					w.drill(filepath.Base(path), w.candidatesPage(path))
				}
			})
		})
		p := a.Pane("The words that best tell these models apart")
		result, ok := rowsOf(w, p.Area, askStudy(w, "telling", func(ctx context.Context, s *analysis.Study) (analysis.Result[row], error) {
			return analysis.TellingWords(ctx, s, tellingWords)
		}), oneModel)
		if !ok {
			return
		}
		p.Remark("export them, ask an unknown model with elicit --words, and open its ratings")
		spread := func(r row) float64 { return r.Spread }
		widest := chart.Cover(result.Rows, spread).High
		selected := list(w, p, &cursor, result.Rows, grid.Text("word", func(r row) string { return r.Word }), grid.Text("norm", func(r row) string { return w.normName(r.Norm) }),
			grid.Chart("", 8, func(a screen.Area, r row) { chart.Bar(a, r.Spread, widest, w.theme().Idiosyncrasy) }).Optional(1),
			grid.Number("SD of means", decimal, spread), grid.Number("error bound", precise, func(r row) float64 { return r.Bound }))
		w.bindWord(focus{norm: selected.Norm}, selected.Word)
		w.offer("telling-words", result.Table, "identify")
	}
}

// candidatesPage ranks the study's models as the source of the ratings in a file.
func (w *workbench) candidatesPage(path string) page {
	type row = analysis.CandidateRow
	var cursor grid.Cursor
	return func(a screen.Area) {
		p, options := a.Pane("Which model gave these ratings?"), w.Source.Options
		result, ok := rowsOf(w, p.Area, askStudy(w, "identify", func(ctx context.Context, s *analysis.Study) (analysis.Result[row], error) {
			source := analysis.At([]string{path})
			source.Options = options
			probe, err := source.Open(ctx, nil)
			if err != nil {
				return analysis.Result[row]{}, err
			}
			return analysis.Identify(ctx, s, probe)
		}, path), "The file has no ratings of the study's words.")
		if !ok {
			return
		}
		p.Remark("all candidates are taken as equally likely beforehand")
		list(w, p, &cursor, result.Rows, grid.Text("unknown", func(r row) string { return r.Unknown }), grid.Text("candidate", func(r row) string { return r.Model }),
			grid.Chart("", 8, func(a screen.Area, r row) { chart.Bar(a, r.Probability, 1, w.theme().Accent) }).Optional(2),
			grid.Number("probability", percent, func(r row) float64 { return r.Probability }), grid.Number("log score", precise, func(r row) float64 { return r.LogScore }),
			grid.Number("ratings", counted, func(r row) float64 { return float64(r.Ratings) }).Optional(1))
		w.offer("identify", result.Table, "identify", "--probe", path)
	}
}
