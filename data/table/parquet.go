package table

import (
	"io"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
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

// newParquetWriter gives a dictionary to each column whose first values repeat.
func (t Table) newParquetWriter(w io.Writer, first []columnBuffer) *file.Writer {
	fields := make(schema.FieldList, len(t.Columns))
	options := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryPageSizeLimit(16 << 20), parquet.WithBatchSize(1 << 14)}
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
	texts   []parquet.ByteArray
	bytes   []byte // backs texts
	counts  []int64
	numbers []float64
	defined []int16
}

func (b *columnBuffer) add(kind Kind, v *Value) {
	switch {
	case kind == Text && len(b.texts) > 0 && string(b.texts[len(b.texts)-1]) == v.Text:
		b.texts = append(b.texts, b.texts[len(b.texts)-1])
	case kind == Text:
		b.bytes = append(b.bytes, v.Text...)
		b.texts = append(b.texts, b.bytes[len(b.bytes)-len(v.Text):])
	case math.IsNaN(v.Number):
		b.defined = append(b.defined, 0)
	case kind == Count:
		b.counts, b.defined = append(b.counts, int64(v.Number)), append(b.defined, 1)
	default:
		b.numbers, b.defined = append(b.numbers, v.Number), append(b.defined, 1)
	}
}

func writeGroup(out *file.Writer, group []columnBuffer) error {
	rows := out.AppendRowGroup()
	for i, b := range group {
		column, err := rows.NextColumn()
		switch column := column.(type) {
		case *file.ByteArrayColumnChunkWriter:
			_, err = column.WriteBatch(b.texts, nil, nil)
		case *file.Int64ColumnChunkWriter:
			_, err = column.WriteBatch(b.counts, b.defined, nil)
		case *file.Float64ColumnChunkWriter:
			_, err = column.WriteBatch(b.numbers, b.defined, nil)
		}
		if err != nil {
			return err
		}
		group[i] = columnBuffer{b.texts[:0], b.bytes[:0], b.counts[:0], b.numbers[:0], b.defined[:0]}
	}
	return rows.Close()
}
