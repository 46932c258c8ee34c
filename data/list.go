package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"idio/data/columnar"
	"idio/data/journal"
	"idio/data/norms"
	"idio/data/sheet"
)

// listing is the files behind a Loader's paths.
type listing struct {
	files      []*input
	catalogue  norms.Catalogue
	mayBeEmpty bool // a study that has not started has no ratings, and that is no fault
	seen       map[stamp]bool

	firstSeries map[[3]string]journal.Series // see checkPooling
}

// list finds the inputs, without opening any.
func (l *Loader) list() (*listing, error) {
	found := &listing{seen: map[stamp]bool{}}
	if l.Generated != nil {
		found.files = append(found.files, generatedInput(l.Generated))
	}
	for _, path := range l.Paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		case info.IsDir():
			err = found.walk(path, info)
		case !info.Mode().IsRegular():
			err = fmt.Errorf("%s is a pipe or device, and ratings are read more than once; save them to a file", path)
		default:
			found.add(path, info, true)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// walk lists the tables below a folder, following links, but not into hidden folders.
func (l *listing) walk(folder string, info fs.FileInfo) error {
	if l.repeats(info) {
		return nil
	}
	if whole, err := l.addStudy(folder); whole || err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		table := sheet.Known(name) || columnar.Known(name)
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || entry.Type().IsRegular() && !table {
			continue
		}
		info, err := os.Stat(path)
		switch {
		case err != nil && table:
			return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		case err != nil: // a dead link to something else
		case info.IsDir():
			if err := l.walk(path, info); err != nil {
				return err
			}
		case table && info.Mode().IsRegular():
			l.add(path, info, false)
		}
	}
	return nil
}

// repeats reports whether a file was met before, under any name.
func (l *listing) repeats(info fs.FileInfo) bool {
	s := stampOf(info)
	key := stamp{Device: s.Device, Inode: s.Inode}
	seen := l.seen[key]
	l.seen[key] = true
	return seen
}

func (l *listing) add(path string, info fs.FileInfo, named bool) {
	if l.repeats(info) {
		return
	}
	f := &input{path: path, stamp: stampOf(info), named: named, open: openText}
	if columnar.Known(path) {
		f.open = openColumnar
	}
	l.files = append(l.files, f)
}

// Inputs lists the files that a Load would look at.
func (l *Loader) Inputs() ([]string, error) {
	found, err := l.list()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, f := range found.files {
		paths = append(paths, f.path)
	}
	return paths, nil
}
