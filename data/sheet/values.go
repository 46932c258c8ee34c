package sheet

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

var missing = []string{"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "-", "–", "—", "?", "#null!", "#div/0!", "#value!"}

// Number reads a number, with a decimal point or comma. A spelling of "missing" gives NaN.
func Number(s string) (v float64, ok bool) {
	s = strings.TrimSpace(s)
	plain := strings.Replace(strings.Replace(s, ",", ".", 1), "−", "-", 1)
	if v, err := strconv.ParseFloat(plain, 64); err == nil && !math.IsInf(v, 0) && !strings.ContainsAny(s, "xX_") {
		return v, true
	}
	return math.NaN(), slices.Contains(missing, strings.ToLower(s))
}

// Key is a column's name with the differences of case, spacing and punctuation taken out.
func Key(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return strings.ContainsRune(" \t\u00a0_.-", r)
	}), "_")
}

// Find returns the index of the first of the names that is in the header, or -1.
func Find(header []string, names ...string) (int, error) {
	for _, name := range names {
		var found []int
		for i, column := range header {
			if Key(column) == Key(name) {
				found = append(found, i)
			}
		}
		if exactly := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return header[i] != name }); len(exactly) == 1 {
			return exactly[0], nil
		}
		if len(found) > 1 {
			return -1, fmt.Errorf("columns %d and %d are both called %s; rename or remove one", found[0]+1, found[1]+1, name)
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return -1, nil
}

// List spells out a header for a message, cut short if it is long.
func List(header []string) string {
	list := strings.Join(slices.DeleteFunc(slices.Clone(header), func(name string) bool { return name == "" }), ", ")
	if len(list) > 160 {
		list = strings.ToValidUTF8(list[:160], "") + "…"
	}
	return "(" + list + ")"
}
