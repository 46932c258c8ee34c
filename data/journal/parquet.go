package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"github.com/zeebo/xxh3"

	"idio/data/table"
)

const (
	formatKey = "idio.format"
	sumKey    = "idio.xxh3"
	blankSum  = "0000000000000000"
	readBatch = 512
	shortLine = 280 // bytes of an attempt in an open part
)

// Finish turns an open part, which nobody may be writing, into Parquet.
func (p Part) Finish() error {
	if !p.Finished {
		rows := make([]Attempt, 0, partBytes/shortLine)
		head, err := readOpen(p.Path(), &Cursor{}, func(a *Attempt) { rows = append(rows, *a) })
		if errors.Is(err, fs.ErrNotExist) { // another worker was quicker
			return nil
		} else if err == nil && len(rows) > 0 {
			err = table.WriteFile(p.Name+finishedEnding, func(w io.Writer) error { return writeParquet(w, head, rows) })
		}
		if err != nil {
			return err
		}
	}
	if err := os.Remove(p.Name + openEnding); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// writeParquet repeats the header in every row, so that a part needs nothing beside it.
func writeParquet(w io.Writer, head header, rows []Attempt) error {
	constant := func(name, value string) column { return text(name, 0, func(*Attempt) *string { return &value }) }
	all := slices.Concat(
		[]column{constant("model", head.Model), constant("norm", head.Question), constant("condition", head.Condition)},
		columns, []column{constant("settings", string(head.Settings))})
	nodes := make(schema.FieldList, len(all))
	for i, c := range all {
		// A schema takes its nodes over, and parts are finished in parallel.
		node := *c.node.(*schema.PrimitiveNode)
		nodes[i] = &node
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Zstd), parquet.WithStats(false),
		parquet.WithDictionaryFor("seed", false), parquet.WithDictionaryFor("time", false),
		parquet.WithDictionaryPageSizeLimit(1<<30)) // text outside a dictionary is not safe to read in batches
	// The Parquet writer panics on a failed write, so it gets a buffer.
	var buffer bytes.Buffer
	out := file.NewParquetWriter(&buffer, schema.MustGroup(schema.NewGroupNode("schema", required, nodes, -1)), file.WithWriterProps(properties))
	group := out.AppendRowGroup()
	for _, c := range all {
		chunk, err := group.NextColumn()
		if err == nil {
			err = c.write(chunk, rows)
		}
		if err != nil {
			return err
		}
	}
	if err := errors.Join(group.Close(), out.AppendKeyValueMetadata(formatKey, strconv.Itoa(Format)),
		out.AppendKeyValueMetadata(sumKey, blankSum), out.Close()); err != nil {
		return err
	}
	content := buffer.Bytes()
	copy(content[bytes.LastIndex(content, []byte(blankSum)):], checksum(content))
	_, err := w.Write(content)
	return err
}

// checksum is taken of a whole part, with blankSum in its own place.
func checksum(content []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(content)) }

// intact reports whether a part has the checksum that it states, which it blanks.
func intact(content []byte, sum string) bool {
	copy(content[bytes.LastIndex(content, []byte(sum)):], blankSum)
	return checksum(content) == sum
}

func readFinished(path string, at *Cursor, fields Fields, visit func(*Attempt)) (err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	damaged := func(cause any) error {
		return fmt.Errorf("%s is damaged (%v); restore it, or move it out of the study and elicit again", path, cause)
	}
	defer func() {
		// The Parquet reader panics on some damage.
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	in, err := file.NewParquetReader(bytes.NewReader(content))
	if err != nil {
		return damaged(err)
	}
	defer in.Close()
	keys := in.MetaData().KeyValueMetadata()
	if stored := keys.FindValue(formatKey); stored != nil {
		format, _ := strconv.Atoi(*stored)
		if err := checkFormat(path, format); err != nil {
			return err
		}
	}
	if sum := keys.FindValue(sumKey); sum != nil && !intact(content, *sum) {
		return damaged("it has changed since it was written")
	}
	row := 0
	for i := range in.NumRowGroups() {
		err := readGroup(in.RowGroup(i), fields, func(a *Attempt) {
			if row++; row > at.Attempts {
				visit(a)
				at.Attempts++
			}
		})
		if err != nil {
			return damaged(err)
		}
	}
	if int64(row) != in.NumRows() {
		return damaged("its counts of rows disagree")
	}
	return nil
}

func readGroup(group *file.RowGroupReader, fields Fields, visit func(*Attempt)) (err error) {
	readers := make([]file.ColumnChunkReader, len(columns))
	for i, c := range columns {
		if c.fields != 0 && c.fields&fields == 0 {
			continue
		}
		if readers[i], err = group.Column(group.MetaData().Schema.ColumnIndexByName(c.node.Name())); err != nil {
			return err
		}
	}
	batch := make([]Attempt, readBatch)
	for left := int(group.NumRows()); left > 0; left -= readBatch {
		rows := batch[:min(left, readBatch)]
		for i := range rows {
			rows[i].Rating, rows[i].PromptTokens, rows[i].CompletionTokens = nil, -1, -1 // what null leaves
		}
		for i, reader := range readers {
			if reader != nil {
				if err := columns[i].read(reader, rows); err != nil {
					return err
				}
			}
		}
		for i := range rows {
			visit(&rows[i])
		}
	}
	return nil
}
