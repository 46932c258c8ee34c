package screen

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"idio/data/table"
)

// Span is a piece of text in one style.
type Span struct {
	Text  string
	Style Style
}

// Plain is text in the terminal's own style.
func Plain(text string) Span { return Span{Text: text} }

// longest is more bytes than any line of a screen shows.
const longest = 4096

// clusters yields the characters of a text, made inert, with their widths of 1 or 2 cells.
func clusters(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := table.Inert(text[:min(len(text), longest)]); rest != ""; {
			cluster, width := rest[:1], 1
			if rest[0] >= utf8.RuneSelf || len(rest) > 1 && rest[1] >= utf8.RuneSelf {
				cluster, width = ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			}
			rest = rest[len(cluster):]
			if width != 1 && width != 2 || joins(cluster) {
				cluster, width = "\uFFFD", 1
			}
			if !yield(cluster, width) {
				return
			}
		}
	}
}

// joins reports whether a cluster would merge with the cell before or after it.
func joins(cluster string) bool {
	return len(cluster) > 1 && ansi.StringWidth(" "+cluster+" ") != ansi.StringWidth(cluster)+2
}

// Width is the number of cells that a text takes.
func Width(text string) (width int) {
	for _, w := range clusters(text) {
		width += w
	}
	return width
}

// LineWidth is the number of cells that spans take.
func LineWidth(spans ...Span) (width int) {
	for _, s := range spans {
		width += Width(s.Text)
	}
	return width
}

// Text writes on line y from column x, and returns the column after it. An ellipsis marks a cut.
func (a Area) Text(x, y int, style Style, text string) int {
	if y < 0 || y >= a.H || x >= a.W {
		return x
	}
	x = max(x, 0)
	for cluster, width := range clusters(text) {
		if x+width > a.W {
			if strings.TrimSpace(cluster) != "" || !strings.HasSuffix(text, cluster) {
				a.Set(a.W-1, y, '…', style)
			}
			return a.W
		}
		first, size := utf8.DecodeRuneInString(cluster)
		a.screen.put(a.X+x, a.Y+y, cell{first, cluster[size:], style})
		if width == 2 {
			a.screen.put(a.X+x+1, a.Y+y, cell{Style: style})
		}
		x += width
	}
	return x
}

// Line is Text for several spans.
func (a Area) Line(x, y int, spans ...Span) int {
	for _, s := range spans {
		x = a.Text(x, y, s.Style, s.Text)
	}
	return x
}

// Right writes spans against the right edge, and returns the column where they start.
func (a Area) Right(y int, spans ...Span) int {
	x := max(a.W-LineWidth(spans...), 0)
	a.Line(x, y, spans...)
	return x
}

// Name writes a name from the left edge. One too long loses its middle, since the names
// of models often differ only at their ends.
func (a Area) Name(y int, style Style, name string) {
	if over := Width(name) - a.W; over > 0 && a.W >= 8 && len(name) < 200 {
		name = table.Inert(name)
		head := a.W / 2
		name = ansi.Truncate(name, head, "") + "…" + ansi.TruncateLeft(name, head+over+1, "")
	}
	a.Text(0, y, style, name)
}

// Wrap breaks spans into lines of a width, at spaces where it can, and at newlines.
func Wrap(width int, spans ...Span) [][]Span {
	lines, x := [][]Span{nil}, 0
	add := func(text string, w int, style Style) {
		if x > 0 && x+w > width {
			lines, x = append(lines, nil), 0
		}
		lines[len(lines)-1], x = append(lines[len(lines)-1], Span{text, style}), x+w
	}
	for _, s := range spans {
		for i, paragraph := range strings.Split(s.Text, "\n") {
			if i > 0 {
				lines, x = append(lines, nil), 0
			}
			for k, word := range strings.Split(paragraph, " ") {
				if k > 0 && x < width {
					add(" ", 1, s.Style)
				}
				if w := Width(word); w <= width {
					add(word, w, s.Style)
					continue
				}
				for cluster, w := range clusters(word) {
					add(cluster, w, s.Style)
				}
			}
		}
	}
	return lines
}

// Lines writes lines from the top.
func (a Area) Lines(lines [][]Span) {
	for y, line := range lines[:min(len(lines), a.H)] {
		a.Line(0, y, line...)
	}
}

// Prose writes wrapped text from the top, and returns the area below it.
func (a Area) Prose(spans ...Span) Area {
	lines := Wrap(a.W, spans...)
	a.Lines(lines)
	if len(lines) > a.H {
		a.Set(a.W-1, a.H-1, '…', a.Muted())
	}
	_, below := a.Over(len(lines))
	return below
}

// Say writes a message in the middle of the area.
func (a Area) Say(spans ...Span) {
	lines, width := Wrap(min(a.W, 72), spans...), 0
	for _, line := range lines {
		width = max(width, LineWidth(line...))
	}
	a.Centre(width, len(lines)).Lines(lines)
}
