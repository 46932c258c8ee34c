package tui

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"idio/data"
	"idio/data/analysis"
	"idio/data/table"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

type audited = analysis.AuditRow

func (w *workbench) audit(a screen.Area) (analysis.Result[audited], bool) {
	result, ok := rowsOf(w, a, askStudy(w, "audit", analysis.Audit), "There are no rows.")
	if ok {
		w.offer("audit", result.Table, "audit")
	}
	return result, ok
}

// bindExcluded makes enter open the rows that gave no rating.
func (w *workbench) bindExcluded(r audited) {
	w.on(keys.Open, "excluded replies", func() {
		w.drill("excluded", w.repliesPage(data.Query{Norm: r.Norm, Model: r.Model, Excluded: true}, "Excluded: "+r.Model+" on "+w.normName(r.Norm)))
	})
}

// coveragePage maps how complete the study is.
func (w *workbench) coveragePage(at *focus) page {
	var view chart.Window
	var chosen int
	return func(a screen.Area) {
		result, ok := w.audit(a)
		if !ok {
			return
		}
		conditions := distinct(each(result.Rows, func(r audited) string { return r.Condition }))
		slices.Reverse(conditions)
		chosen %= len(conditions)
		condition := vary(w, when(len(conditions) > 1, "condition"), &chosen, conditions)
		top, below := stack(a, len(w.study.Models)+2, 4)
		r, found := modelsByNorms(w, top.Pane("Words with a valid "+condition+" rating"), &view, at, chart.Heat{Format: completion, Range: chart.Range{High: 1}, Inverted: true},
			where(result.Rows, func(r audited) bool { return r.Condition == condition }), func(r audited) focus { return focus{r.Norm, r.Model} }, func(r audited) float64 { return r.Coverage })
		if found {
			w.bindExcluded(r)
			w.drawAccount(below, r)
		}
	}
}

// drawAccount says what became of one model's rows on one norm.
func (w *workbench) drawAccount(a screen.Area, r audited) {
	p := a.Pane(r.Model + " on " + w.normName(r.Norm) + ", " + r.Condition)
	rest := p.Prose(bold(count(r.Valid)), screen.Plain(fmt.Sprintf(" of %s are valid. Left out: %s unparsed, %s refused, %s out of scale, %s duplicate, %s surplus. Retried: %s.",
		plural(r.Rows, "row"), count(r.Unparsed), count(r.Refused), count(r.OutOfScale), count(r.Duplicate), count(r.Surplus), count(r.Retried))))
	words := []int{r.Reps0, r.Reps1, r.Reps2, r.Reps3, r.Reps4, r.Reps5, r.RepsMore}
	if _, rest = rest.Over(1); rest.H > len(words) {
		glance(p.With(rest), indices(len(words)), grid.Text("valid ratings", func(i int) string { return count(i) + when(i == 6, " or more") }),
			grid.Number("words", counted, func(i int) float64 { return float64(words[i]) }),
			grid.Chart("", 8, func(a screen.Area, i int) {
				chart.Bar(a, float64(words[i]), float64(slices.Max(words)), w.theme().Trait)
			}))
	}
}

// auditPage accounts for every row, with the most excluded first.
func (w *workbench) auditPage() page {
	cursor := grid.Cursor{Sort: "left out"}
	return func(a screen.Area) {
		result, ok := w.audit(a)
		if !ok {
			return
		}
		tally := func(title string, spare int, n func(audited) int) grid.Column[audited] {
			if spare > 0 && !slices.ContainsFunc(result.Rows, func(r audited) bool { return n(r) > 0 }) {
				spare = 5
			}
			column := grid.Number(title, counted, func(r audited) float64 { return float64(n(r)) }).Optional(spare)
			column.Style = func(r audited) screen.Style {
				if n(r) == 0 {
					return a.Muted()
				}
				return screen.Style{}
			}
			return column
		}
		total := w.study.Tally()
		top, below := stack(a, len(result.Rows), 4)
		p := top.Pane(fmt.Sprintf("%s of %s are left out", count(total.Total()-total.Rows[data.Valid]), plural(total.Total(), "row")))
		selected := list(w, p, &cursor, result.Rows, grid.Text("model", func(r audited) string { return r.Model }), grid.Text("norm", func(r audited) string { return w.normName(r.Norm) }),
			grid.Text("condition", func(r audited) string { return r.Condition }).Optional(1), tally("rows", 0, func(r audited) int { return r.Rows }),
			tally("left out", 0, func(r audited) int { return r.Rows - r.Valid }), tally("unparsed", 2, func(r audited) int { return r.Unparsed }),
			tally("refused", 2, func(r audited) int { return r.Refused }), tally("out of scale", 2, func(r audited) int { return r.OutOfScale }),
			tally("duplicate", 3, func(r audited) int { return r.Duplicate }), tally("surplus", 3, func(r audited) int { return r.Surplus }),
			tally("retried", 4, func(r audited) int { return r.Retried }))
		w.bindExcluded(selected)
		w.drawAccount(below, selected)
	}
}

// sourcesPage says where the study came from, and what its results come with.
func (w *workbench) sourcesPage() page {
	type file struct {
		Path string `col:"file"`
	}
	top := 0
	return func(a screen.Area) {
		p := a.Pane(w.Source.Name)
		words, ok := await(w, p.Area, askStudy(w, "vocabulary", func(_ context.Context, s *analysis.Study) (int, error) { return len(s.Words()), nil }))
		if !ok {
			return
		}
		s := w.study
		var lines [][]screen.Span
		section := func(title string, texts ...string) {
			for i, text := range texts {
				lines = append(lines, w.entry(p.W, when(i == 0, title), screen.Plain(text))...)
			}
		}
		section("study", fmt.Sprintf("%s, %s, %s, %s", plural(len(s.Models), "model"), plural(len(s.Norms), "norm"), plural(words, "word"), plural(s.NumRatings(), "rating")))
		section("notes", s.Remarks()...)
		section("scales", each(s.Norms, func(n *analysis.Norm) string {
			if !n.Declared() {
				return n.ID + ": not declared, so not checked"
			}
			return n.ID + ": " + scaleOf(n)
		})...)
		section("human norms", each(slices.Sorted(maps.Keys(s.Human)), func(id string) string {
			return fmt.Sprintf("%s: %s, column %s of %s", id, plural(len(s.Human[id].Values), "word"), s.Human[id].Column, s.Human[id].File)
		})...)
		const listedFiles = 200
		section("files", s.Files[:min(len(s.Files), listedFiles)]...)
		section("", flagIf(len(s.Files) > listedFiles, "and more; e exports the list")...)
		w.scrollText(p, &top, lines)
		w.offer("files", func() table.Table { return table.Of(each(s.Files, func(path string) file { return file{path} })) })
	}
}
