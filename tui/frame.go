package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"idio/data/analysis"
	"idio/themes"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

// draw makes a frame: tabs, the way here, the view, and the keys that apply.
func (w *workbench) draw() {
	w.frame = frame{}
	header, rest := w.screen.Reset(w.width, w.height).Over(1)
	trail, rest := rest.Over(1)
	body, footer := rest.Over(-1)
	w.bindNavigation()
	w.bindProgram()
	w.bindStudy()
	inside, status := body, screen.Area{}
	if w.hasStatus() {
		inside, status = body.Over(-1)
	}
	if w.monitoring() || w.needStudy(inside) {
		w.tab.top().page(inside)
	}
	w.bindTaking()
	w.drawHeader(header)
	w.drawTrail(trail)
	w.drawStatus(status)
	if w.modal != nil {
		w.modal(body, footer)
	} else {
		w.drawFooter(footer)
	}
	var slow bool
	if w.waiting, slow = w.jobs.Settle(); slow {
		w.holdUntil = time.Time{}
	}
}

func (w *workbench) bindProgram() {
	w.on(keys.Suspend, "", func() { w.leaving = tea.Suspend })
	w.on(keys.Quit, "", func() {
		quit := func() { w.leaving = tea.Quit }
		if slices.ContainsFunc(w.jobs.Running(), func(j *jobs.Job) bool { return j.Label == exporting }) {
			w.confirm("An export is under way, and would leave no file. Quit anyway?", quit)
		} else {
			quit()
		}
	})
	w.on(keys.Help, "", w.showHelp)
	w.on(keys.Notes, "", w.showNotes)
	w.on(keys.Cancel, "", func() {
		if len(w.jobs.Running()) > 0 {
			w.jobs.Cancel()
			return
		}
		w.jobs.Retry()
		w.unreadable = nil
	})
	w.on(keys.Theme, "", func() {
		if w.screen.Depth == termenv.Ascii {
			w.tell("colour is off; --color 256 turns it on")
			return
		}
		at := slices.IndexFunc(w.themes, func(t themes.Theme) bool { return t.Name == w.theme().Name })
		w.screen.Theme = w.themes[(at+1)%len(w.themes)]
		w.tell("theme: " + w.theme().Name)
	})
	w.on(keys.Glyphs, "", func() {
		w.screen.Glyphs = (w.screen.Glyphs + 1) % themes.Glyphs(len(themes.GlyphNames))
		w.tell("glyphs: " + themes.GlyphNames[w.screen.Glyphs])
	})
}

// drawHeader gives up the study's name, and then letters of the other tabs, before it gives up
// the label of simulated data or the live rate.
func (w *workbench) drawHeader(a screen.Area) {
	t := w.theme()
	badges := w.liveBadge()
	if w.Demo || w.Source.Generated != nil || w.study != nil && w.study.Simulated || w.snapshot != nil && w.snapshot.Simulated {
		badges = append(badges, screen.Span{Text: "simulated ", Style: screen.Strong(t.Warning)})
	}
	a, _ = a.Beside(a.Right(0, badges...))
	var labels []string
	x := 0
	if w.width >= 100 {
		x = a.Text(1, 0, screen.Strong(t.Idiosyncrasy), "idio") + 1
	}
	for _, letters := range []int{12, 6, 3, 0} {
		labels = labels[:0]
		for i, tab := range w.tabs {
			title := tab.title
			if tab != w.tab && len(title) > letters+2 {
				title = title[:letters]
			}
			labels = append(labels, " "+strings.TrimSpace(strconv.Itoa(i+1)+" "+title)+" ")
		}
		if x+len(strings.Join(labels, "")) <= a.W {
			break
		}
	}
	for i, tab := range w.tabs {
		style, from := a.Muted(), x
		if tab == w.tab {
			style = screen.On(t.Accent)
			style.Bold = true
		}
		x = a.Text(x, 0, style, labels[i])
		w.onClick(a.Sub(from, 0, x-from, 1), func() { w.goTo(tab) })
	}
	if name := w.Source.Name + " "; x+2+screen.Width(name) <= a.W {
		a.Right(0, screen.Plain(name))
	}
}

// drawTrail shows the tab's views, or once drilled in, the way back.
func (w *workbench) drawTrail(a screen.Area) {
	t, current := w.tab, screen.Strong(w.theme().Accent)
	if n := len(w.notes); n > 0 {
		a, _ = a.Beside(a.Right(0, ink(w.theme().Warning, " ! "), w.muted(plural(n, "note")+" ")))
	}
	if len(t.drilled) > 0 {
		trail := []screen.Span{w.muted(t.title)}
		for _, v := range t.drilled {
			trail = append(trail, w.muted(" › "), w.muted(v.title))
		}
		trail[len(trail)-1].Style = current
		for len(trail) > 3 && screen.LineWidth(trail...) >= a.W {
			trail = append([]screen.Span{w.muted("…")}, trail[3:]...)
		}
		a.Line(1, 0, trail...)
		return
	}
	if len(t.views) == 1 && w.study != nil { // which leaves the line to the norms
		at := slices.Index(w.study.Norms, w.study.Norm(w.norm))
		w.drawChoices(a, each(w.study.Norms, func(n *analysis.Norm) string { return n.Name }), at, func(i int) { w.shared.norm = w.study.Norms[i].ID })
		return
	}
	w.drawChoices(a, each(t.views, func(v view) string { return v.title }), t.current, t.turnTo)
}

// drawChoices draws a line of titles, from as far back as leaves room for the chosen one and the next.
func (w *workbench) drawChoices(a screen.Area, titles []string, chosen int, choose func(int)) {
	first := 0
	for width, i := 1, min(chosen+1, len(titles)-1); i >= 0 && first == 0; i-- {
		if width += screen.Width(titles[i]) + 2; width > a.W {
			first = max(min(i+1, chosen), 0)
		}
	}
	x := a.Line(0, 0, w.muted(when(first > 0, "‹")))
	for i := first; i < len(titles); i++ {
		label, from := w.muted(" "+titles[i]+" "), x
		if i == chosen {
			label = screen.Span{Text: "[" + titles[i] + "]", Style: screen.Strong(w.theme().Accent)}
		}
		x = a.Line(x, 0, label)
		w.onClick(a.Sub(from, 0, x-from, 1), func() { choose(i) })
	}
}

// leading are the keys whose hints come first.
var leading = []*keys.Key{keys.NextView, keys.Right, keys.Back, keys.Open}

func (w *workbench) drawFooter(a screen.Area) {
	if w.message.Text != "" {
		a.Line(1, 0, w.message)
		return
	}
	right := w.hint("?", "help")
	if w.offered.table != nil {
		right = append(w.hint("e", "export"), right...)
	}
	if running := w.jobs.Running(); len(running) > 0 && w.lasting {
		right = append([]screen.Span{w.spinner(), screen.Plain(doing(running[0].Label, running[0].Progress()) + "  ")}, w.hint("x", "cancel")...)
	} else if a.W >= 100 {
		right = append(right, w.hint("q", "quit")...)
	}
	a, _ = a.Beside(a.Right(0, right...))
	w.drawHints(a)
}

func (w *workbench) drawHints(a screen.Area) {
	var hinted []binding
	for _, b := range w.bindings {
		if hinted = slices.DeleteFunc(hinted, func(old binding) bool { return old.key == b.key }); b.hint != "" {
			hinted = append(hinted, b)
		}
	}
	slices.SortStableFunc(hinted, func(a, b binding) int { return slices.Index(leading, b.key) - slices.Index(leading, a.key) })
	x := 1
	for _, b := range hinted {
		label := b.key.Label
		if pair, ok := map[*keys.Key]string{keys.Right: "←→", keys.Down: "↑↓", keys.SortNext: "[]", keys.Sign: "+-"}[b.key]; ok {
			label = pair
		}
		if hint := w.hint(label, b.hint); x+screen.LineWidth(hint...) <= a.W {
			x = a.Line(x, 0, hint...)
		}
	}
}

func (w *workbench) hint(key, text string) []screen.Span {
	return []screen.Span{{Text: key, Style: screen.Strong(w.theme().Accent)}, w.muted(" " + text + "  ")}
}

func (w *workbench) spinner() screen.Span {
	frames := []rune([]string{"⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", `|/-\`, `|/-\`}[w.screen.Glyphs])
	return ink(w.theme().Accent, string(frames[int(time.Now().UnixNano()/int64(tick))%len(frames)])+" ")
}

func doing(label string, progress float64) string {
	if progress > 0 && progress < 1 {
		return fmt.Sprintf("%s %d%%", label, int(100*progress))
	}
	return label
}
