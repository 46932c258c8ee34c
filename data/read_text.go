package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"idio/data/memo"
	"idio/data/sheet"
)

var blocks = sync.Pool{New: func() any { return new(sheet.Block) }}

func (s *session) openSheet(f *input) (*sheet.Reader, error) {
	r, err := sheet.Open(f.path, func(header []string) bool {
		_, err := newLayout(f.path, header, s.Map)
		return err == nil
	})
	if none := (*sheet.NoHeaderError)(nil); errors.As(err, &none) {
		if _, cause := newLayout(f.path, none.Likely, s.Map); cause != nil {
			return nil, cause
		}
	}
	return r, err
}

// openText makes a text table or workbook into one part, read block by block.
func openText(s *session, f *input) ([]*part, error) {
	r, err := s.openSheet(f)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if f.layout, err = newLayout(f.path, r.Header, s.Map); err != nil {
		return nil, err
	}
	f.layout.separator = r.Separator
	if f.layout.legacyRows(len(r.Header)) {
		f.layout.column[roleAttempt] = rawMinFields // newer rows have it even under the old header
	}
	f.recovery = f.layout.origin == rawReplies && isRecovery(f.path)
	if f.layout.origin != rawReplies || !bytes.Equal(f.tail, tailOf(f.path, f.resume.Offset)) {
		f.restart()
	}
	p := &part{file: f, size: f.stamp.Size - f.resume.Offset, scan: func(run runner) error { return s.scanText(f, run) }}
	if !f.layout.has(roleNorm) {
		p.question = f.layout.constant[roleNorm]
	}
	return []*part{p}, nil
}

// tailOf returns the bytes just before an offset.
func tailOf(path string, offset int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	tail := make([]byte, min(offset, 1024))
	n, _ := file.ReadAt(tail, offset-int64(len(tail))) // a short read differs from what was kept
	return tail[:n]
}

func (s *session) scanText(f *input, run runner) error {
	r, err := s.openSheet(f)
	if err != nil {
		return err
	}
	defer r.Close()
	if f.resume.Offset > 0 {
		if err := r.Seek(f.resume); err != nil {
			return err
		}
	}
	seq, read := f.settled, f.resume.Offset
	for {
		b := blocks.Get().(*sheet.Block)
		err := r.Next(b)
		if err != nil {
			blocks.Put(b)
		}
		if cut := (*sheet.UnclosedError)(nil); errors.As(err, &cut) && f.layout.origin == rawReplies {
			s.noticeTorn(f, cut.Line)
			break
		} else if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		t := task{seq: seq, bytes: r.BytesRead() - read, do: func(w *worker) error {
			defer blocks.Put(b)
			return w.addBlock(b, len(r.Header))
		}}
		read += t.bytes
		seq += btoi(!b.Last)
		if !run(t) {
			return nil
		}
	}
	if at, seekable := r.Position(); seekable && s.keeps {
		f.resume, f.settled, f.tail = at, seq, tailOf(f.path, at.Offset)
	}
	return nil
}

func (s *session) noticeTorn(f *input, row int) {
	s.notice(fmt.Sprintf("%s ends in the middle of row %d, which is left out; the file may still be growing", f.path, row))
}

// addBlock codes and adds the records of a block, which should have width fields each.
func (w *worker) addBlock(b *sheet.Block, width int) error {
	b.Split()
	l := w.part.file.layout
	var read []role
	for r := range roles {
		if w.reads(r) {
			read = append(read, r)
		}
	}
	var records [batchRows]int32
	w.place = func(i int) int { return b.LineOf(int(records[i])) }
	legacy := l.legacyRows(width)
	for next := 0; next < b.Len(); {
		n := 0
		var failure error
		for ; n < batchRows && next < b.Len() && failure == nil; next++ {
			from, to := b.Records[next], b.Records[next+1]
			records[n] = int32(next)
			switch count := int(to - from); {
			case legacy && count >= rawMinFields:
				fields := rawFields(b, from, to)
				for _, r := range read {
					w.spans[r][n] = fields[l.column[r]]
				}
			case count == width || count > width && b.Blank(from+int32(width), to):
				ends := b.Ends[from : to+1]
				for _, r := range read {
					w.spans[r][n] = memo.Span{From: ends[l.column[r]] + 1, To: ends[l.column[r]+1]}
				}
			case b.Blank(from, to):
				continue
			case b.Last && l.origin == rawReplies:
				w.noticeTorn(w.part.file, b.Line)
				continue
			default:
				failure = &rowError{b.LineOf(next), sheet.WidthError(count, width, l.separator)}
				continue
			}
			n++
		}
		for _, r := range read {
			w.memo(r).Spans(b.Text, w.spans[r][:n], w.codes[r][:])
		}
		if err := w.add(n); err != nil {
			return err
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}
