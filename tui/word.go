package tui

import (
	"context"
	"math"
	"slices"

	"idio/data"
	"idio/data/analysis"
	"idio/tui/chart"
	"idio/tui/grid"
	"idio/tui/keys"
	"idio/tui/screen"
)

// bindWord makes enter open a word's page.
func (w *workbench) bindWord(at focus, word string) {
	w.on(keys.Open, "word", func() { w.drill(word, w.wordPage(&at, word)) })
}

// wordPage shows every model's ratings of a word on one norm, and one model's BLUPs on all.
func (w *workbench) wordPage(at *focus, word string) page {
	type row = analysis.RatedRow
	var cursor grid.Cursor
	var view chart.Window
	return func(a screen.Area) {
		n := w.chooseNorm(at, true)
		main, side := stack(a, len(n.Fitted.Models), min((len(w.study.Norms)+1)/2+2, a.H*3/7))
		var below screen.Area
		if a.W >= wide {
			main, below = stack(a, max(len(n.Fitted.Models), len(w.study.Norms)-1), 0)
			main, side = main.Beside(-max(a.W/3, 46))
		}
		model := at.model
		if p, card, ok := w.wordPane(main, n, word); ok {
			model = listOf(w, p, &cursor, &at.model, func(r row) string { return r.Model }, card.Rows, w.ratedColumns(n, card)...).Model
			w.offer(word+"-"+n.ID, card.Table, "words", "--top", "0", "--norms", listed(n.ID), "--word", word)
			w.on(keys.Open, "replies", func() {
				w.drill("replies", w.repliesPage(data.Query{Norm: n.ID, Model: model, Word: word}, model+" on "+word+", "+n.Name))
			})
		}
		if !side.Empty() {
			w.drawAcrossNorms(side.Pane(model+" on every norm: BLUP ± SD"), word, focus{n.ID, model})
		}
		if below.H >= 8 {
			w.drawWordMap(below.Pane(word+": every model's BLUP on every norm, in scale points"), &view, word, focus{n.ID, model})
		}
	}
}

// wordPane opens a pane on a word, with a legend of consensus and the human value.
func (w *workbench) wordPane(a screen.Area, n *analysis.Norm, word string) (screen.Pane, analysis.WordCard, bool) {
	p, t := a.Pane(word+" on "+n.Name), w.theme()
	card, ok := await(w, p.Area, askNorm(w, n, "word", func(ctx context.Context, s *analysis.Study) (analysis.WordCard, error) {
		return analysis.Word(ctx, s, n, word)
	}, word, w.partial)) // human norms come after the last norm is read
	if !ok {
		return p, card, false
	}
	if len(card.Rows) == 0 {
		p.Say(w.muted("No model has a valid rating of this word on this norm."))
		return p, card, false
	}
	legend := []screen.Span{ink(t.Trait, "│ consensus "+decimal(card.Consensus)+"  ")}
	switch human := "humans " + decimal(card.Human); {
	case math.IsNaN(card.Human):
	case math.IsNaN(card.HumanPlace):
		legend = append(legend, ink(t.Human, human+" (their scale: "+rating(card.HumanLow)+"–"+rating(card.HumanHigh)+")  "))
	default:
		legend = append(legend, ink(t.Human, "┊ humans "+decimal(card.HumanPlace)+when(n.Reflected, " (reflected)")+"  "))
	}
	p.Foot(slices.Concat(legend, chart.Key(a, '◆', t.Idiosyncrasy, "mean"), chart.Key(a, '•', "", "ratings"))...)
	return p, card, true
}

// glanceAtWord shows every model's ratings of a word, with one model's first.
func (w *workbench) glanceAtWord(a screen.Area, n *analysis.Norm, word, model string) {
	if a.Empty() {
		return
	}
	if need := len(n.Fitted.Models) + 3; a.H-need >= 8 {
		var below screen.Area
		a, below = a.Over(need)
		w.drawAcrossNorms(below.Pane(model+" on every norm: BLUP ± SD"), word, focus{n.ID, model})
	}
	p, card, ok := w.wordPane(a, n, word)
	if !ok {
		return
	}
	own := func(r analysis.RatedRow) bool { return r.Model == model }
	columns := w.ratedColumns(n, card)
	columns[0].Style = func(r analysis.RatedRow) screen.Style { return screen.Style{Bold: own(r)} }
	glance(p, append(where(card.Rows, own), slices.DeleteFunc(slices.Clone(card.Rows), own)...), columns...)
}

func (w *workbench) ratedColumns(n *analysis.Norm, card analysis.WordCard) []grid.Column[analysis.RatedRow] {
	type row = analysis.RatedRow
	t, scale, most := w.theme(), chart.Range{Low: card.Low, High: card.High}, 0
	if scale.High-scale.Low > 20 { // as for ages, of which a word's take up a small part
		scale = chart.Range{Low: card.Low, High: card.Low + 20}.With(card.HumanPlace)
	}
	for _, r := range card.Rows {
		most = max(most, len(ratings(r.Ratings)))
		for _, v := range r.Ratings {
			scale = scale.With(v)
		}
	}
	strip := grid.Chart("", max(16, min(len(n.Low+n.High)+7, 26)), func(a screen.Area, r row) {
		a.Set(scale.Cell(card.Consensus, a.W), 0, '│', screen.Ink(t.Trait))
		a.Set(scale.Cell(card.HumanPlace, a.W), 0, '┊', screen.Strong(t.Human))
		piles := map[int]int{}
		for _, v := range r.Ratings {
			piles[scale.Cell(v, a.W)]++
		}
		for x, pile := range piles {
			a.Set(x, 0, []rune("·•●")[min(3*pile/len(r.Ratings)+min(pile-1, 1), 2)], screen.Style{})
		}
		a.Set(scale.Cell(r.Mean, a.W), 0, '◆', screen.Ink(t.Idiosyncrasy))
	})
	strip.Head = func(a screen.Area) {
		high := pole(scale.High, when(a.W > len(n.Low+n.High)+6, n.High))
		if scale.High < card.High {
			high = rating(scale.High) + " of " + rating(card.High)
		}
		w.drawEnds(a, pole(scale.Low, n.Low), high)
	}
	columns := []grid.Column[row]{grid.Text("model", func(r row) string { return r.Model }), strip,
		grid.Number("mean", decimal, func(r row) float64 { return r.Mean }),
		grid.Number("BLUP", signed, func(r row) float64 { return r.BLUP }).In(t.Idiosyncrasy).Optional(1),
		grid.Number("SD", decimal, func(r row) float64 { return r.SE }).Optional(3),
		{Title: "ratings", Width: min(most, 19), Spare: 2, Draw: func(a screen.Area, r row) { a.Line(0, 0, screen.Plain(ratings(r.Ratings))) }}}
	if n.Ratings[data.Deterministic].NumRatings() > 0 {
		columns = append(columns, grid.Number("T=0", rating, func(r row) float64 { return r.Deterministic }).Optional(4))
	}
	return columns
}

// acrossNorms returns all of a word's cells, by norm.
func (w *workbench) acrossNorms(a screen.Area, word string) ([]analysis.WordRow, bool) {
	return await(w, a, askStudy(w, "word across norms", func(ctx context.Context, s *analysis.Study) ([]analysis.WordRow, error) {
		list, err := analysis.Words(ctx, s, analysis.WordQuery{Word: word, Order: "norm"})
		if err != nil {
			return nil, err
		}
		return slices.Collect(list.All()), nil
	}, word))
}

func (w *workbench) drawWordMap(p screen.Pane, view *chart.Window, word string, at focus) {
	type row = analysis.WordRow
	if rows, ok := w.acrossNorms(p.Area, word); ok && len(rows) > 0 {
		h, ids, _ := byModelAndNorm(w, chart.Heat{Format: signed}, rows, func(r row) focus { return focus{r.Norm, r.Model} }, func(r row) float64 { return r.BLUP })
		h.Draw(p, view, slices.Index(h.Rows, at.model), slices.Index(ids, at.norm), func(screen.Area, int, int) {})
		p.Foot(h.Legend(p.Area)...)
	}
}

// drawAcrossNorms shows a model's BLUPs of a word, in as many columns as it takes.
func (w *workbench) drawAcrossNorms(p screen.Pane, word string, at focus) {
	type row = analysis.WordRow
	all, ok := w.acrossNorms(p.Area, word)
	rows := where(all, func(r row) bool { return r.Model == at.model })
	if !ok || p.Empty() || len(rows) == 0 {
		return
	}
	reach := chart.Around(chart.Cover(rows, func(r row) float64 { return math.Abs(r.BLUP) + r.SE }).High)
	across, names := min((len(rows)+p.H-1)/p.H, max(p.W/36, 1)), 0
	for _, r := range rows {
		names = max(names, screen.Width(w.normName(r.Norm)))
	}
	down := min((len(rows)+across-1)/across, p.H)
	first := chart.Scroll(0, slices.IndexFunc(rows, func(r row) bool { return r.Norm == at.norm }), down*across, len(rows))
	for i, r := range rows[first:min(first+down*across, len(rows))] {
		line := p.Sub(i/down*(p.W+2)/across, i%down, (p.W+2)/across-2, 1)
		name, rest := line.Beside(min(names, line.W-22))
		style := screen.Style{}
		if r.Norm == at.norm {
			style = screen.Strong(w.theme().Accent)
		}
		name.Text(0, 0, style, w.normName(r.Norm))
		number, picture := rest.Beside(14)
		number.Right(0, screen.Plain(signed(r.BLUP)), w.muted(" ± "+decimal(r.SE)))
		chart.Whisker(picture.Sub(1, 0, picture.W, 1), reach, 0, r.BLUP-r.SE, r.BLUP, r.BLUP+r.SE, w.theme().Idiosyncrasy)
	}
}
