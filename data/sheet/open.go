package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxText     = 1 << 40 // bytes of one file, unpacked
	maxWorkbook = 1 << 30 // bytes of a workbook, unpacked
)

// Decode turns text with a byte order mark, UTF-16 too, into plain UTF-8.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Known reports whether a file's name is that of a table that this package reads.
func Known(path string) bool {
	ending := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	return slices.Contains([]string{".csv", ".tsv", ".txt", ".xlsx"}, ending)
}

// texts returns the tables in a file as UTF-8 text: one, or one for each sheet of a workbook.
func texts(f *os.File, raw io.Reader) ([]io.Reader, error) {
	switch strings.ToLower(filepath.Ext(f.Name())) {
	case ".gz":
		unpacked, err := gzip.NewReader(bufio.NewReaderSize(raw, 64<<10))
		if err != nil {
			return nil, fmt.Errorf("not a whole gzip file (%w); copy it again", err)
		}
		return []io.Reader{Decode(unpacked)}, nil
	case ".xlsx":
		return workbook(raw)
	case ".zip":
		return archived(f)
	}
	return []io.Reader{Decode(raw)}, nil
}

func archived(f *os.File) ([]io.Reader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%w; copy it again", err)
	}
	var all []io.Reader
	for _, member := range archive.File {
		if Known(member.Name) && !strings.HasPrefix(filepath.Base(member.Name), ".") {
			r, err := member.Open()
			if err != nil {
				return nil, err
			}
			all = append(all, Decode(r))
		}
	}
	return all, nil
}

func workbook(r io.Reader) ([]io.Reader, error) {
	book, err := excelize.OpenReader(r, excelize.Options{UnzipSizeLimit: maxWorkbook})
	if err != nil {
		return nil, fmt.Errorf("can't be read as a workbook (%w); save it again, or as CSV", err)
	}
	defer book.Close()
	var all []io.Reader
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name, excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		// The words TRUE and FALSE are stored as truth values, whose raw form is a digit.
		shown, err := book.GetRows(name)
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		out, width := csv.NewWriter(&text), 0
		for r, row := range rows {
			for c := 0; r < len(shown) && c < min(len(row), len(shown[r])); c++ {
				if cell := shown[r][c]; cell == "TRUE" || cell == "FALSE" {
					row[c] = cell
				}
			}
			width = max(width, len(row))
			err = errors.Join(err, out.Write(append(row, make([]string, width-len(row))...)))
		}
		if out.Flush(); err != nil {
			return nil, err
		}
		all = append(all, &text)
	}
	return all, nil
}
