package tui

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"idio/data/analysis"
	"idio/data/table"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

// wordOrders are the orders of analysis.Words, by the titles of their columns.
var wordOrders = map[string]string{"word": "word", "model": "model", "norm": "norm", "BLUP": "blup", "SD": "se", "z": "z",
	"specific": "specific", "mean": "mean", "consensus": "consensus", "n": "n"}

// firstRows is how many rows are ranked at first. More are, as the cursor nears their end.
const firstRows = 1000

// ranking is a list of cells, with the study that its indices refer to.
type ranking struct {
	*analysis.WordList
	study *analysis.Study
}

// wordsView is the table of every cell.
type wordsView struct {
	*workbench
	at       *focus
	model    string // none for all
	allNorms bool
	filter   string
	sign     int
	cursor   grid.Cursor

	top   int    // rows to rank; 0 for all
	toEnd bool   // the cursor goes to the last row once all are ranked
	asked string // the query that the cursor belongs to
}

// wordsPage lists cells, at first in the order of a column. With an order, it is of the model in focus.
func (w *workbench) wordsPage(at *focus, order string) page {
	v := &wordsView{workbench: w, at: at, cursor: grid.Cursor{Sort: cmp.Or(order, "BLUP")}}
	if order != "" {
		v.model = at.model
	}
	return v.draw
}

// bindWords makes enter open the words on which a model departs most on a norm.
func (w *workbench) bindWords(at focus) {
	w.on(keys.Open, "words", func() { w.drill(at.model, w.wordsPage(&at, "BLUP")) })
}

func (v *wordsView) draw(a screen.Area) {
	n := v.chooseNorm(v.at, !v.allNorms)
	if v.allNorms {
		v.norm = ""
	}
	if !slices.Contains(v.study.Models, v.model) {
		v.model = ""
	}
	v.retitle(cmp.Or(v.model, "all models"))
	v.bindFilters()
	main, side := a.Over(a.H - min(len(v.study.Models)+3, a.H*2/5))
	if a.W >= wide+20 {
		main, side = a.Beside(-max(a.W*2/5, 66))
	} else if a.H < 16 {
		main, side = a, screen.Area{}
	}
	answer := v.ask(n)
	p, list := main.Pane(v.title(n)), answer.Value
	if list.WordList == nil || answer.Err != nil {
		await(v.workbench, p.Area, answer)
		return
	}
	if v.toEnd && answer.Ready() {
		v.cursor.Row, v.toEnd = max(list.Len()-1, 0), false
	}
	selected := scroll(v.workbench, p, &v.cursor, list.Len(), list.Row, v.columns(list), nil)
	switch {
	case !answer.Ready():
		p.Restyle(func(s *screen.Style) { s.Faint = true })
		v.offered.row = nil
	case list.Len() == 0:
		p.Say(v.muted("No cell matches." + when(v.filter != "", " esc clears the filter.")))
	default:
		v.note(list.Notices...)
		p.Remark(count(v.cursor.Row+1) + " of " + plural(list.Total, "cell"))
		v.bindWord(focus{selected.Norm, selected.Model}, selected.Word)
		if list.Len() < list.Total {
			v.on(keys.Last, "", func() { v.top, v.toEnd = 0, true })
		}
	}
	if n := v.study.Norm(selected.Norm); n != nil {
		v.glanceAtWord(side, n, selected.Word, selected.Model)
	}
}

func (v *wordsView) title(n *analysis.Norm) string {
	title := map[bool]string{true: "All norms", false: n.Name}[v.allNorms] + ", " + cmp.Or(v.model, "all models")
	title += map[int]string{1: ", above consensus", -1: ", below consensus"}[v.sign] + when(v.filter != "", ", /"+v.filter)
	return title + when(slices.Contains([]string{"BLUP", "z", "specific"}, v.cursor.Sort), ": by the size of "+v.cursor.Sort)
}

func (v *wordsView) bindFilters() {
	v.on(keys.Filter, "filter", func() {
		f := newField(v.filter)
		v.modal = func(_, footer screen.Area) {
			v.on(keys.NextView, "", func() {})
			v.clicks = nil
			v.on(keys.Open, "", v.closeModal)
			v.on(keys.Back, "", func() { v.filter, v.modal = "", nil })
			footer, _ = footer.Beside(footer.Right(0, v.muted("text, regex or !negation  ")))
			v.edit(footer.Sub(1, 0, footer.W, 1), "/", f, func(text string) { v.filter = text })
		}
	})
	if v.filter != "" {
		v.on(keys.Back, "clear", func() { v.filter = "" })
	}
	models := append([]string{""}, v.study.Models...)
	v.on(keys.Model, "model", func() {
		v.pick("Model", append([]string{"all models"}, models[1:]...), slices.Index(models, v.model), func(i int) { v.model = models[i] })
	})
	titles := where([]string{"word", "model", "norm", "BLUP", "SD", "z", "specific", "mean", "consensus", "n"}, func(t string) bool { return t != "norm" || v.allNorms })
	v.bindSort(&v.cursor, titles)
	v.on(keys.AllNorms, map[bool]string{true: "one norm", false: "all norms"}[v.allNorms], func() { v.allNorms = !v.allNorms })
	v.on(keys.Sign, "sign", func() {
		if sign := map[string]int{"+": 1, "-": -1}[v.pressed]; sign != v.sign {
			v.sign = sign
		} else {
			v.sign = 0
		}
	})
}

// ask ranks the cells, and offers all that match for export.
func (v *wordsView) ask(n *analysis.Norm) jobs.Answer[ranking] {
	q := analysis.WordQuery{Model: v.model, Sign: v.sign, Order: wordOrders[v.cursor.Sort], Reverse: v.cursor.Reverse}
	if asked := fmt.Sprint(v.norm, q, v.filter); asked != v.asked {
		v.asked, v.cursor.Row, v.top, v.toEnd = asked, 0, firstRows, false
	}
	if v.top > 0 && v.cursor.Row > v.top*3/4 {
		v.top *= 8
	}
	var pattern string
	q.Match, pattern = matcher(v.filter)
	rank := func(ctx context.Context, s *analysis.Study, top int) (ranking, error) {
		q := q
		q.Top = top
		list, err := analysis.Words(ctx, s, q)
		return ranking{list, s}, err
	}
	top, s, one := v.top, v.study, !v.allNorms
	if one || !v.partial {
		v.offered.name = "words" + when(one, "-"+n.ID) + when(v.model != "", "-"+v.model)
		v.offered.table = func(ctx context.Context, top int) (table.Table, error) {
			of := s
			if one {
				of = s.Only(n.ID)
			}
			list, err := rank(ctx, of, top)
			if err != nil {
				return table.Table{}, err
			}
			return list.Table(), nil
		}
	}
	if !strings.HasPrefix(v.filter, "!") {
		v.offered.command = slices.Concat([]string{"words", "--top", "0"}, flagIf(one, "--norms", listed(n.ID)), flagIf(q.Model != "", "--model", q.Model),
			flagIf(pattern != "", "--match", pattern), flagIf(q.Sign != 0, "--sign", map[int]string{1: "positive", -1: "negative"}[q.Sign]),
			flagIf(q.Order != "blup", "--sort", q.Order), flagIf(q.Reverse, "--reverse"))
	}
	slot := fmt.Sprint("words/", v.tab.title, len(v.tab.drilled))
	run := func(ctx context.Context, s *analysis.Study) (ranking, error) { return rank(ctx, s, top) }
	if one {
		return askNorm(v.workbench, n, slot, run, v.asked, top)
	}
	return askStudy(v.workbench, slot, run, v.asked, top)
}

// matcher reads a filter, in any letter case: as a regular expression if it is one, and else as
// text. It also returns the expression.
func matcher(filter string) (match func(word string) bool, pattern string) {
	text, negated := strings.CutPrefix(filter, "!")
	if text == "" {
		return nil, ""
	}
	expression, err := regexp.Compile("(?i)" + text)
	if err != nil {
		expression = regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(text, "")))
	}
	ascii := func(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) }
	literal, lower := ascii(text) && regexp.QuoteMeta(text) == text, strings.ToLower(text)
	return func(word string) bool {
		if literal && ascii(word) { // several times quicker than the expression
			return strings.Contains(strings.ToLower(word), lower) != negated
		}
		return expression.MatchString(word) != negated
	}, expression.String()
}

func (v *wordsView) columns(list ranking) []grid.Column[analysis.WordRow] {
	type row = analysis.WordRow
	effect := func(r row) float64 { return r.BLUP }
	if v.cursor.Sort == "specific" {
		effect = func(r row) float64 { return r.Specific }
	}
	reach, models, norms := 0.0, 0, 0
	for i := range min(list.Len(), 200) {
		reach = chart.Around(reach).With(effect(list.Row(i))).Reach()
	}
	for _, model := range list.study.Models {
		models = max(models, screen.Width(model))
	}
	for _, n := range list.study.Norms {
		norms = max(norms, screen.Width(n.Name))
	}
	columns := []grid.Column[row]{grid.Text("word", func(r row) string { return r.Word }).Wide(14)}
	if v.model == "" {
		columns = append(columns, grid.Text("model", func(r row) string { return r.Model }).Wide(models))
	}
	if v.allNorms {
		columns = append(columns, grid.Text("norm", func(r row) string { return v.normName(r.Norm) }).Wide(norms))
	}
	columns = append(columns, grid.Number("BLUP", signed, func(r row) float64 { return r.BLUP }).In(v.theme().Idiosyncrasy).Wide(6),
		grid.Chart("", 9, func(a screen.Area, r row) { chart.Signed(a, effect(r), reach, v.theme().Idiosyncrasy) }).Optional(3).UpTo(41),
		grid.Number("SD", decimal, func(r row) float64 { return r.SE }).Optional(4),
		grid.Number("z", signedTenths, func(r row) float64 { return r.Z }).Wide(5).Optional(6),
		grid.Number("specific", signed, func(r row) float64 { return r.Specific }).Optional(2),
		grid.Number("mean", decimal, func(r row) float64 { return r.Mean }).Wide(5),
		grid.Number("consensus", decimal, func(r row) float64 { return r.Consensus }).Optional(1),
		grid.Number("n", counted, func(r row) float64 { return float64(r.N) }).Optional(7),
		grid.Column[row]{Title: "ratings", Width: 13, Grow: true, Spare: 5, Draw: func(a screen.Area, r row) {
			a.Line(0, 0, v.muted(ratings(list.study.Norm(r.Norm).Fitted.Values(r.Cell, nil))))
		}})
	if list.Len() > 0 && math.IsNaN(list.Row(0).BLUP) { // one rating to a cell, which is ranked by this instead
		columns = slices.Insert(columns, 1, grid.Number("deviation", signed, func(r row) float64 { return r.Deviation }))
	}
	return columns
}

// glanceAtWords shows the words on which a model departs most on a norm.
func (w *workbench) glanceAtWords(a screen.Area, n *analysis.Norm, model string) {
	if a.H < 3 {
		return
	}
	p := a.Pane(n.Name + ": where " + model + " departs most")
	list, ok := await(w, p.Area, askNorm(w, n, "top words", func(ctx context.Context, s *analysis.Study) (ranking, error) {
		list, err := analysis.Words(ctx, s, analysis.WordQuery{Model: model, Top: 100})
		return ranking{list, s}, err
	}, model))
	if ok && p.H < 4 {
		var spans []screen.Span
		for r := range list.All() {
			spans = append(spans, screen.Plain(r.Word+" "), ink(w.theme().Idiosyncrasy, signed(r.BLUP)+"  "))
		}
		p.Prose(spans...)
	} else if ok {
		v := wordsView{workbench: w, model: model}
		glance(p, slices.Collect(list.All())[:min(list.Len(), max(p.H-1, 0))], v.columns(list)...)
	}
}
