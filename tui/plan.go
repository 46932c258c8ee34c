package tui

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"idio/data/analysis"
	"idio/elicit/monitor"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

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
		paths := w.Source.Paths
		p, wanted := a.Pane(fmt.Sprintf("For idiosyncrasy within ±%s, and a reliability of %s per word", percent(goal.Precision), rating(goal.Reliability))), goal
		result, ok := rowsOf(w, p.Area, askStudy(w, "plan", func(ctx context.Context, s *analysis.Study) (analysis.Result[row], error) {
			wanted.Rate = cmp.Or(wanted.Rate, monitor.MeasuredRate(paths))
			return analysis.Plan(ctx, s, wanted)
		}, goal), "")
		if !ok {
			return
		}
		most := chart.Cover(result.Rows, func(r row) float64 { return r.Words }).High
		w.norm = listOf(w, p, &cursor, &at.norm, func(r row) string { return r.Norm }, result.Rows, grid.Text("norm", func(r row) string { return w.normName(r.Norm) }),
			grid.Number("pilot words", counted, func(r row) float64 { return float64(r.PilotWords) }).Optional(2),
			grid.Number("now ±", percent, func(r row) float64 { return r.PilotPrecision }),
			grid.Number("reliability now", decimal, func(r row) float64 { return r.PilotReliability }).Optional(1),
			grid.Number("words", counted, func(r row) float64 { return r.Words }).In(w.theme().Accent),
			grid.Chart("", 10, func(a screen.Area, r row) { chart.Bar(a, r.Words, most, w.theme().Accent) }).Optional(3),
			grid.Number("repetitions", counted, func(r row) float64 { return r.Reps }).In(w.theme().Accent),
			grid.Number("replies", counted, func(r row) float64 { return r.Replies }), grid.Number("GPU hours", decimal, func(r row) float64 { return r.GPUHours })).Norm
		p.Remark("with these models; ± is half the 95% interval over words")
		w.offer("plan", result.Table, append([]string{"plan", "--precision", fmt.Sprint(goal.Precision), "--reliability", fmt.Sprint(goal.Reliability)},
			flagIf(goal.Rate > 0, "--rate", fmt.Sprint(goal.Rate))...)...)
	}
}
