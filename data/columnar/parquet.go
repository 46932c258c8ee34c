package columnar

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"idio/data/memo"
)

type parquetFile struct{ *file.Reader }

func openParquet(f *os.File, size int64) (File, error) {
	r, err := file.NewParquetReader(f)
	if err != nil {
		return nil, damaged(err)
	}
	for _, group := range r.MetaData().RowGroups {
		for _, column := range group.Columns {
			if column.GetMetaData().GetTotalCompressedSize() > size { // Arrow would allocate that much
				return nil, damaged("a column is longer than the file")
			}
		}
	}
	r.WriterVersion() // parsed on first use, which must not be concurrent
	return parquetFile{r}, nil
}

func (f parquetFile) Columns() []string {
	names := make([]string, f.MetaData().Schema.NumColumns())
	for i := range names {
		names[i] = f.MetaData().Schema.Column(i).Path()
	}
	return names
}

func (f parquetFile) Groups() int { return f.NumRowGroups() }

func (f parquetFile) Share(group int) float64 {
	return float64(f.MetaData().RowGroups[group].NumRows) / float64(max(f.NumRows(), 1))
}

func (f parquetFile) RowsBefore(group int) (rows int) {
	for _, g := range f.MetaData().RowGroups[:group] {
		rows += int(g.NumRows)
	}
	return rows
}

func (f parquetFile) Constant(group, column int) string {
	stats := f.MetaData().RowGroups[group].Columns[column].GetMetaData().GetStatistics()
	if stats == nil || f.MetaData().Schema.Column(column).PhysicalType() != parquet.Types.ByteArray ||
		!bytes.Equal(stats.MinValue, stats.MaxValue) || stats.GetNullCount() > 0 {
		return ""
	}
	return string(stats.MinValue)
}

func (f parquetFile) Open(group int) (Group, error) {
	return rowGroup{f.RowGroup(group), f.Reader}, nil
}

type rowGroup struct {
	*file.RowGroupReader
	file *file.Reader
}

func (g rowGroup) Rows() int { return int(g.NumRows()) }

func (g rowGroup) Column(index int, coder *memo.Memo) (func([]uint32) error, error) {
	column := g.file.MetaData().Schema.Column(index)
	if column.MaxRepetitionLevel() > 0 || column.MaxDefinitionLevel() > 1 {
		return nil, fmt.Errorf("the column %s is nested; write one plain value per row", column.Path())
	}
	pages, err := g.GetColumnPageReader(index)
	if err != nil {
		return nil, damaged(err)
	}
	c := &chunk{pages: pages, column: column, coder: coder, buffers: g.file.BufferPool(), left: g.Rows()}
	return c.read, nil
}

// chunk decodes one column of a row group. Arrow reads and unpacks the pages; their two
// common encodings are decoded here, straight into codes.
type chunk struct {
	pages   file.PageReader
	column  *schema.Column
	coder   *memo.Memo
	buffers *sync.Pool
	left    int // rows in the pages not yet opened

	dictionary []uint32
	rows       int     // left in this page
	levels     *hybrid // nil where this page has no nulls
	values     func([]uint32) error
	defined    []uint32
}

const byteStreamSplit = parquet.Encoding(9)

var identity = []uint32{0, 1}

func (c *chunk) read(codes []uint32) error {
	for len(codes) > 0 {
		for c.rows == 0 {
			if err := c.nextPage(); err != nil {
				return err
			}
		}
		part := codes[:min(len(codes), c.rows)]
		codes, c.rows = codes[len(part):], c.rows-len(part)
		if c.levels == nil {
			if err := c.values(part); err != nil {
				return err
			}
			continue
		}
		c.defined = slices.Grow(c.defined[:0], len(part))[:len(part)]
		c.levels.read(c.defined, identity)
		n := 0
		for _, d := range c.defined {
			n += int(d)
		}
		if err := c.values(part[:n]); err != nil {
			return err
		}
		for i := len(part) - 1; i >= n; i-- {
			if c.defined[i] == 0 {
				part[i] = c.coder.Text(nil)
			} else {
				n--
				part[i] = part[n]
			}
		}
	}
	return nil
}

func (c *chunk) nextPage() error {
	if !c.pages.Next() {
		return damaged(fmt.Sprint("a page is missing: ", c.pages.Err()))
	}
	page := c.pages.Page()
	data, n := page.Data(), int(page.NumValues())
	var levels []byte
	switch page := page.(type) {
	case *file.DictionaryPage:
		if n > 8*len(data) {
			return damaged("a dictionary is too short")
		}
		c.dictionary = make([]uint32, n)
		return c.decoder(data, n, parquet.Encodings.Plain)(c.dictionary)
	case *file.DataPageV2:
		skip := page.RepetitionLevelByteLen()
		levels, data = data[skip:skip+page.DefinitionLevelByteLen()], data[skip+page.DefinitionLevelByteLen():]
	default:
		if c.column.MaxDefinitionLevel() > 0 {
			end := 4 + binary.LittleEndian.Uint32(data)
			levels, data = data[4:end], data[end:]
		}
	}
	if c.left -= n; c.left < 0 {
		return damaged("a page has too many rows")
	}
	c.rows, c.levels = n, nil
	if c.column.MaxDefinitionLevel() > 0 && !allOnes(levels, n) {
		c.levels = &hybrid{data: levels, width: 1}
	}
	c.values = c.decoder(data, n, parquet.Encoding(page.Encoding()))
	return nil
}

// decoder returns a reader of a page's values, of which there are at most n.
func (c *chunk) decoder(data []byte, n int, encoding parquet.Encoding) func([]uint32) error {
	switch {
	case len(data) == 0:
		return func(codes []uint32) error {
			if len(codes) > 0 {
				return damaged("a page is empty")
			}
			return nil
		}
	case encoding == parquet.Encodings.RLEDict || encoding == parquet.Encodings.PlainDict:
		indices := hybrid{data: data[1:], width: uint(data[0])}
		return func(codes []uint32) error {
			indices.read(codes, c.dictionary)
			return nil
		}
	case encoding == parquet.Encodings.Plain && c.column.PhysicalType() == parquet.Types.ByteArray:
		var spans [512]memo.Span
		at := int32(0)
		return func(codes []uint32) error {
			for part := range slices.Chunk(codes, len(spans)) {
				for i := range part {
					spans[i].From = at + 4
					at += 4 + int32(binary.LittleEndian.Uint32(data[at:]))
					spans[i].To = at
				}
				c.coder.Spans(data[:len(data):len(data)], spans[:len(part)], part)
			}
			return nil
		}
	case encoding == byteStreamSplit: // which Arrow v17 lacks: the first byte of every value, then the second, and so on
		size := c.column.PhysicalType().ByteSize()
		plain, count := make([]byte, len(data)), len(data)/size
		for i, b := range data {
			plain[i%count*size+i/count] = b
		}
		data, encoding = plain, parquet.Encodings.Plain
	}
	return c.arrowDecoder(data, n, encoding)
}

// onePage feeds a single page to Arrow's column reader.
type onePage struct {
	file.PageReader
	page file.Page
	used bool
}

func (p *onePage) Page() file.Page { return p.page }
func (p *onePage) Err() error      { return nil }
func (p *onePage) Next() bool {
	first := !p.used
	p.used = true
	return first
}

func (c *chunk) arrowDecoder(data []byte, n int, encoding parquet.Encoding) func([]uint32) error {
	page := file.NewDataPageV1(memory.NewBufferBytes(data), int32(n), encoding, parquet.Encodings.RLE, parquet.Encodings.RLE, int32(len(data)))
	required := schema.NewColumn(c.column.SchemaNode().(*schema.PrimitiveNode), 0, 0)
	scale := 1.0
	if decimal, ok := c.column.LogicalType().(*schema.DecimalLogicalType); ok {
		for range decimal.Scale() {
			scale *= 10
		}
	}
	switch r := file.NewColumnReader(required, &onePage{page: page}, memory.DefaultAllocator, c.buffers).(type) {
	case *file.Int32ColumnChunkReader:
		return batches(r.ReadBatch, func(v int32) uint32 { return c.coder.Number(float64(v) / scale) })
	case *file.Int64ColumnChunkReader:
		return batches(r.ReadBatch, func(v int64) uint32 { return codeInteger(c.coder, v, scale) })
	case *file.Float32ColumnChunkReader:
		return batches(r.ReadBatch, func(v float32) uint32 { return c.coder.Number(float64(v)) })
	case *file.Float64ColumnChunkReader:
		return batches(r.ReadBatch, c.coder.Number)
	case *file.BooleanColumnChunkReader:
		return batches(r.ReadBatch, codeTruth(c.coder))
	case *file.ByteArrayColumnChunkReader:
		return batches(r.ReadBatch, func(v parquet.ByteArray) uint32 { return c.coder.Text(v) })
	}
	return func([]uint32) error {
		return fmt.Errorf("the column %s is of type %s; write it as text or a plain number", c.column.Path(), c.column.PhysicalType())
	}
}

func codeTruth(coder *memo.Memo) func(bool) uint32 {
	yes, no := coder.Text([]byte("TRUE")), coder.Text([]byte("FALSE"))
	return func(v bool) uint32 {
		if v {
			return yes
		}
		return no
	}
}

// codeInteger keeps apart the ids that are too large for a float64.
func codeInteger(coder *memo.Memo, v int64, scale float64) uint32 {
	if scale == 1 && (v > 1<<53 || v < -1<<53) {
		return coder.Text(fmt.Append(nil, v))
	}
	return coder.Number(float64(v) / scale)
}

func batches[T any](read func(int64, []T, []int16, []int16) (int64, int, error), code func(T) uint32) func([]uint32) error {
	var values []T
	return func(codes []uint32) error {
		values = slices.Grow(values[:0], len(codes))[:len(codes)]
		if _, n, err := read(int64(len(codes)), values, nil, nil); err != nil || n < len(codes) {
			return fmt.Errorf("a page can't be decoded (%v); write the file again with default encodings", fmt.Sprint(err))
		}
		for i, v := range values {
			codes[i] = code(v)
		}
		return nil
	}
}
