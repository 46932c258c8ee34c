package sheet

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

// FuzzSplit holds the splitter against encoding/csv, on what that accepts.
func FuzzSplit(f *testing.F) {
	f.Add("a,b\n\"c,\"\"\n\",\n" + strings.Repeat("\"x\",", 40) + "y")
	f.Add("5\" nail,\"open")
	f.Fuzz(func(t *testing.T, text string) {
		b := Block{Text: []byte(text + "\n"), separator: ',', newline: '\n'}
		b.Split()
		reader := csv.NewReader(bytes.NewReader(b.Text))
		reader.FieldsPerRecord = -1
		want, err := reader.ReadAll()
		var got [][]string
		for record := range b.Len() {
			if from, to := b.Records[record], b.Records[record+1]; to > from+1 || len(b.Field(from)) > 0 {
				got = append(got, b.Strings(record, nil))
			}
		}
		trimmed := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
		if err == nil && !strings.Contains(text, "\r") && !slices.EqualFunc(got, want, func(a, b []string) bool { return slices.EqualFunc(a, b, trimmed) }) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
