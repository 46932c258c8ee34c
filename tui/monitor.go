package tui

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"idio/data/table"
	"idio/elicit/monitor"
	"idio/elicit/telemetry"
	"idio/themes"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

// watching is a view of the latest snapshot.
type watching func(screen.Area, *monitor.Snapshot)

func (w *workbench) monitorViews(at *focus) []view {
	return []view{
		{"Overview", "status", w.watched(w.overviewPage(at))},
		{"Progress", "", w.watched(w.progressPage(at))},
		{"Servers", "", w.watched(w.serversPage(at))},
		{"Workers", "", w.watched(w.workersPage())},
		{"Jobs", "", w.watched(w.jobsPage())},
		{"Failures", "", w.watched(w.failuresPage())},
	}
}

// watched shows a view under the alerts, once there is a snapshot.
func (w *workbench) watched(view watching) page {
	return func(a screen.Area) {
		switch w.wantPolls(); {
		case w.monitor == nil:
			code := func(text string) screen.Span { return ink(w.theme().Accent, text) }
			a.Say(bold("Nothing is being collected here.\n\n"), code("idio status STUDY"), screen.Plain(" watches a study folder, or a folder of the authors' raw files, as it fills.\n\n"),
				code("idio init STUDY"), screen.Plain(" starts a study.\n\n"), code("idio --demo"), screen.Plain(" shows a simulated run."))
		case w.watchError != nil:
			a.Say(ink(w.theme().Bad, describe(w.watchError)), w.muted("\n\nStill trying."))
		case w.snapshot == nil:
			a.Say(w.muted("Looking at " + w.monitor.Dir + " …"))
		case len(w.snapshot.Models) == 0:
			a.Say(w.muted("The study has no models yet. Name them in its study.toml."))
		default:
			w.note(w.snapshot.Notices...)
			view(w.drawAlerts(a, w.snapshot.Alerts), w.snapshot)
			w.bindControl(w.snapshot)
		}
	}
}

// drawAlerts calls out what needs a person, and returns the area below.
func (w *workbench) drawAlerts(a screen.Area, alerts []telemetry.Alert) screen.Area {
	top, rest := a.Over(min(len(alerts), max(a.H/8, 1)))
	for i, alert := range alerts {
		w.note(alert.Model + ": " + alert.Text)
		top.Line(1, i, screen.Span{Text: "▲ " + string(alert.Kind) + " ", Style: screen.Strong(w.theme().Bad)}, bold(alert.Model+": "), screen.Plain(alert.Text))
	}
	if len(alerts) > top.H {
		top.Right(top.H-1, ink(w.theme().Bad, fmt.Sprintf("  ! shows %d more ", len(alerts)-top.H)))
	}
	return rest
}

// bindControl lets the user start and stop the work: choose models, confirm, and go.
func (w *workbench) bindControl(s *monitor.Snapshot) {
	m := w.monitor
	type step func(context.Context, ...string) (string, error)
	run := func(label string, do step, models []string, then func(string)) {
		jobs.Do(w.jobs, label, func(ctx context.Context) (string, error) {
			if err := m.ReadOnly(); err != nil {
				return "", err
			}
			return do(ctx, models...)
		}, func(note string, err error) {
			if err != nil {
				w.report(err)
				return
			}
			then(note)
		})
	}
	offer := func(key *keys.Key, verb string, applies func(monitor.Model) bool, question, act step) {
		models := each(where(s.Models, applies), func(m monitor.Model) string { return m.Name })
		w.on(key, when(len(models) > 0, verb), func() {
			if len(models) == 0 {
				w.tell("there is nothing to " + verb)
				return
			}
			run("checking", func(context.Context, ...string) (string, error) { return "", nil }, nil, func(string) {
				w.tick("Models to "+verb, models, models, func(chosen []string) {
					run("checking", question, chosen, func(text string) { w.confirm(text, func() { run(verb, act, chosen, w.tell) }) })
				})
			})
		})
	}
	offer(keys.Start, "start", func(m monitor.Model) bool { return m.State != monitor.Finished }, func(ctx context.Context, models ...string) (string, error) {
		what, err := m.WouldStart(ctx, models...)
		return "This will " + what + "." + when(!w.Demo, " The work goes on after you leave.") + " Start?", err
	}, m.Start)
	if s.All.State.Active() && !slices.ContainsFunc(s.Models, func(m monitor.Model) bool { return !m.State.Active() && m.State != monitor.Finished }) {
		w.bindings[len(w.bindings)-1].hint = "" // all is under way, though a shard of a model may still want starting
	}
	offer(keys.Stop, "stop", func(m monitor.Model) bool { return m.State.Active() }, func(_ context.Context, models ...string) (string, error) {
		return "Stop collecting from " + strings.Join(models, ", ") + "? Every reply so far is kept, and s resumes.", nil
	}, m.Stop)
}

// offerStatus offers one of the tables of the status command.
func (w *workbench) offerStatus(s *monitor.Snapshot, by string) {
	command := flagIf(!w.Demo, "status", "--by", by)
	w.offer("status-"+by, func() table.Table { return s.Table(by) }, command...)
}

func (w *workbench) stateColour(s monitor.State) themes.Color {
	switch t := w.theme(); s {
	case monitor.Running, monitor.Finished:
		return t.Good
	case monitor.Stalled, monitor.Dead, monitor.Failed:
		return t.Bad
	case monitor.Loading, monitor.Queued:
		return t.Warning
	default:
		return t.Muted
	}
}

func stateColumn[T any](w *workbench, state func(T) monitor.State) grid.Column[T] {
	column := grid.Text("state", func(row T) string { return string(state(row)) })
	column.Style = func(row T) screen.Style { return screen.Ink(w.stateColour(state(row))) }
	return column
}

// rate has a decimal only where that matters.
func rate(v float64) string {
	if v > 0 && v < 10 {
		return tenths(v)
	}
	return counted(math.Round(v))
}

func seconds(v float64) string {
	if v < 1 {
		return printed("%.0f ms", 1000)(v)
	}
	return printed("%.1f s", 1)(v)
}

// modelColumn names the models in the colours of their lines.
func (w *workbench) modelColumn(s *monitor.Snapshot) grid.Column[monitor.Model] {
	column := grid.Text("model", func(m monitor.Model) string { return m.Name })
	column.Style = func(m monitor.Model) screen.Style {
		return screen.Ink(w.theme().Line(slices.IndexFunc(s.Models, func(other monitor.Model) bool { return other.Name == m.Name })))
	}
	return column
}

// overviewPage says how fast each model is going, and when it will end.
func (w *workbench) overviewPage(at *focus) watching {
	type row = monitor.Model
	var cursor grid.Cursor
	chosen := -1 // of the time spans
	return func(a screen.Area, s *monitor.Snapshot) {
		top, below := stack(a, len(s.Models), 9)
		all := s.All
		p := top.Pane(fmt.Sprintf("%s done, %s ratings/s, ETA %s", completion(all.Fraction()), rate(all.RatingsPerS), monitor.Span(all.ETA)))
		p.Remark(count(all.Done) + when(all.Total > 0, " of "+count(all.Total)) + " repetitions settled; " + plural(all.Workers, "worker"))
		selected := listOf(w, p, &cursor, &at.model, func(m row) string { return m.Name }, s.Models, w.modelColumn(s), stateColumn(w, func(m row) monitor.State { return m.State }),
			grid.Chart("", 8, func(a screen.Area, m row) { chart.Gauge(a, m.Fraction(), w.stateColour(m.State)) }).Optional(1),
			grid.Number("done", completion, func(m row) float64 { return m.Fraction() }), grid.Number("ratings/s", rate, func(m row) float64 { return m.RatingsPerS }),
			grid.Number("ETA", monitor.Span, func(m row) float64 { return m.ETA }).Wide(7), grid.Number("tokens/s", rate, func(m row) float64 { return m.TokensPerS }).Optional(3),
			grid.Number("p50", seconds, func(m row) float64 { return m.LatencyP50 }).Optional(4), grid.Number("queue", counted, func(m row) float64 { return m.QueueDepth }).Optional(5),
			grid.Number("KV", wholePercent, func(m row) float64 { return m.KVCache }).Optional(5), grid.Number("GPU", wholePercent, func(m row) float64 { return m.GPUUse }).Optional(5),
			grid.Number("invalid", percent, func(m row) float64 { return m.Invalid }).Optional(2))
		w.offerStatus(s, "model")
		w.on(keys.Open, "progress", func() {
			at.model = selected.Name
			w.tab.turnTo(1)
		})
		step := chosen
		if step < 0 { // the shortest in which anything happened
			step = max(slices.IndexFunc(all.History[:], func(rates []float64) bool { return chart.Peak(rates) > 0 }), 0)
		}
		w.on(keys.Vary, "time span", func() { chosen = (step + 1) % len(telemetry.Steps) })
		if need := len(s.Models) + 5; below.H >= need+14 {
			var lowest screen.Area
			below, lowest = below.Over(-max(need, 10))
			left, right := lowest.Beside(lowest.W * 3 / 5)
			p := left.Pane("Repetitions settled")
			progressMap(w, s).Draw(p, &chart.Window{}, -1, -1, func(screen.Area, int, int) {})
			glance(right.Pane("Latest failed replies"), s.Failures, w.failureColumns()...)
		}
		w.drawHistory(below, s, selected.Name, step)
	}
}

// drawHistory draws each model's rate over time, the chosen one's on top.
func (w *workbench) drawHistory(a screen.Area, s *monitor.Snapshot, chosen string, step int) {
	interval, peak, first := telemetry.Steps[step], 0.0, telemetry.TrackLength-30
	for _, m := range s.Models {
		peak = max(peak, chart.Peak(m.History[step]))
		if i := slices.IndexFunc(m.History[step], func(v float64) bool { return !math.IsNaN(v) }); i >= 0 {
			first = min(first, i)
		}
	}
	unit, name := []time.Duration{time.Second, time.Minute, time.Hour}[step], []string{"seconds", "minutes", "hours"}[step]
	xs := make([]float64, telemetry.TrackLength)
	for i := range xs {
		xs[i] = float64(i+1-len(xs)) * interval.Seconds() / unit.Seconds()
	}
	p := a.Pane("Throughput")
	if peak == 0 {
		p.Say(w.muted("Nothing has arrived in the last " + monitor.Span(telemetry.TrackLength*interval.Seconds()) + "."))
		return
	}
	p.Remark("a point every " + strings.TrimSuffix(monitor.Span(interval.Seconds()), " 00s") + "; " + chosen + " in bold")
	plot := chart.NewPlot(p.Area, chart.Axis{Range: chart.Range{Low: xs[first]}, Title: name + " from now"}, chart.Axis{Range: chart.Range{High: peak * 1.1}, Title: "ratings/s"})
	for _, last := range []bool{false, true} {
		for i, m := range s.Models {
			if (m.Name == chosen) == last && len(m.History[step]) == len(xs) {
				plot.Line(xs[first:], m.History[step][first:], screen.Style{FG: w.theme().Line(i), Bold: last})
			}
		}
	}
}

func progressMap(w *workbench, s *monitor.Snapshot) chart.Heat {
	h := chart.Heat{Rows: each(s.Models, func(m monitor.Model) string { return m.Name }), Columns: each(s.Norms, w.normName), Format: completion,
		Range: chart.Range{High: 1}, Value: func(i, j int) float64 { return s.Models[i].ByNorm[j].Fraction() }}
	if s.All.Total == 0 { // the authors' files don't tell how much is to come
		h.Format, h.Value = thousands, func(i, j int) float64 { return float64(s.Models[i].ByNorm[j].Done) }
	}
	return h.Fitted()
}

func thousands(v float64) string {
	if v >= 1000 {
		return printed("%.0fk", 0.001)(v)
	}
	return counted(v)
}

// progressPage is the grid of models by norms, from which a norm is fitted on what has arrived.
func (w *workbench) progressPage(at *focus) watching {
	var view chart.Window
	return func(a screen.Area, s *monitor.Snapshot) {
		if len(s.Norms) == 0 {
			a.Say(w.muted("No norm has been started."))
			return
		}
		top, below := stack(a, len(s.Models)+2, 4)
		p, h := top.Pane("Repetitions settled"), progressMap(w, s)
		i, j := w.heatmap(p, &view, h, h.Rows, s.Norms, &at.model, &at.norm)
		id, done := s.Norms[j], s.Models[i].ByNorm[j]
		p.Foot(append(h.Legend(a), screen.Plain(h.Rows[i]+" on "+h.Columns[j]+": "), bold(count(done.Done)+when(done.Total > 0, " of "+count(done.Total))))...)
		w.offerStatus(s, "norm")
		w.on(keys.Fit, "fit this norm", func() { w.refit(id) })
		if w.study == nil || w.study.Norm(id) == nil {
			p := below.Pane(h.Columns[j])
			if w.changing != nil {
				w.drawProgress(p.Area, w.changing)
			} else if w.unreadable != nil {
				p.Prose(ink(w.theme().Bad, describe(w.unreadable)))
			} else {
				p.Say(w.muted(map[bool]string{true: "f fits this norm on what has arrived.", false: "Nothing has arrived for this norm."}[s.OfNorm(id).Done > 0]))
			}
			return
		}
		w.on(keys.Open, "models", func() { w.drill(h.Columns[j], w.modelsPage(&focus{norm: id})) })
		w.drawFit(below, w.study.Norm(id))
	}
}
