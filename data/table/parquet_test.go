package table

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

func TestParquetKeepsTextAndItsRangeInEveryGroup(t *testing.T) {
	type row struct {
		Text string `col:"text"`
	}
	rows := make([]row, groupRows+3)
	for i := range rows[1:groupRows] {
		rows[i+1].Text = fmt.Sprint("é", i/2%100_000, strings.Repeat("x", i%3))
	}
	rows[groupRows].Text, rows[groupRows+1].Text, rows[groupRows+2].Text = "b", "a", "b"
	var content bytes.Buffer
	if err := Of(rows).WriteParquet(&content); err != nil {
		t.Fatal(err)
	}
	in, err := file.NewParquetReader(bytes.NewReader(content.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	for group, want := range [][2]string{{"", "é9xx"}, {"a", "b"}} {
		stats := in.MetaData().RowGroups[group].Columns[0].MetaData.Statistics
		if got := [2]string{string(stats.MinValue), string(stats.MaxValue)}; got != want {
			t.Errorf("group %d runs over %q, want %q", group, got, want)
		}
		column, _ := in.RowGroup(group).Column(0)
		texts := make([]parquet.ByteArray, in.RowGroup(group).NumRows())
		_, _, err := column.(*file.ByteArrayColumnChunkReader).ReadBatch(int64(len(texts)), texts, nil, nil)
		for i, text := range texts {
			if want := rows[group*groupRows+i].Text; err != nil || string(text) != want {
				t.Fatalf("group %d, row %d is %q, want %q (%v)", group, i, text, want, err)
			}
		}
	}
}
