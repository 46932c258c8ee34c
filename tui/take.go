package tui

import (
	"context"
	"strings"

	"github.com/aymanbagabas/go-osc52/v2"

	"idio/data/table"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

// offer is what can be taken away from a view.
type offer struct {
	name string // of the file, less its ending
	// table makes the view's table, off the loop. It needs to have no more than the top rows; 0 is all.
	table   func(ctx context.Context, top int) (table.Table, error)
	row     func() table.Table // the selected one
	command []string           // that prints the table: its name and its own flags
}

// offer makes a table the one that is exported and copied. Where a command prints it, its words follow.
func (w *workbench) offer(name string, t func() table.Table, command ...string) {
	w.offered.name, w.offered.command = name, command
	w.offered.table = func(context.Context, int) (table.Table, error) { return t(), nil }
}

const (
	copiedRows = 500 // terminals drop much more than this
	exporting  = "exporting"
)

func (w *workbench) bindTaking() {
	o := w.offered
	if o.table == nil {
		return
	}
	w.on(keys.Export, "", func() {
		w.askPath("Export to: ", fileName(o.name)+".csv", func(path string) {
			if path != "" {
				w.export(o, path, false)
			}
		})
	})
	w.on(keys.CopyTable, "", func() { w.copyRows(o.table) })
	w.on(keys.Copy, "copy", func() {
		if o.row == nil || len(o.row().Columns) == 0 {
			w.copyRows(o.table)
			return
		}
		w.copyRows(func(context.Context, int) (table.Table, error) { return o.row(), nil })
	})
	w.on(keys.Command, when(len(o.command) > 0, "command"), func() {
		if len(o.command) == 0 {
			w.tell("no --batch command prints this table; e exports it")
			return
		}
		w.showCommand(w.commandLine(o.command))
	})
}

// copyRows copies a table's first rows, with tabs between the columns as spreadsheets take them.
func (w *workbench) copyRows(tabulate func(context.Context, int) (table.Table, error)) {
	w.copyText(func(ctx context.Context) (text, what string, err error) {
		t, err := tabulate(ctx, copiedRows)
		if err != nil {
			return "", "", err
		}
		var b strings.Builder
		rows := 0
		err = counting(inert(t), copiedRows, &rows).WriteAs(&b, ".tsv")
		return b.String(), when(rows == copiedRows, "the first ") + plural(rows, "row"), err
	})
}

// inert makes a table's text safe to paste into a terminal.
func inert(t table.Table) table.Table {
	rows := t.Rows
	t.Rows = func(yield func([]table.Value) bool) {
		for row := range rows {
			if !yield(each(row, func(v table.Value) table.Value { return table.Value{Text: table.Inert(v.Text), Number: v.Number} })) {
				return
			}
		}
	}
	return t
}

// copyText hands a text to the terminal's clipboard by OSC 52, which reaches across ssh.
func (w *workbench) copyText(compose func(context.Context) (text, what string, err error)) {
	jobs.Do(w.jobs, "copying", func(ctx context.Context) (string, error) {
		text, what, err := compose(ctx)
		if err == nil {
			_, err = osc52.New(text).WriteTo(w.terminal)
		}
		return what, err
	}, func(what string, err error) {
		if err != nil {
			w.report(err)
			return
		}
		w.tell("sent " + what + " to the clipboard (tmux needs set-clipboard on)")
	})
}

func (w *workbench) showCommand(line string) {
	w.showText("The same table, without the workbench", 120, func(width int) [][]screen.Span { return screen.Wrap(width, screen.Plain(line)) }, func() {
		w.on(keys.Copy, "copy", func() {
			w.closeModal()
			w.copyText(func(context.Context) (string, string, error) { return line, "the command", nil })
		})
	})
}
