// Package columnar reads Parquet and Arrow IPC files as columns of codes. A dictionary's
// entries are coded once, and its rows are then only looked up.
package columnar

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"idio/data/memo"
)

// File is an open table, in groups of rows that can be read concurrently.
type File interface {
	Columns() []string
	Groups() int
	// Constant returns the text that every row of a group has in a column, or "" if that is not known.
	Constant(group, column int) string
	// Share is a group's part of the file, from 0 to 1.
	Share(group int) float64
	// RowsBefore counts the rows of the earlier groups.
	RowsBefore(group int) int
	Open(group int) (Group, error)
	Close() error
}

// Group is one group of rows.
type Group interface {
	Rows() int
	// Column returns a function that fills its argument with the codes of the next rows.
	Column(index int, coder *memo.Memo) (func(codes []uint32) error, error)
}

// Known reports whether a file's name is that of a table that this package reads.
func Known(path string) bool {
	return slices.Contains([]string{".parquet", ".pq", ".arrow", ".arrows", ".feather", ".ipc"}, strings.ToLower(filepath.Ext(path)))
}

// Open opens a Known file.
func Open(path string) (file File, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() {
		if err != nil {
			_ = f.Close()
		}
	}()
	defer Guard(&err)
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".p") {
		return openParquet(f, info.Size())
	}
	return openIPC(f, info.Size())
}

// Guard turns a decoder's panic on damaged bytes into an error, when deferred.
func Guard(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

func damaged(cause any) error {
	return fmt.Errorf("the file is cut short or damaged (%v); copy or write it again", cause)
}
