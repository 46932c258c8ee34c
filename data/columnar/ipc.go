package columnar

import (
	"bufio"
	"fmt"
	"os"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"idio/data/memo"
)

// ipcFile is an Arrow file, whose record batches are read as needed, or a stream, which
// has no index and is read whole.
type ipcFile struct {
	*os.File
	schema  *arrow.Schema
	batches int
	batch   func(int) (arrow.Record, error)

	dictionaries sync.Map // the codes of the last dictionary that each coder met
}

// modest refuses a buffer that only a damaged length could ask for, since running out of memory can't be recovered from.
type modest struct {
	memory.Allocator
	most int64
}

func (m modest) Allocate(size int) []byte {
	if int64(size) > m.most {
		panic("a length is far beyond the file's size")
	}
	return m.Allocator.Allocate(size)
}

func openIPC(f *os.File, size int64) (File, error) {
	within := ipc.WithAllocator(modest{memory.DefaultAllocator, 1<<30 + 256*size})
	if r, err := ipc.NewFileReader(f, within); err == nil {
		return &ipcFile{File: f, schema: r.Schema(), batches: r.NumRecords(), batch: r.RecordAt}, nil
	}
	if _, err := f.Seek(0, 0); err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(f)
	if start, _ := buffered.Peek(4); string(start) != "\xff\xff\xff\xff" {
		return nil, damaged("it is no whole Arrow file or stream")
	}
	stream, err := ipc.NewReader(buffered, within)
	if err != nil {
		return nil, damaged(err)
	}
	var records []arrow.Record
	for stream.Next() {
		stream.Record().Retain()
		records = append(records, stream.Record())
	}
	if stream.Err() != nil {
		return nil, damaged(stream.Err())
	}
	return &ipcFile{File: f, schema: stream.Schema(), batches: len(records),
		batch: func(i int) (arrow.Record, error) { return records[i], nil }}, nil
}

func (f *ipcFile) Columns() (names []string) {
	for _, field := range f.schema.Fields() {
		names = append(names, field.Name)
	}
	return names
}

func (f *ipcFile) Groups() int              { return f.batches }
func (f *ipcFile) Share(int) float64        { return 1 / float64(f.batches) }
func (f *ipcFile) Constant(int, int) string { return "" }

func (f *ipcFile) RowsBefore(group int) (rows int) {
	for i := range group {
		if record, err := f.batch(i); err == nil {
			rows += int(record.NumRows())
		}
	}
	return rows
}

func (f *ipcFile) Open(group int) (Group, error) {
	record, err := f.batch(group)
	if err != nil {
		return nil, damaged(err)
	}
	return recordBatch{record, f}, nil
}

type recordBatch struct {
	record arrow.Record
	file   *ipcFile
}

func (b recordBatch) Rows() int { return int(b.record.NumRows()) }

func (b recordBatch) Column(index int, coder *memo.Memo) (func([]uint32) error, error) {
	column := b.record.Column(index)
	code := b.file.valueCoder(column, coder)
	if code == nil {
		return nil, fmt.Errorf("the column %s is of type %s; write it as text or a plain number", b.record.ColumnName(index), column.DataType())
	}
	row := 0
	return func(codes []uint32) error {
		for i := range codes {
			codes[i] = code(row + i)
		}
		row += len(codes)
		return nil
	}, nil
}

// valueCoder returns a function from a row to its code, or nil for an unusable type.
func (f *ipcFile) valueCoder(column arrow.Array, coder *memo.Memo) func(int) uint32 {
	var code func(int) uint32
	switch column := column.(type) {
	case *array.Dictionary:
		if codes := f.dictionary(column.Dictionary(), coder); codes != nil {
			code = func(i int) uint32 { return codes[column.GetValueIndex(i)] }
		}
	case interface{ Value(int) string }:
		var text []byte
		code = func(i int) uint32 {
			text = append(text[:0], column.Value(i)...)
			return coder.Text(text)
		}
	case *array.Boolean:
		truth := codeTruth(coder)
		code = func(i int) uint32 { return truth(column.Value(i)) }
	case *array.Int64:
		code = func(i int) uint32 { return codeInteger(coder, column.Value(i), 1) }
	case *array.Int32:
		code = numbers(coder, column.Int32Values())
	case *array.Int8:
		code = numbers(coder, column.Int8Values())
	case *array.Float32:
		code = numbers(coder, column.Float32Values())
	case *array.Float64:
		code = numbers(coder, column.Float64Values())
	default:
		if id := column.DataType().ID(); arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id) {
			code = func(i int) uint32 { return coder.Text([]byte(column.ValueStr(i))) }
		}
	}
	if code == nil || column.NullN() == 0 {
		return code
	}
	return func(i int) uint32 {
		if column.IsNull(i) {
			return coder.Text(nil)
		}
		return code(i)
	}
}

func numbers[T int8 | int32 | float32 | float64](coder *memo.Memo, values []T) func(int) uint32 {
	return func(i int) uint32 { return coder.Number(float64(values[i])) }
}

type codedDictionary struct {
	data  arrow.ArrayData
	codes []uint32
}

func (f *ipcFile) dictionary(values arrow.Array, coder *memo.Memo) []uint32 {
	if last, ok := f.dictionaries.Load(coder); ok && last.(codedDictionary).data == values.Data() {
		return last.(codedDictionary).codes
	}
	code := f.valueCoder(values, coder)
	if code == nil {
		return nil
	}
	codes, marks := make([]uint32, values.Len()), uint32(0)
	for i := range codes {
		codes[i] = code(i)
		marks |= codes[i]
	}
	if marks&memo.Transient == 0 {
		f.dictionaries.Store(coder, codedDictionary{values.Data(), codes})
	}
	return codes
}
