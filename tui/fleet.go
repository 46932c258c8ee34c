package tui

import (
	"fmt"

	"idio/elicit/monitor"
	"idio/elicit/slurm"
	"idio/elicit/telemetry"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/screen"
)

// serversPage shows the load on each model's servers, the fate of its replies, and the GPUs.
func (w *workbench) serversPage(at *focus) watching {
	type row = monitor.Model
	var cursor grid.Cursor
	return func(a screen.Area, s *monitor.Snapshot) {
		top, below := stack(a, len(s.Models), a.H/2)
		p := top.Pane("Latency and load, over the last 30 seconds")
		p.Remark("n/a: the server or nvidia-smi doesn't tell")
		listOf(w, p, &cursor, &at.model, func(m row) string { return m.Name }, s.Models, w.modelColumn(s),
			grid.Number("tokens/s", rate, func(m row) float64 { return m.TokensPerS }), grid.Number("p50", seconds, func(m row) float64 { return m.LatencyP50 }),
			grid.Number("p90", seconds, func(m row) float64 { return m.LatencyP90 }), grid.Number("p99", seconds, func(m row) float64 { return m.LatencyP99 }),
			grid.Number("running", counted, func(m row) float64 { return m.InProgress }).Optional(1), grid.Number("queue", counted, func(m row) float64 { return m.QueueDepth }),
			grid.Number("KV", wholePercent, func(m row) float64 { return m.KVCache }), grid.Number("cache hits", wholePercent, func(m row) float64 { return m.CacheHits }).Optional(2),
			grid.Number("GPU", wholePercent, func(m row) float64 { return m.GPUUse }))
		w.offerStatus(s, "model")
		replies, _ := below.Over(len(s.Models) + 3)
		glance(replies.Pane("Replies so far"), s.Models, w.modelColumn(s), grid.Number("replies/s", rate, func(m row) float64 { return m.RepliesPerS }),
			grid.Number("invalid", percent, func(m row) float64 { return m.Invalid }), grid.Number("refused", percent, func(m row) float64 { return m.Refused }),
			grid.Number("retried", percent, func(m row) float64 { return m.Retried }), grid.Number("given up", percent, func(m row) float64 { return m.GivenUp }))
	}
}

// workersPage lists each shard's latest run, and the GPUs that the workers see.
func (w *workbench) workersPage() watching {
	type row = monitor.Worker
	type gpu = telemetry.GPU
	var cursor grid.Cursor
	return func(a screen.Area, s *monitor.Snapshot) {
		if len(s.Workers) == 0 {
			a.Say(w.muted("No worker of idio's has run here. s starts them."))
			return
		}
		top, below := stack(a, len(s.Workers), min(len(s.GPUs)+3, a.H/2))
		p := top.Pane("Workers")
		selected := list(w, p, &cursor, s.Workers, grid.Text("model", func(r row) string { return r.Model }), grid.Text("shard", func(r row) string { return r.Shard }),
			stateColumn(w, func(r row) monitor.State { return r.State }),
			grid.Number("done", completion, func(r row) float64 { return monitor.Progress{Done: r.Done, Total: r.Total}.Fraction() }),
			grid.Number("ratings/s", rate, func(r row) float64 { return r.RatingsPerS }), grid.Number("in flight", counted, func(r row) float64 { return float64(r.InFlight) }).Optional(2),
			grid.Number("last heard", monitor.Span, func(r row) float64 { return r.Age }), grid.Text("host", func(r row) string { return r.Host }).Optional(1),
			grid.Text("job", func(r row) string { return r.Job }).Optional(3))
		if selected.Error != "" {
			p.Foot(ink(w.theme().Bad, selected.Error))
			w.note(selected.Model + " " + selected.Shard + ": " + selected.Error)
		}
		w.offerStatus(s, "worker")
		if p = below.Pane("GPUs"); len(s.GPUs) == 0 {
			p.Say(w.muted("No worker reports a GPU."))
			return
		}
		glance(p, s.GPUs, grid.Text("host", func(g gpu) string { return g.Host }), grid.Text("GPU", func(g gpu) string { return g.Index }),
			grid.Text("name", func(g gpu) string { return g.Name }).Optional(2),
			grid.Chart("", 8, func(a screen.Area, g gpu) { chart.Gauge(a, float64(g.Use), w.theme().Good) }).Optional(1),
			grid.Number("use", wholePercent, func(g gpu) float64 { return float64(g.Use) }), grid.Number("MiB", rate, func(g gpu) float64 { return float64(g.MemoryUsed) }),
			grid.Number("of", rate, func(g gpu) float64 { return float64(g.MemoryTotal) }), grid.Number("watts", rate, func(g gpu) float64 { return float64(g.Power) }),
			grid.Number("deg C", rate, func(g gpu) float64 { return float64(g.Temperature) }))
	}
}

// jobsPage lists the study's Slurm tasks, finished ones too.
func (w *workbench) jobsPage() watching {
	type row = slurm.Job
	var cursor grid.Cursor
	return func(a screen.Area, s *monitor.Snapshot) {
		if len(s.Jobs) == 0 {
			a.Say(w.muted("No job of this study has been submitted to Slurm."))
			return
		}
		p := a.Pane("Slurm jobs")
		if !s.JobsTime.IsZero() {
			p.Remark(fmt.Sprintf("as of %s ago; Slurm is asked every %s", monitor.Span(max(s.Time.Sub(s.JobsTime).Seconds(), 0)), slurm.Pause))
		}
		state, reason := grid.Text("state", func(j row) string { return j.State }), grid.Text("reason", func(j row) string { return j.Reason })
		state.Style, reason.Grow, reason.Width = func(j row) screen.Style {
			if j.Failed() {
				return screen.Ink(w.theme().Bad)
			}
			return screen.Style{Bold: j.Active()}
		}, true, 16
		list(w, p, &cursor, s.Jobs, grid.Text("job", func(j row) string { return j.ID }), grid.Text("model", func(j row) string { return j.Model }), state,
			grid.Text("node", func(j row) string { return j.Node }).Optional(2), grid.Text("elapsed", func(j row) string { return j.Elapsed }).Optional(1), reason)
		w.offerStatus(s, "job")
	}
}

func (w *workbench) failureColumns() []grid.Column[telemetry.Failure] {
	type row = telemetry.Failure
	return []grid.Column[row]{grid.Text("model", func(f row) string { return f.Model }), grid.Text("word", func(f row) string { return f.Word }),
		grid.Text("norm", func(f row) string { return w.normName(f.Question) }).Optional(2),
		grid.Text("outcome", func(f row) string { return f.Outcome }).In(w.theme().Warning).Optional(1), replyColumn(func(f row) string { return f.Reply })}
}

// failuresPage shows the latest replies that held no rating.
func (w *workbench) failuresPage() watching {
	var cursor grid.Cursor
	return func(a screen.Area, s *monitor.Snapshot) {
		if len(s.Failures) == 0 {
			a.Say(w.muted("No failed reply has been reported."))
			return
		}
		top, below := stack(a, len(s.Failures), 5)
		p := top.Pane("Latest failed replies")
		p.Remark("newest first; Data (6) has every excluded reply in full")
		selected := list(w, p, &cursor, s.Failures, w.failureColumns()...)
		w.offerStatus(s, "failure")
		w.drawReply(below, selected.Model+" on "+selected.Word+", "+w.normName(selected.Question), selected.Reply)
	}
}
