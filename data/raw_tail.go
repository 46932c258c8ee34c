package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"idio/data/memo"
	"idio/data/sheet"
)

// RawFile is one of the authors' raw files, read as it grows, in constant memory.
type RawFile struct {
	Path, Model string
	Stochastic  bool
	at          sheet.Position
}

// RawRow is a row of a RawFile. Its bytes are valid during the visit only.
type RawRow struct {
	Norm, Word []byte
	Reply      string
	Retry      bool
}

// RawFiles finds the authors' raw files at or below a path, by their names.
func RawFiles(path string) (files []*RawFile) {
	// The separator has a link to a folder followed. What can't be listed can't be watched.
	for _, root := range []string{path + string(filepath.Separator), path} {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if model, temperature, ok := rawRun(path); ok && filepath.Ext(path) == ".csv" {
				files = append(files, &RawFile{Path: path, Model: model, Stochastic: temperature > 0})
			}
			return nil
		})
		if len(files) > 0 {
			break
		}
	}
	return files
}

// ReadNew visits the whole rows that have been added since the last call.
func (f *RawFile) ReadNew(ctx context.Context, visit func(RawRow)) error {
	r, err := sheet.Open(f.Path, func(header []string) bool { return slices.Index(header, "raw_response") == rawReplyAt })
	if errors.Is(err, sheet.ErrEmpty) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	defer r.Close()
	if f.at.Offset > 0 {
		err = r.Seek(f.at)
	}
	for b := new(sheet.Block); err == nil && ctx.Err() == nil; {
		if err = r.Next(b); err != nil || b.Last {
			break
		}
		b.Split()
		field := func(s memo.Span) []byte { return sheet.Unquote(b.Text[s.From:s.To]) }
		for i := range b.Len() {
			if from, to := b.Records[i], b.Records[i+1]; to-from >= rawMinFields {
				fields := rawFields(b, from, to)
				text, retry := decodeReply(field(fields[rawReplyAt]))
				attempt := field(fields[rawMinFields])
				visit(RawRow{field(fields[rawReplyAt-2]), field(fields[rawReplyAt-1]), text, retry || len(attempt) == 1 && attempt[0] != '0'})
			}
		}
		f.at, _ = r.Position()
	}
	if err == nil || errors.Is(err, io.EOF) || errors.As(err, new(*sheet.UnclosedError)) {
		return ctx.Err()
	}
	return fmt.Errorf("%s: %w", f.Path, err)
}
