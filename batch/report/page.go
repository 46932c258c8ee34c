package report

import (
	"bytes"
	_ "embed" // for the page's template
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"

	"idio/data/table"
)

// shownRows is how many rows of a table the page holds; its file has them all.
const shownRows = 400

//go:embed page.html
var pageText string

type shownCell struct {
	Text   string
	Number bool
}

type shownTable struct {
	Header []shownCell
	Rows   [][]shownCell
	Total  int
}

// Shown is the table as the page has it.
func (t namedTable) Shown() (shown shownTable) {
	for _, c := range t.Columns {
		shown.Header = append(shown.Header, shownCell{c.Name, c.Kind != table.Text})
	}
	for row := range t.Rows {
		if shown.Total++; shown.Total <= shownRows {
			cells := make([]shownCell, len(row))
			for i, c := range t.Columns {
				cells[i] = shownCell{c.Show(row[i]), c.Kind != table.Text}
			}
			shown.Rows = append(shown.Rows, cells)
		}
	}
	return shown
}

// Address holds the figure itself, so that the page needs no other file.
func (f figure) Address() template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(f.SVG))
}

func (w *writer) writePage(sections []*section, inputs []checksum) error {
	methods := w.methods(sections)
	text := fmt.Appendln(nil, methods)
	for i, input := range inputs {
		if i == 0 {
			text = append(text, "\nInputs (SHA-256):\n"...)
		}
		text = fmt.Appendf(text, "%s  %s\n", input.SHA256, table.Inert(input.File))
	}
	var page bytes.Buffer
	if err := template.Must(template.New("page").Parse(pageText)).Execute(&page, map[string]any{
		"Name": w.Source.Name, "Simulated": w.study.Simulated, "Remarks": w.study.Remarks(), "Sections": sections, "Methods": methods, "Inputs": inputs,
	}); err != nil {
		return err
	}
	return errors.Join(w.writeBytes("methods.txt", text), w.writeBytes(Page, page.Bytes()))
}
