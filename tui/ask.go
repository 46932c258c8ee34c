package tui

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/jobs"
	"idio/tui/screen"
)

// analyse is an entry point of package analysis, with its arguments filled in.
type analyse[T any] func(context.Context, *analysis.Study) (T, error)

// askStudy asks for an analysis of the whole study, which args tell from others of its name.
// While norms are still being read, the answer waits.
func askStudy[T any](w *workbench, name string, run analyse[T], args ...any) jobs.Answer[T] {
	s := w.study
	if w.partial {
		return jobs.Answer[T]{Job: w.changing}
	}
	return jobs.Ask(w.jobs, jobs.Question{Slot: name, Of: s, Args: fmt.Sprintf("%#v", args)}, "fitting",
		func(ctx context.Context) (T, error) { return run(ctx, s) })
}

// askNorm asks for an analysis of one norm, which stays known when another norm is read again.
func askNorm[T any](w *workbench, n *analysis.Norm, name string, run analyse[T], args ...any) jobs.Answer[T] {
	s := w.study
	return jobs.Ask(w.jobs, jobs.Question{Slot: name, Of: n, Args: fmt.Sprintf("%#v", args)}, "fitting",
		func(ctx context.Context) (T, error) { return run(ctx, s.Only(n.ID)) })
}

// askRows is askNorm for results small enough to keep for every norm.
func askRows[T any](w *workbench, n *analysis.Norm, name string, run analyse[T], args ...any) jobs.Answer[T] {
	return askNorm(w, n, fmt.Sprint(name, "/", args, "/", n.ID), run)
}

// askEach asks for an analysis norm by norm, so that its rows can be shown as they come. The
// value has the rows so far, also while the answer is not ready.
func askEach[T any](w *workbench, name string, run analyse[analysis.Result[T]], args ...any) (all jobs.Answer[analysis.Result[T]]) {
	working := 0
	for _, n := range w.study.Norms {
		if working == runtime.GOMAXPROCS(0) {
			break
		}
		switch one := askRows(w, n, name, run, args...); {
		case one.Err != nil:
			all.Err = one.Err
			return all
		case one.Job != nil:
			all.Job, working = one.Job, working+1
		default:
			all.Value.Rows, all.Value.Notices = append(all.Value.Rows, one.Value.Rows...), append(all.Value.Notices, one.Value.Notices...)
		}
	}
	if w.partial {
		all.Job = w.changing
	}
	return all
}

// await returns an answer if it is ready, and otherwise shows in its place why not.
func await[T any](w *workbench, a screen.Area, answer jobs.Answer[T]) (T, bool) {
	switch {
	case answer.Err != nil:
		a.Say(ink(w.theme().Bad, describe(answer.Err)), w.muted("\n\nx tries again"))
	case answer.Job != nil:
		w.drawProgress(a, answer.Job)
	}
	return answer.Value, answer.Ready()
}

// rowsOf is await for a result: it keeps its notices for the user, and says so if it has no rows.
func rowsOf[T any](w *workbench, a screen.Area, answer jobs.Answer[analysis.Result[T]], empty string) (analysis.Result[T], bool) {
	result, ready := await(w, a, answer)
	if ready {
		w.note(result.Notices...)
	}
	if ready && len(result.Rows) == 0 {
		a.Say(w.muted(empty))
	}
	return result, ready && len(result.Rows) > 0
}

func (w *workbench) drawProgress(a screen.Area, job *jobs.Job) {
	if !w.lasting {
		return
	}
	box := a.Centre(24, 2)
	box.Line(0, 0, w.spinner(), w.muted(doing(job.Label, job.Progress())))
	if job.Progress() > 0 {
		chart.Gauge(box.Row(1), job.Progress(), w.theme().Accent)
	}
}

// note keeps what the reader should know about this frame's results.
func (w *workbench) note(notices ...string) {
	for _, notice := range notices {
		if notice != "" && !slices.Contains(w.notes, notice) {
			w.notes = append(w.notes, notice)
		}
	}
}

// where returns the rows that pass a test.
func where[T any](rows []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !test(row) })
}

// each returns one field of every row.
func each[T, F any](rows []T, field func(T) F) []F {
	fields := make([]F, len(rows))
	for i, row := range rows {
		fields[i] = field(row)
	}
	return fields
}

// indices returns the numbers from 0 up to n, as the rows of a table that is kept by columns.
func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
