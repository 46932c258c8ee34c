package table

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
)

const writeBuffer = 256 << 10

// WriteCSV writes a header and the rows at full precision, with an empty field for unknown.
// Text that a spreadsheet would run as a formula is defused.
func (t Table) WriteCSV(w io.Writer) error { return t.writeSeparated(w, ',') }

func (t Table) writeSeparated(w io.Writer, separator byte) error {
	out := bufio.NewWriterSize(w, writeBuffer)
	var line []byte
	for _, c := range t.Columns {
		line = append(appendField(line, c.Name), separator)
	}
	line[len(line)-1] = '\n'
	_, _ = out.Write(line) // a bufio.Writer keeps its first error
	for row := range t.Rows {
		line = line[:0]
		for i, v := range row {
			if t.Columns[i].Kind == Text {
				line = appendField(line, v.Text)
			} else {
				line = appendNumber(line, v.Number, "")
			}
			line = append(line, separator)
		}
		line[len(line)-1] = '\n'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// needsQuotes includes every separator that a spreadsheet might split on.
var needsQuotes = [256]bool{',': true, ';': true, '\t': true, '"': true, '\n': true, '\r': true}

func appendField(line []byte, s string) []byte {
	if Formula(s) {
		s = "'" + s
	}
	quote := len(strings.TrimSpace(s)) < len(s)
	for i := range len(s) {
		quote = quote || needsQuotes[s[i]]
	}
	if quote {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return append(line, s...)
}

// Formula reports whether s, after any apostrophes, starts as a spreadsheet formula does.
// CSV output puts one more apostrophe before such text, and Restore takes it off.
func Formula(s string) bool {
	s = strings.TrimLeft(s, "'")
	return s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0
}

// Restore undoes the defusing of a CSV field.
func Restore(s string) string {
	if Formula(s) {
		return strings.TrimPrefix(s, "'")
	}
	return s
}

func appendNumber(line []byte, v float64, unknown string) []byte {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return append(line, unknown...)
	case v == math.Trunc(v) && math.Abs(v) < 1e15:
		return strconv.AppendInt(line, int64(v), 10)
	case math.Abs(v) < 1e-5 || math.Abs(v) >= 1e15:
		return strconv.AppendFloat(line, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(line, v, 'f', -1, 64)
}

// WriteJSON writes one array of flat objects, with null for unknown.
func (t Table) WriteJSON(w io.Writer) error {
	out := bufio.NewWriterSize(w, writeBuffer)
	_ = out.WriteByte('[') // a bufio.Writer keeps its first error
	var line []byte
	opening := "\n{"
	for row := range t.Rows {
		line = append(line[:0], opening...)
		opening = ",\n{"
		for i, v := range row {
			line = append(appendString(line, t.Columns[i].Name), ':')
			if t.Columns[i].Kind == Text {
				line = appendString(line, v.Text)
			} else {
				line = appendNumber(line, v.Number, "null")
			}
			line = append(line, ',')
		}
		line[len(line)-1] = '}'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	_, _ = out.WriteString("\n]\n")
	return out.Flush()
}

func appendString(line []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // a string always marshals
			return append(line, quoted...)
		}
	}
	return append(append(append(line, '"'), s...), '"')
}
