package data

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"idio/data/columnar"
	"idio/data/journal"
	"idio/data/sheet"
	"idio/data/table"
)

// CheckExport refuses to put ratings where they would be read with their sources, and so count twice.
func CheckExport(t table.Table, path string, sources []string) error {
	ratings := slices.ContainsFunc(t.Columns, func(c table.Column) bool { return c.Name == "rating" || c.Name == "reply" })
	if ratings && (sheet.Known(path) || columnar.Known(path)) && slices.ContainsFunc(sources, func(folder string) bool {
		_, noJournal := os.Stat(filepath.Join(folder, journal.Dir)) // beside a journal, tables are not read
		return noJournal != nil && within(folder, path)
	}) {
		return errors.New("there it would be read as more ratings; choose a place outside the study")
	}
	return nil
}

// within reports whether a path lies somewhere in a folder.
func within(dir, path string) bool {
	folder, err := os.Stat(dir)
	path, _ = filepath.Abs(path) // without a working folder, nothing can be written either
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if parent, err := os.Stat(filepath.Dir(path)); err == nil && os.SameFile(parent, folder) {
			return true
		}
	}
	return false
}
