package tui

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"idio/data/table"
	"idio/themes"
	"idio/tui/screen"
)

func shownAs(kind table.Kind) func(float64) string {
	return func(v float64) string { return table.Column{Kind: kind}.Show(table.Value{Number: v}) }
}

func printed(format string, scale float64) func(float64) string {
	return func(v float64) string {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return table.Unknown
		}
		text := fmt.Sprintf(format, scale*v)
		if !strings.ContainsAny(text, "123456789") { // what rounds to zero has no sign
			return strings.TrimLeft(text, "+-")
		}
		return text
	}
}

var nan = math.NaN()

// The ways that numbers are shown. Exports keep their full precision.
var (
	percent      = shownAs(table.Share)
	precise      = shownAs(table.Number)
	counted      = shownAs(table.Count)
	wholePercent = printed("%.0f%%", 100)
	tenths       = printed("%.1f", 1)
	decimal      = printed("%.2f", 1)
	signed       = printed("%+.2f", 1)
	signedTenths = printed("%+.1f", 1)
	times        = printed("%.2f×", 1)
	rating       = printed("%.4g", 1)
)

// completion rounds down, so that 100% means all.
func completion(share float64) string { return wholePercent(math.Floor(100*share+1e-9) / 100) }

func count(n int) string { return counted(float64(n)) }

func plural(n int, noun string) string { return count(n) + " " + noun + when(n != 1, "s") }

func ratings(values []float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = strconv.FormatFloat(v, 'g', 3, 64)
	}
	return strings.Join(texts, " ")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func ink(colour themes.Color, text string) screen.Span {
	return screen.Span{Text: text, Style: screen.Ink(colour)}
}

func bold(text string) screen.Span { return screen.Span{Text: text, Style: screen.Style{Bold: true}} }

func (w *workbench) muted(text string) screen.Span { return ink(w.theme().Muted, text) }

// describe is an error as the user is told it.
func describe(err error) string {
	if errors.Is(err, context.Canceled) {
		return "cancelled"
	}
	return err.Error()
}
