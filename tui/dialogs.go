package tui

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"idio/tui/grid"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

func (w *workbench) closeModal() { w.modal = nil }

// seize takes the keys from the view, for a dialogue that esc closes.
func (w *workbench) seize() {
	w.bindings, w.clicks = nil, nil
	w.on(keys.Back, "close", w.closeModal)
}

// window dims the view, and opens a pane over it with room for this much.
func (w *workbench) window(body screen.Area, title string, width, height int) screen.Pane {
	w.seize()
	body.Dim()
	box := body.Centre(max(width, screen.Width(title)+2)+4, height+2)
	box.Fill(' ', screen.Style{})
	return box.Pane(title)
}

// field is a line of text being edited.
type field struct{ textinput.Model }

func newField(text string) *field {
	f := &field{textinput.New()}
	f.KeyMap.Paste.SetEnabled(false) // the clipboard would be the server's
	f.Focus()
	f.SetValue(text)
	return f
}

// edit draws a field, and gives it the keys that write. Changed may be nil.
func (w *workbench) edit(a screen.Area, label string, f *field, changed func(string)) {
	w.typing = func(msg tea.KeyMsg) {
		before := f.Value()
		if f.Model, _ = f.Update(msg); changed != nil && f.Value() != before {
			changed(f.Value())
		}
	}
	x, text := a.Text(0, 0, screen.Strong(w.theme().Accent), label), []rune(f.Value()+" ")
	from, at := max(f.Position()-a.W, 0), f.Position()
	for from < at && x+screen.Width(string(text[from:at+1])) > a.W {
		from++
	}
	a.Line(x, 0, screen.Plain(string(text[from:at])), screen.Span{Text: string(text[at]), Style: screen.Style{Reverse: true}}, screen.Plain(string(text[at+1:])))
}

// askPath asks for the name of a file.
func (w *workbench) askPath(label, suggestion string, done func(path string)) {
	f := newField(suggestion)
	w.modal = func(_, footer screen.Area) {
		w.seize()
		w.on(keys.Open, "", func() {
			w.closeModal()
			done(expandHome(strings.TrimSpace(f.Value())))
		})
		w.on(keys.NextView, "", func() {
			typed := f.Value()
			jobs.Do(w.jobs, "looking", func(context.Context) (string, error) { return completePath(typed), nil }, func(path string, _ error) {
				if f.Value() == typed {
					f.SetValue(path)
					f.CursorEnd()
				}
			})
		})
		w.edit(footer.Sub(1, 0, footer.W, 1), label, f, nil)
	}
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// completePath extends a path as far as the files that start with it agree.
func completePath(typed string) string {
	dir, start := filepath.Split(expandHome(typed))
	entries, _ := os.ReadDir(filepath.Clean(dir)) // no folder, no completion
	var common []rune
	for i, entry := range where(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), start) }) {
		name := entry.Name() + when(entry.IsDir(), "/")
		if i == 0 {
			common = []rune(name)
		}
		for len(common) > 0 && !strings.HasPrefix(name, string(common)) {
			common = common[:len(common)-1]
		}
	}
	return typed + strings.TrimPrefix(string(common), start)
}

// confirm asks a question that only y answers with yes.
func (w *workbench) confirm(question string, yes func()) {
	w.modal = func(body, footer screen.Area) {
		lines := screen.Wrap(min(body.W-4, 64), screen.Plain(question))
		w.window(body, "Confirm", 64, len(lines)).Lines(lines)
		footer.Line(1, 0, slices.Concat(w.hint("y", "yes"), w.hint("n", "no"))...)
		w.typing = func(msg tea.KeyMsg) {
			if w.closeModal(); msg.String() == "y" {
				yes()
			}
		}
	}
}

// choose shows names to choose from, which typing narrows. It returns the selected one's index, or -1.
func (w *workbench) choose(body screen.Area, title string, names []string, f *field, c *grid.Cursor, mark func(int) string) int {
	place := func(i int) int { return strings.Index(strings.ToLower(names[i]), strings.ToLower(f.Value())) }
	matching := where(indices(len(names)), func(i int) bool { return place(i) >= 0 })
	slices.SortStableFunc(matching, func(a, b int) int { return min(place(a), 1) - min(place(b), 1) }) // those that start so come first
	width := slices.Max(append(each(names, screen.Width), 22)) + 8
	p := w.window(body, title, width, len(names)+1)
	grid.Draw(p, c, len(matching), func(i int) int { return matching[i] }, []grid.Column[int]{grid.Text("", func(i int) string { return mark(i) + names[i] })})
	w.bindMoves(c.Row, len(matching), p.H-1, func(i int) { c.Row = i })
	w.edit(p.Row(0), "› ", f, func(string) { c.Row = 0 })
	if f.Value() == "" {
		p.Line(4, 0, w.muted("type to narrow"))
	}
	if len(matching) == 0 {
		return -1
	}
	return matching[c.Row]
}

// pick asks for one of some names.
func (w *workbench) pick(title string, names []string, current int, done func(int)) {
	f, c := newField(""), &grid.Cursor{Row: current}
	w.modal = func(body, footer screen.Area) {
		if i := w.choose(body, title, names, f, c, func(int) string { return "" }); i >= 0 {
			w.on(keys.Open, "choose", func() {
				w.closeModal()
				done(i)
			})
		}
		w.drawHints(footer)
	}
}

// tick asks for at least one of some names.
func (w *workbench) tick(title string, names, ticked []string, done func([]string)) {
	f, c, on := newField(""), &grid.Cursor{}, each(names, func(name string) bool { return slices.Contains(ticked, name) })
	w.modal = func(body, footer screen.Area) {
		chosen := each(where(indices(len(names)), func(i int) bool { return on[i] }), func(i int) string { return names[i] })
		i := w.choose(body, fmt.Sprintf("%s: %d of %d", title, len(chosen), len(names)), names, f, c, func(i int) string {
			return map[bool]string{true: "[✓] ", false: "[ ] "}[on[i]]
		})
		write := w.typing
		w.typing = func(msg tea.KeyMsg) {
			if msg.String() != " " {
				write(msg)
			} else if i >= 0 {
				on[i] = !on[i]
			}
		}
		w.on(keys.NextView, "all or none", func() { on = slices.Repeat([]bool{len(chosen) < len(names)}, len(names)) })
		if len(chosen) > 0 {
			w.on(keys.Open, "go on", func() {
				w.closeModal()
				done(chosen)
			})
		}
		w.drawHints(footer.Sub(footer.Line(1, 0, w.hint("space", "toggle")...)-1, 0, footer.W, 1))
	}
}

// scrollText draws lines from the top one, which the keys move.
func (w *workbench) scrollText(p screen.Pane, top *int, lines [][]screen.Span) {
	last := max(len(lines)-p.H, 0)
	*top = min(*top, last)
	p.Lines(lines[*top:])
	p.Scrollbar(*top, p.H, len(lines))
	w.bindMoves(*top, last+1, p.H-1, func(i int) { *top = i })
	if last > 0 {
		w.on(keys.Down, "scroll", func() { *top++ })
	}
}

// showText shows a text in a window, laid out for a width of at most this. More may bind further keys.
func (w *workbench) showText(title string, width int, text func(width int) [][]screen.Span, more func()) {
	top := 0
	w.modal = func(body, footer screen.Area) {
		room := min(width, body.W-4)
		lines := text(room)
		w.scrollText(w.window(body, title, room, len(lines)), &top, lines)
		for _, key := range []*keys.Key{keys.Quit, keys.Help, keys.Open, keys.Notes, keys.Command} {
			w.on(key, "", w.closeModal)
		}
		if more != nil {
			more()
		}
		w.drawHints(footer)
	}
}

// askNumbers lets the user edit some numbers, which are kept only if they are valid together.
func (w *workbench) askNumbers(label string, numbers []*float64, valid func([]float64) bool, rule string) {
	f := newField(strings.Join(each(numbers, func(v *float64) string { return fmt.Sprint(*v) }), " "))
	w.modal = func(_, footer screen.Area) {
		w.seize()
		w.on(keys.Open, "", func() {
			w.closeModal()
			values := each(strings.Fields(f.Value()), func(text string) float64 {
				if v, err := strconv.ParseFloat(strings.TrimSuffix(text, ","), 64); err == nil {
					return v
				}
				return nan
			})
			if len(values) != len(numbers) || !valid(values) {
				w.report(fmt.Errorf("give %d numbers: %s", len(numbers), rule))
				return
			}
			for i, v := range values {
				*numbers[i] = v
			}
		})
		w.edit(footer.Sub(1, 0, footer.W, 1), label, f, nil)
	}
}
