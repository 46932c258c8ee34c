package batch

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"idio/data/analysis"
	"idio/data/table"
)

const (
	measuredRows = 2000 // the columns' widths are set by this many rows
	barCells     = 20
	gap          = "  "
)

var barGlyphs = [...]string{"█", "▒", "▓", "░"} // by component

// screenColumn is a column as people see it.
type screenColumn struct {
	title string
	left  bool
	spare int // columns are dropped from a table that is too wide, the highest first; 0 never
	width int
	show  func(row []table.Value) string
}

// screenColumns leaves out the details, shortens the titles, joins each share's interval
// into one column, and adds a bar where there are all four shares.
func screenColumns(t table.Table) (columns []screenColumn, legend string) {
	at := func(name string) int {
		return slices.IndexFunc(t.Columns, func(c table.Column) bool { return c.Name == name })
	}
	var shares []int
	for _, name := range analysis.ComponentNames {
		shares = append(shares, at("share_"+name))
	}
	hasBar := !slices.Contains(shares, -1)
	for i, c := range t.Columns {
		if c.Detail {
			continue
		}
		column := screenColumn{title: strings.TrimPrefix(c.Name, "share_"), left: c.Kind == table.Text, show: func(row []table.Value) string { return c.Show(row[i]) }}
		if hasBar && c.Kind == table.Count {
			column.spare = 3
		}
		columns = append(columns, column)
		if low, high := at(c.Name+"_low"), at(c.Name+"_high"); c.Kind == table.Share && low >= 0 {
			interval := screenColumn{title: "95% CI", left: true, spare: 4, show: func(row []table.Value) string {
				if math.IsNaN(row[low].Number) {
					return ""
				}
				return fmt.Sprintf("%.1f–%.1f", 100*row[low].Number, 100*row[high].Number)
			}}
			if c.Name == "share_idiosyncrasy" {
				interval.spare = 1
			}
			columns = append(columns, interval)
		}
	}
	if hasBar {
		columns = append(columns, screenColumn{left: true, spare: 2, show: func(row []table.Value) string { return shareBar(row, shares) }})
		for i, name := range analysis.ComponentNames {
			legend += barGlyphs[i] + " " + name + gap
		}
	}
	return columns, legend
}

func shareBar(row []table.Value, shares []int) string {
	var bar strings.Builder
	sum, drawn := 0.0, 0
	for i, column := range shares {
		if sum += row[column].Number; math.IsNaN(sum) {
			break
		}
		end := max(int(math.Round(sum*barCells)), drawn)
		bar.WriteString(strings.Repeat(barGlyphs[i], end-drawn))
		drawn = end
	}
	return bar.String()
}

// writeAligned writes a table for people, within a width if that is not 0.
func writeAligned(w io.Writer, t table.Table, width int) error {
	columns, legend := screenColumns(t)
	out := bufio.NewWriter(w)
	line := func(text func(screenColumn) string) error {
		var b strings.Builder
		for _, c := range columns {
			cell := text(c)
			padding := strings.Repeat(" ", max(c.width-ansi.StringWidth(cell), 0))
			if c.left {
				cell, padding = padding, cell
			}
			b.WriteString(padding + cell + gap)
		}
		_, err := fmt.Fprintln(out, strings.TrimRight(b.String(), " "))
		return err
	}
	writeRow := func(row []table.Value) error { return line(func(c screenColumn) string { return c.show(row) }) }
	var held [][]table.Value
	start := func() {
		columns = fitColumns(columns, held, width)
		_ = line(func(c screenColumn) string { return c.title }) // a bufio.Writer keeps its first error
		for _, row := range held {
			_ = writeRow(row)
		}
	}
	for row := range t.Rows {
		if len(held) < measuredRows {
			if held = append(held, slices.Clone(row)); len(held) == measuredRows {
				start()
			}
		} else if err := writeRow(row); err != nil {
			return err
		}
	}
	if len(held) < measuredRows {
		start()
	}
	if legend != "" && columns[len(columns)-1].title == "" {
		_, _ = fmt.Fprintln(out, strings.TrimSpace(legend))
	}
	return out.Flush()
}

func fitColumns(columns []screenColumn, rows [][]table.Value, width int) []screenColumn {
	total := -len(gap)
	for i := range columns {
		c := &columns[i]
		c.width = ansi.StringWidth(c.title)
		for _, row := range rows {
			c.width = max(c.width, min(ansi.StringWidth(c.show(row)), 60))
		}
		total += c.width + len(gap)
	}
	for width > 0 && total > width {
		most := slices.MaxFunc(columns, func(a, b screenColumn) int { return cmp.Compare(a.spare, b.spare) }).spare
		if most == 0 {
			break
		}
		columns = slices.DeleteFunc(columns, func(c screenColumn) bool {
			if c.spare == most {
				total -= c.width + len(gap)
			}
			return c.spare == most
		})
	}
	return columns
}
