package table

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Unknown is how a number that can't be estimated shows on screen.
const Unknown = "n/a"

// Show renders a value for people: rounded, shares as percentages, text inert.
func (c Column) Show(v Value) string {
	x := v.Number
	switch {
	case c.Kind == Text:
		return Inert(v.Text)
	case math.IsNaN(x) || math.IsInf(x, 0):
		return Unknown
	case c.Kind == Count:
		return humanize.Comma(int64(x))
	case c.Kind == Share && x != 0 && math.Abs(x) < 0.001:
		return strconv.FormatFloat(100*x, 'f', 3, 64) + "%"
	case c.Kind == Share:
		return strconv.FormatFloat(100*x, 'f', 1, 64) + "%"
	case x != 0 && math.Abs(x) < 0.0005:
		return strconv.FormatFloat(x, 'e', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', 3, 64)
}

// Inert spells out the characters that a terminal would act on, so that they show as text.
func Inert(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if !strings.ContainsFunc(s, active) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if active(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func active(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
