package journal

import (
	"errors"
	"unsafe"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// column ties a field of Attempt to a column of a finished part.
type column struct {
	node   schema.Node
	fields Fields // the reader that needs it; 0 for all
	write  func(file.ColumnChunkWriter, []Attempt) error
	read   func(file.ColumnChunkReader, []Attempt) error
}

var columns = []column{
	text("word", 0, func(a *Attempt) *string { return &a.Word }),
	count("rep", 0, func(a *Attempt) *int { return &a.Rep }),
	count("attempt", Replies|Progress, func(a *Attempt) *int { return &a.Attempt }),
	count("stage", Progress, func(a *Attempt) *int { return &a.Stage }),
	text("reply", Replies, func(a *Attempt) *string { return &a.Reply }),
	text("reasoning", details, func(a *Attempt) *string { return &a.Reasoning }),
	text("finish_reason", Replies, func(a *Attempt) *string { return &a.Finish }),
	text("outcome", Progress, func(a *Attempt) *string { return &a.Outcome }),
	define(schema.NewFloat64Node("rating", parquet.Repetitions.Optional, -1), Replies,
		func(a *Attempt) (v float64, present bool) {
			if a.Rating == nil {
				return 0, false
			}
			return *a.Rating, true
		},
		func(a, _ *Attempt, v float64) {
			if i := int(v); i >= 0 && i < len(wholeRatings) && float64(i) == v {
				a.Rating = &wholeRatings[i]
			} else {
				a.Rating = new(v)
			}
		}),
	plain(schema.NewBooleanNode("settled", required, -1), Progress, func(a *Attempt) *bool { return &a.Settled }),
	plain(schema.NewFloat64Node("temperature", required, -1), details, func(a *Attempt) *float64 { return &a.Temperature }),
	plain(schema.NewInt64Node("seed", required, -1), details, func(a *Attempt) *int64 { return &a.Seed }),
	text("endpoint", details, func(a *Attempt) *string { return &a.Endpoint }),
	plain(logical("time", schema.NewTimestampLogicalType(true, schema.TimeUnitMillis), parquet.Types.Int64), details,
		func(a *Attempt) *int64 { return &a.Time }),
	plain(schema.NewFloat64Node("latency_ms", required, -1), details, func(a *Attempt) *float64 { return &a.Latency }),
	count("choices", details, func(a *Attempt) *int { return &a.Choices }),
	tokens("prompt_tokens", func(a *Attempt) *int { return &a.PromptTokens }),
	tokens("completion_tokens", func(a *Attempt) *int { return &a.CompletionTokens }),
}

// wholeRatings spare most rows an allocation.
var wholeRatings = [...]float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}

var required = parquet.Repetitions.Required

func logical(name string, meaning schema.LogicalType, physical parquet.Type) schema.Node {
	return schema.MustPrimitive(schema.NewPrimitiveNodeLogical(name, required, meaning, physical, -1, -1))
}

func plain[T any](node schema.Node, fields Fields, field func(*Attempt) *T) column {
	return define(node, fields, func(a *Attempt) (T, bool) { return *field(a), true }, func(a, _ *Attempt, v T) { *field(a) = v })
}

func count(name string, fields Fields, field func(*Attempt) *int) column {
	return define(schema.NewInt32Node(name, required, -1), fields,
		func(a *Attempt) (int32, bool) { return int32(*field(a)), true }, func(a, _ *Attempt, v int32) { *field(a) = int(v) })
}

// tokens stores an unknown count as null, so that sums skip it.
func tokens(name string, field func(*Attempt) *int) column {
	return define(schema.NewInt32Node(name, parquet.Repetitions.Optional, -1), details,
		func(a *Attempt) (int32, bool) { return int32(*field(a)), *field(a) >= 0 },
		func(a, _ *Attempt, v int32) { *field(a) = int(v) })
}

// text shares a string between neighbouring rows, which mostly repeat each other.
func text(name string, fields Fields, field func(*Attempt) *string) column {
	return define(logical(name, schema.StringLogicalType{}, parquet.Types.ByteArray), fields,
		func(a *Attempt) (parquet.ByteArray, bool) {
			return unsafe.Slice(unsafe.StringData(*field(a)), len(*field(a))), true
		},
		func(a, previous *Attempt, v parquet.ByteArray) {
			if *field(a) = *field(previous); *field(a) != string(v) {
				*field(a) = string(v)
			}
		})
}

var errColumn = errors.New("a column has the wrong type or length")

func define[T any](node schema.Node, fields Fields, get func(*Attempt) (T, bool), set func(a, previous *Attempt, v T)) column {
	optional := node.RepetitionType() != required
	write := func(w file.ColumnChunkWriter, rows []Attempt) error {
		values, levels := make([]T, 0, len(rows)), make([]int16, len(rows))
		for i := range rows {
			if v, present := get(&rows[i]); present {
				values, levels[i] = append(values, v), 1
			}
		}
		if !optional {
			levels = nil
		}
		_, err := w.(interface {
			WriteBatch([]T, []int16, []int16) (int64, error)
		}).WriteBatch(values, levels, nil)
		return err
	}
	read := func(r file.ColumnChunkReader, rows []Attempt) error {
		typed, ok := r.(interface {
			ReadBatch(int64, []T, []int16, []int16) (int64, int, error)
		})
		if !ok {
			return errColumn
		}
		var values [readBatch]T
		var levels [readBatch]int16
		n, _, err := typed.ReadBatch(int64(len(rows)), values[:], levels[:], nil)
		if err != nil || int(n) != len(rows) {
			return errors.Join(err, r.Err(), errColumn)
		}
		next := 0
		for i := range rows {
			if !optional || levels[i] == 1 {
				set(&rows[i], &rows[max(i-1, 0)], values[next])
				next++
			}
		}
		return nil
	}
	return column{node, fields, write, read}
}
