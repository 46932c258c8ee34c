package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"idio/data"
	"idio/data/table"
	"idio/tui/jobs"
)

// fileName keeps what is safe in a file's name from names in the data.
func fileName(name string) string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return !plainInShell(r) || strings.ContainsRune("/:=,-@%+", r) })
	name = strings.Join(parts, "-")
	return name[:min(len(name), 100)]
}

// export writes a table, whole or not at all. It asks before it replaces a file, and never replaces an input.
func (w *workbench) export(o offer, path string, replace bool) {
	sources := w.Source.Paths
	inputs := slices.Concat(sources, w.Source.HumanFiles, []string{w.WordList}, w.opened)
	if w.study != nil {
		inputs = append(inputs, w.study.Files...)
	}
	jobs.Do(w.jobs, exporting, func(ctx context.Context) (rows int, _ error) {
		if err := checkExport(path, inputs, replace); err != nil {
			return 0, err
		}
		t, err := o.table(ctx, 0)
		if err != nil {
			return 0, err
		}
		if err := data.CheckExport(t, path, sources); err != nil {
			return 0, err
		}
		w.writing.RLock()
		defer w.writing.RUnlock()
		err = counting(t.Watched(ctx, jobs.Reporter(ctx)), 0, &rows).SaveContext(ctx, path)
		return rows, err
	}, func(rows int, err error) {
		switch {
		case errors.Is(err, os.ErrExist) && !replace:
			w.confirm(path+" exists. Replace it?", func() { w.export(o, path, true) })
		case err != nil:
			w.report(err)
		default:
			w.tell("wrote " + plural(rows, "row") + " to " + path)
		}
	})
}

func checkExport(path string, inputs []string, replace bool) error {
	info, missing := os.Stat(path)
	switch ending := strings.ToLower(filepath.Ext(path)); {
	case table.Replaces(path, inputs):
		return fmt.Errorf("%s is an input, and inputs are never changed", path)
	case missing == nil && !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file", path)
	case !slices.Contains([]string{".csv", ".tsv", ".json", ".parquet", ".gz"}, ending):
		return errors.New("end the name in .csv, .tsv, .json or .parquet")
	case missing == nil && !replace:
		return os.ErrExist
	}
	return nil
}

// counting returns the table with its rows counted as they go by, up to a limit if that isn't 0.
func counting(t table.Table, limit int, n *int) table.Table {
	rows := t.Rows
	t.Rows = func(yield func([]table.Value) bool) {
		for row := range rows {
			if *n++; !yield(row) || *n == limit {
				return
			}
		}
	}
	return t
}
