package tui

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"idio/data"
	"idio/data/analysis"
	"idio/tui/grid"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

const (
	mostReplies  = 5000
	longestReply = 1 << 15 // bytes that are shown of one
)

// repliesPage reads the sources again, for rows as they stand there.
func (w *workbench) repliesPage(q data.Query, title string) page {
	type row = data.SourceRow
	var cursor grid.Cursor
	q.Limit = mostReplies
	return func(a screen.Area) {
		loader := w.Source.Loader
		w.norm = q.Norm
		result, ok := rowsOf(w, a, jobs.Ask(w.jobs, jobs.Question{Slot: "replies", Of: w.study, Args: fmt.Sprintf("%#v", q)}, "reading",
			func(ctx context.Context) (analysis.Result[row], error) {
				rows, err := loader.Rows(ctx, q, jobs.Reporter(ctx))
				return analysis.Result[row]{Rows: rows}, err
			}), "There is no such row in the files.\n\nDuplicates and surplus rows are valid answers; each word's page shows them.")
		if !ok {
			return
		}
		hasText := slices.ContainsFunc(result.Rows, func(r row) bool { return r.Reply != "" })
		top, below := stack(a, len(result.Rows), 5)
		if !hasText {
			below, _ = below.Over(3)
		}
		p := top.Pane(title)
		outcome := grid.Text("outcome", func(r row) string { return r.Outcome + when(r.Retry, " (retry)") })
		outcome.Style = func(r row) screen.Style {
			if r.Outcome == data.Valid.String() {
				return a.Muted()
			}
			return screen.Ink(w.theme().Warning)
		}
		columns := []grid.Column[row]{grid.Text("condition", func(r row) string { return r.Condition }).Optional(1),
			grid.Number("rep", counted, func(r row) float64 { return r.Rep }), outcome}
		if q.Word == "" {
			columns = slices.Insert(columns, 0, grid.Text("word", func(r row) string { return r.Word }))
		} else {
			columns = append(columns, grid.Number("rating", rating, func(r row) float64 { return r.Rating }))
		}
		if slices.ContainsFunc(result.Rows, func(r row) bool { return r.Question != q.Norm }) {
			columns = append(columns, grid.Text("question", func(r row) string { return r.Question }).Optional(2))
		}
		if hasText {
			columns = append(columns, replyColumn(func(r row) string { return r.Reply }))
		}
		selected := list(w, p, &cursor, result.Rows, columns...)
		p.Remark(when(len(result.Rows) >= q.Limit, "the first ") + plural(len(result.Rows), "row"))
		w.offer("replies-"+q.Norm+"-"+q.Model+when(q.Word != "", "-"+q.Word), result.Table)
		w.drawReply(below, fmt.Sprintf("Row %d of %s", selected.Row, filepath.Base(selected.File)), selected.Reply)
	}
}

func replyColumn[T any](reply func(T) string) grid.Column[T] {
	return grid.Column[T]{Title: "reply", Text: reply, Width: 16, Grow: true}
}

// drawReply shows the start of a reply, and makes enter show it all.
func (w *workbench) drawReply(a screen.Area, title, reply string) {
	text := []screen.Span{screen.Plain(reply[:min(len(reply), longestReply)]), w.muted(when(len(reply) > longestReply, " … e exports the rest"))}
	if reply != "" {
		w.on(keys.Open, "whole reply", func() {
			w.showText("Reply", 120, func(width int) [][]screen.Span { return screen.Wrap(width, text...) }, nil)
		})
	}
	p := a.Pane(title)
	p.Prose(screen.Plain(reply[:min(len(reply), 4*p.W*p.H)]), w.muted(when(reply == "", "There is no reply text.")))
}
