package tui

import (
	"fmt"
	"slices"
	"strings"

	"idio/tui/keys"
	"idio/tui/screen"
)

// showHelp lists every key and the glossary. The keys that do nothing in this view are muted.
func (w *workbench) showHelp() {
	bound := each(w.bindings, func(b binding) *keys.Key { return b.key })
	w.showText("Help", 150, func(width int) [][]screen.Span {
		column := width
		if width >= 140 {
			column = width/2 - 2
		}
		var left, right [][]screen.Span
		for i, k := range keys.All {
			if i == 0 || k.Group != keys.All[i-1].Group {
				left = append(left, []screen.Span{bold(k.Group)})
			}
			text := screen.Plain(k.Help)
			if !slices.Contains(bound, k) {
				text = w.muted(k.Help)
			}
			left = append(left, w.entry(column, k.Label, text)...)
		}
		right = append(right, []screen.Span{bold("Glossary")})
		for _, term := range keys.Glossary {
			right = append(right, w.entry(column, term[0], screen.Plain(term[1]))...)
		}
		lines := slices.Concat(left, [][]screen.Span{nil}, right)
		if column == width {
			return lines
		}
		half := (len(lines) + 1) / 2
		for i, line := range lines[half:] {
			gap := screen.Plain(strings.Repeat(" ", max(column+4-screen.LineWidth(lines[i]...), 0)))
			lines[i] = slices.Concat(lines[i], []screen.Span{gap}, line)
		}
		return lines[:half]
	}, nil)
}

// entry is a term with its text beside it, wrapped to a width.
func (w *workbench) entry(width int, term string, text ...screen.Span) [][]screen.Span {
	const indent = 16
	lines := screen.Wrap(width-indent, text...)
	for i := range lines {
		lines[i] = slices.Insert(lines[i], 0, ink(w.theme().Accent, fmt.Sprintf(" %-*s", indent-1, when(i == 0, term))))
	}
	return lines
}

// showNotes shows what the view's results and the study come with, and the last error in full.
func (w *workbench) showNotes() {
	notes := w.notes
	if w.study != nil {
		notes = slices.Concat(notes, w.study.Remarks())
	}
	w.showText("Notes", 100, func(width int) (lines [][]screen.Span) {
		if w.lastError != nil {
			lines = screen.Wrap(width, bold("Last error: "), ink(w.theme().Bad, describe(w.lastError)))
		}
		for _, note := range notes {
			lines = append(lines, screen.Wrap(width, w.muted("• "), screen.Plain(note))...)
		}
		if len(lines) == 0 {
			return [][]screen.Span{{w.muted("There is nothing to note.")}}
		}
		return lines
	}, nil)
}
