package batch

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"idio/data"
	"idio/data/table"
)

// emit writes a result where --out and --format say, and its notices to stderr.
func (a *app) emit(ctx context.Context, t table.Table) error {
	a.notify(t.Notices...)
	if a.flags.out == "" {
		return a.write(ctx, a.stdout, t, "")
	}
	return a.save(ctx, a.flags.out, t)
}

// save writes a table to a file, whole or not at all.
func (a *app) save(ctx context.Context, path string, t table.Table) error {
	if err := a.checkOutput(path); err != nil {
		return err
	}
	if err := data.CheckExport(t, path, a.inputs); err != nil {
		return usagef("%s: %w", path, err)
	}
	return table.WriteFile(path, func(w io.Writer) error { return a.write(ctx, w, t, strings.ToLower(path)) })
}

// write uses the format that the flag asks for, or else the file's name.
func (a *app) write(ctx context.Context, w io.Writer, t table.Table, name string) (err error) {
	bar := a.progress()
	defer bar.clear()
	if w == a.stdout && terminalWidth(w) > 0 {
		bar.width = 0 // it would be drawn among the rows
	}
	t = t.Watched(ctx, func(done float64) { bar.update(done, strings.TrimSpace("writing "+name)) })
	switch format, width := a.flags.format, terminalWidth(w); {
	case format == "table" || format == "" && width > 0:
		err = writeAligned(w, t, width)
	case format == "" || filepath.Ext(name) == ".parquet":
		err = t.WriteAs(w, name)
	case filepath.Ext(name) == ".gz":
		err = t.WriteAs(w, "."+format+".gz")
	default:
		err = t.WriteAs(w, "."+format)
	}
	if err == nil {
		err = ctx.Err()
	}
	return err
}

// checkOutput refuses to replace an input, or to write a format under another's name.
func (a *app) checkOutput(path string) error {
	if slices.Contains([]string{".xlsx", ".arrow", ".feather"}, strings.ToLower(filepath.Ext(path))) {
		return usagef("idio writes .csv, .tsv, .json and .parquet files, not %s", filepath.Ext(path))
	}
	if table.Replaces(path, a.inputs) {
		return usagef("%s is an input, and inputs are never changed; choose another --out", path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return usagef("%s is a folder; --out takes the name of a file", path)
	}
	return nil
}
