// Package sheet reads tables of text as people save them: separated by commas, tabs,
// semicolons or bars, with titles above the header, packed, or in a workbook. It hands out
// blocks of whole records, so that they can be parsed on every core.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	blockSize  = 512 << 10
	maxRecord  = 16 << 20
	sampleSize = 64 << 10 // the header lies within this many bytes
	sampleRows = 50       // and this many records
)

// ErrEmpty is the error for a file with nothing in it.
var ErrEmpty = errors.New("the file is empty")

// NoHeaderError says that no record was taken for a header.
type NoHeaderError struct {
	Likely []string // the record that looks most like one
}

func (e *NoHeaderError) Error() string { return "no header row" }

// Reader reads one table.
type Reader struct {
	Header    []string
	Separator byte

	file    *os.File
	text    io.Reader
	direct  bool // text is the file itself
	newline byte
	pending []byte // read, but not yet handed out
	at      Position
	read    counter
}

// Position is a place between two records.
type Position struct {
	Offset int64 // in the decoded text
	Line   int
}

type counter struct {
	io.Reader
	n atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n.Add(int64(n))
	return n, err
}

// Open finds the first record that isHeader accepts, and is ready to read what follows it.
func Open(path string, isHeader func([]string) bool) (*Reader, error) {
	return open(path, isHeader, false)
}

// OpenList is Open, but reads a file without such a header as one nameless column, if it is
// a .txt file or has no separators.
func OpenList(path string, isHeader func([]string) bool) (*Reader, error) {
	return open(path, isHeader, true)
}

func open(path string, isHeader func([]string) bool, orList bool) (*Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	r := &Reader{file: f, read: counter{Reader: f}}
	if err := r.start(isHeader, orList); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return r, nil
}

func (r *Reader) start(isHeader func([]string) bool, orList bool) error {
	tables, err := texts(r.file, &r.read)
	if err != nil {
		return err
	}
	failure := ErrEmpty
	for _, text := range tables {
		sample, err := readSample(text)
		if err != nil {
			return damaged(err)
		}
		if len(bytes.TrimSpace(sample)) == 0 {
			continue
		}
		found := r.Header != nil
		likely, ok := r.findHeader(sample, isHeader)
		if !ok && !found && orList && (filled(likely) == 1 || filepath.Ext(r.file.Name()) == ".txt") {
			r.Header, r.Separator, r.newline, r.pending, r.at, ok = []string{""}, '\t', newlineOf(sample), sample, Position{Line: 1}, true
		}
		if !ok {
			failure = &NoHeaderError{likely}
		} else if found {
			return errors.New("more than one sheet has such a table; save each as a file of its own")
		} else {
			r.text = text
			// Text that needs no decoding is read straight from the file.
			onDisk := make([]byte, len(sample))
			if n, _ := r.file.ReadAt(onDisk, 0); bytes.Equal(onDisk[:n], sample) {
				r.direct = r.Seek(r.at) == nil
			}
		}
	}
	if r.Header == nil {
		return failure
	}
	return nil
}

// readSample reads enough of a table to hold its header.
func readSample(text io.Reader) (sample []byte, err error) {
	for size := 4 << 10; size <= sampleSize; size *= 4 {
		have := len(sample)
		sample = slices.Grow(sample, size-have)[:size]
		n, err := fill(text, sample[have:])
		if sample = sample[:have+n]; err != nil || have+n < size || bytes.Count(sample, []byte{'\n'}) > sampleRows+1 {
			return sample, err
		}
	}
	return sample, nil
}

func damaged(err error) error {
	return fmt.Errorf("the file is cut short or damaged (%w); copy it again", err)
}

// findHeader tries each separator on the start of a table, and keeps the widest header.
func (r *Reader) findHeader(sample []byte, isHeader func([]string) bool) (likely []string, ok bool) {
	newline := newlineOf(sample)
	for _, separator := range []byte(",\t;|") {
		if separator != ',' && bytes.IndexByte(sample, separator) < 0 {
			continue
		}
		b := Block{Text: append(slices.Clip(sample), newline), Line: 1, separator: separator, newline: newline}
		b.Split()
		for record := range min(b.Len(), sampleRows) {
			fields := b.Strings(record, nil)
			if ok && len(fields) <= len(r.Header) {
				continue
			}
			if filled(fields) > filled(likely) {
				likely = fields
			}
			if !isHeader(fields) {
				continue
			}
			// R's write.table leaves its column of row names out of the header.
			if record+1 < b.Len() {
				if next := b.Strings(record+1, nil); len(next) == len(fields)+1 && next[0] == "1" {
					fields = slices.Insert(fields, 0, "")
				}
			}
			end := min(int(b.Ends[b.Records[record+1]])+1, len(sample))
			r.Header, r.Separator, r.newline, r.pending = fields, separator, newline, sample[end:]
			r.at, ok = Position{int64(end), b.LineOf(record + 1)}, true
			break
		}
	}
	return likely, ok
}

func newlineOf(sample []byte) byte {
	if !bytes.Contains(sample, []byte{'\n'}) && bytes.Contains(sample, []byte{'\r'}) {
		return '\r'
	}
	return '\n'
}

func filled(fields []string) int {
	return len(slices.DeleteFunc(slices.Clone(fields), func(s string) bool { return s == "" }))
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

// BytesRead is how much of the file has been read.
func (r *Reader) BytesRead() int64 { return r.read.n.Load() }

// Position is the end of the records handed out, not counting a Last one. It can be gone
// back to only if the file is plain text.
func (r *Reader) Position() (at Position, seekable bool) { return r.at, r.direct }

// Seek goes to a seekable Position that a reader of the same file gave.
func (r *Reader) Seek(to Position) error {
	_, err := r.file.Seek(to.Offset, io.SeekStart)
	if err == nil {
		r.text, r.pending, r.at = &r.read, nil, to
		r.read.n.Store(to.Offset)
	}
	return err
}

// Next fills b, reusing its memory, or returns io.EOF.
func (r *Reader) Next(b *Block) error {
	*b = Block{Text: append(b.Text[:0], r.pending...), Ends: b.Ends, Records: b.Records[:0],
		Line: r.at.Line, separator: r.Separator, newline: r.newline}
	for {
		have, want := len(b.Text), max(blockSize, len(b.Text))
		b.Text = slices.Grow(b.Text, want+1)
		n, err := fill(r.text, b.Text[have:have+want])
		if err != nil {
			return damaged(err)
		}
		b.Text = b.Text[:have+n]
		end := bytes.LastIndexByte(b.Text, r.newline) + 1
		if bytes.IndexByte(b.Text, '"') >= 0 {
			b.Records = b.Records[:0]
			b.Split()
			end = int(b.Ends[len(b.Ends)-1]) + 1
		}
		switch {
		case r.at.Offset > maxText:
			return errors.New("the text is over the limit of 1 TiB; split it into several files")
		case end > 0:
			b.Text, r.pending = b.Text[:end], append(r.pending[:0], b.Text[end:]...)
			r.at = Position{r.at.Offset + int64(end), r.at.Line + bytes.Count(b.Text, []byte{r.newline})}
			return nil
		case len(b.Text) > maxRecord:
			return fmt.Errorf("row %d is over the limit of 16 MiB; look there for a quote that is never closed", b.Line)
		case n < want && len(b.Text) == 0:
			return io.EOF
		case n < want:
			b.Text, b.Records, b.Last = append(b.Text, r.newline), b.Records[:0], true
			r.pending, r.text = nil, bytes.NewReader(nil)
			if b.Split(); b.Len() == 0 {
				return &UnclosedError{b.Line}
			}
			return nil
		}
	}
}

// fill is io.ReadFull, but tells the plain end of the text from a packed stream cut short.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// UnclosedError says that the file ends inside a quoted field.
type UnclosedError struct{ Line int }

func (e *UnclosedError) Error() string {
	return fmt.Sprintf("row %d opens a quote that is never closed; close it, or write a quote in a word as \"\" inside quotes", e.Line)
}

// Each visits the remaining records that are not blank, and adds the row to an error from visit.
func (r *Reader) Each(visit func(fields []string) error) error {
	var b Block
	var fields []string
	for {
		if err := r.Next(&b); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		b.Split()
		for record := range b.Len() {
			if b.Blank(b.Records[record], b.Records[record+1]) {
				continue
			}
			fields = b.Strings(record, fields)
			if err := visit(fields); err != nil {
				return fmt.Errorf("row %d: %w", b.LineOf(record), err)
			}
		}
	}
}

// CheckWidth reports a record that doesn't have the header's number of fields.
func (r *Reader) CheckWidth(fields []string) error {
	if len(fields) < len(r.Header) || strings.Join(fields[len(r.Header):], "") != "" {
		return WidthError(len(fields), len(r.Header), r.Separator)
	}
	return nil
}

// WidthError is the error for a record with the wrong number of fields.
func WidthError(has, want int, separator byte) error {
	return fmt.Errorf("it has %d fields where the header has %d; put quotes around text that holds %q, and delete notes and cut rows", has, want, separator)
}
