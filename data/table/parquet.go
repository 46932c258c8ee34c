package table

import (
	"io"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"golang.org/x/sync/errgroup"
)

const groupRows = 1 << 18

// WriteParquet writes Snappy-compressed Parquet, with null for unknown.
func (t Table) WriteParquet(w io.Writer) error {
	var out *file.Writer
	// One row group is encoded while the next is filled.
	var encoding errgroup.Group
	group, spare := make([]columnBuffer, len(t.Columns)), make([]columnBuffer, len(t.Columns))
	flush := func() error {
		if out == nil {
			out = t.newParquetWriter(w, group)
		}
		full, err := group, encoding.Wait()
		if group, spare = spare, group; err == nil {
			encoding.Go(func() error { return writeGroup(out, full) })
		}
		return err
	}
	n := 0
	for row := range t.Rows {
		for i := range row {
			group[i].add(t.Columns[i].Kind, &row[i])
		}
		if n++; n%groupRows == 0 {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if n == 0 {
		return t.newParquetWriter(w, group).Close()
	}
	if n%groupRows != 0 {
		_ = flush() // Wait returns its error again
	}
	if err := encoding.Wait(); err != nil {
		return err
	}
	return out.Close()
}

// newParquetWriter gives a dictionary to text, to counts, and to numbers whose first values repeat.
func (t Table) newParquetWriter(w io.Writer, first []columnBuffer) *file.Writer {
	fields := make(schema.FieldList, len(t.Columns))
	options := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryPageSizeLimit(16 << 20), parquet.WithBatchSize(groupRows)}
	for i, c := range t.Columns {
		switch c.Kind {
		case Text:
			fields[i] = schema.MustPrimitive(schema.NewPrimitiveNodeLogical(c.Name,
				parquet.Repetitions.Required, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1))
		case Count:
			fields[i] = schema.NewInt64Node(c.Name, parquet.Repetitions.Optional, -1)
		default:
			fields[i] = schema.NewFloat64Node(c.Name, parquet.Repetitions.Optional, -1)
			sample := slices.Sorted(slices.Values(first[i].numbers[:min(len(first[i].numbers), 4096)]))
			options = append(options, parquet.WithDictionaryFor(c.Name, len(slices.Compact(sample)) <= 32))
		}
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	// The writer would close w if it could.
	return file.NewParquetWriter(struct{ io.Writer }{w}, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
}

type columnBuffer struct {
	// Text is numbered here, since Arrow's encoder would allocate for each row.
	indices []int32
	texts   []string
	indexOf map[string]int32

	counts  []int64
	numbers []float64
	defined []int16
}

func (b *columnBuffer) add(kind Kind, v *Value) {
	switch {
	case kind == Text:
		b.indices = append(b.indices, b.index(v.Text))
	case math.IsNaN(v.Number):
		b.defined = append(b.defined, 0)
	case kind == Count:
		b.counts, b.defined = append(b.counts, int64(v.Number)), append(b.defined, 1)
	default:
		b.numbers, b.defined = append(b.numbers, v.Number), append(b.defined, 1)
	}
}

func (b *columnBuffer) index(text string) int32 {
	if n := len(b.indices); n == 0 {
		b.indexOf = make(map[string]int32, cap(b.texts))
	} else if last := b.indices[n-1]; b.texts[last] == text {
		return last
	}
	i, known := b.indexOf[text]
	if !known {
		i = int32(len(b.texts))
		b.indexOf[text], b.texts = i, append(b.texts, text)
	}
	return i
}

func (b *columnBuffer) writeTexts(column *file.ByteArrayColumnChunkWriter) error {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(b.texts, nil)
	encoder := column.CurrentEncoder().(interface{ PutDictionary(arrow.Array) error })
	if err := encoder.PutDictionary(builder.NewArray()); err != nil {
		return err
	}
	// Readers skip row groups by their least and greatest text.
	stats := column.PageStatistics().(*metadata.ByteArrayStatistics)
	stats.SetMinMax([]byte(slices.Min(b.texts)), []byte(slices.Max(b.texts)))
	stats.IncNumValues(int64(len(b.indices)))
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(b.indices))}
	return column.WriteDictIndices(array.NewInt32Data(array.NewData(arrow.PrimitiveTypes.Int32, len(b.indices), buffers, nil, 0, 0)), nil, nil)
}

func writeGroup(out *file.Writer, group []columnBuffer) error {
	rows := out.AppendRowGroup()
	for i, b := range group {
		column, err := rows.NextColumn()
		switch column := column.(type) {
		case *file.ByteArrayColumnChunkWriter:
			err = b.writeTexts(column)
		case *file.Int64ColumnChunkWriter:
			_, err = column.WriteBatch(b.counts, b.defined, nil)
		case *file.Float64ColumnChunkWriter:
			_, err = column.WriteBatch(b.numbers, b.defined, nil)
		}
		if err != nil {
			return err
		}
		group[i] = columnBuffer{b.indices[:0], b.texts[:0], nil, b.counts[:0], b.numbers[:0], b.defined[:0]}
	}
	return rows.Close()
}
