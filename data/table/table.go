// Package table is the form in which every result leaves idio: named, typed columns
// over a stream of rows, written as CSV, JSON or Parquet.
package table

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"strings"
)

// Kind says what a column holds.
type Kind int

// The kinds of column. A Share runs from 0 to 1, and is a percentage on screen.
const (
	Text Kind = iota
	Count
	Number
	Share
)

// Column describes one column.
type Column struct {
	Name   string
	Kind   Kind
	Detail bool // written to files, but left off the screen
}

// Value is one cell: Text in a Text column, else Number, which is NaN where unknown.
type Value struct {
	Text   string
	Number float64
}

// Table is a result ready to be written. Rows reuses the slice it yields.
type Table struct {
	Columns []Column
	Rows    iter.Seq[[]Value]
	Notices []string
	Size    int // about how many rows there are; 0 if not known
}

// Of tabulates structs. A field tagged `col:"name"` is a column, with the options
// ",share", ",whole" (a float64 that is a count or NaN) and ",detail"; embedded structs are flattened. Fields are strings, integers or float64.
func Of[T any](rows []T, notices ...string) Table {
	return Stream(slices.Values(rows), notices...)
}

// Stream is Of for rows that are too many to hold.
func Stream[T any](rows iter.Seq[T], notices ...string) Table {
	t := Table{Notices: notices}
	var paths [][]int
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if tag, ok := field.Tag.Lookup("col"); ok {
			t.Columns = append(t.Columns, column(tag, field.Type.Kind()))
			paths = append(paths, field.Index)
		}
	}
	t.Rows = func(yield func([]Value) bool) {
		var current T
		fields := make([]reflect.Value, len(paths))
		for i, path := range paths {
			fields[i] = reflect.ValueOf(&current).Elem().FieldByIndex(path)
		}
		values := make([]Value, len(paths))
		for current = range rows {
			for i, field := range fields {
				switch field.Kind() {
				case reflect.String:
					values[i].Text = field.String()
				case reflect.Float64:
					values[i].Number = field.Float()
				default:
					values[i].Number = float64(field.Int())
				}
			}
			if !yield(values) {
				return
			}
		}
	}
	return t
}

func column(tag string, goKind reflect.Kind) Column {
	options := strings.Split(tag, ",")
	c := Column{Name: options[0], Kind: Count, Detail: slices.Contains(options[1:], "detail")}
	switch {
	case goKind == reflect.String:
		c.Kind = Text
	case slices.Contains(options[1:], "share"):
		c.Kind = Share
	case goKind == reflect.Float64 && !slices.Contains(options[1:], "whole"):
		c.Kind = Number
	}
	return c
}

// Watched returns the table with rows that stop when the context ends, and that report
// the fraction done where Size is known.
func (t Table) Watched(ctx context.Context, report func(float64)) Table {
	rows := t.Rows
	t.Rows = func(yield func([]Value) bool) {
		n := 0
		for row := range rows {
			if n++; n%4096 == 0 {
				if ctx.Err() != nil {
					return
				}
				if t.Size > 0 {
					report(float64(n) / float64(t.Size))
				}
			}
			if !yield(row) {
				return
			}
		}
	}
	return t
}

// Sized returns the table with its Size set.
func (t Table) Sized(rows int) Table {
	t.Size = rows
	return t
}
