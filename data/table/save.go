package table

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// Save writes the table to path, in the format that its ending names: .json, .parquet,
// .tsv, or else CSV; .gz after a text format compresses it.
func (t Table) Save(path string) error { return t.SaveContext(context.Background(), path) }

// SaveContext is Save, but leaves no file if the context ends first.
func (t Table) SaveContext(ctx context.Context, path string) error {
	return WriteFile(path, func(w io.Writer) error {
		return cmp.Or(t.Watched(ctx, func(float64) {}).WriteAs(w, strings.ToLower(path)), ctx.Err())
	})
}

// WriteAs writes the format that the ending of name asks for, as Save does.
func (t Table) WriteAs(w io.Writer, name string) error {
	switch filepath.Ext(name) {
	case ".gz":
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		return errors.Join(t.WriteAs(packed, strings.TrimSuffix(name, ".gz")), packed.Close())
	case ".json":
		return t.WriteJSON(w)
	case ".parquet":
		return t.WriteParquet(w)
	case ".tsv":
		return t.writeSeparated(w, '\t')
	}
	return t.WriteCSV(w)
}

// WriteFile makes path appear whole, or not at all. A device or pipe is written in place.
func WriteFile(path string, write func(io.Writer) error) error {
	err := writeFile(path, write)
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		return fmt.Errorf("can't write %s: %w", path, cause.Err)
	}
	return err
}

func writeFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = f.Cleanup() }()
	if err := write(f); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// Replaces reports whether writing to path would replace one of these files, under any name.
func Replaces(path string, files []string) bool {
	target, err := os.Stat(path)
	return err == nil && target.Mode().IsRegular() && slices.ContainsFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && os.SameFile(info, target)
	})
}

// WriteBytes is WriteFile for content that is at hand.
func WriteBytes(path string, content []byte) error {
	return WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
