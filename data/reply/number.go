package reply

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	markup    = " \t*_`\"'“”‘’$" // may wrap a number without changing it
	reach     = 160              // bytes of context read on either side of a number
	maxDigits = 24
)

const (
	gap = "[ \t*_`\"'“”]*"
	// A scale point's label may stand inside a range: "1 (excited) to 9 (calm)".
	gloss = `(?:\([^()\d]{1,40}\))?`
	// joint links a number to a second one that is just as much the answer.
	joint = `(?:[-–—~−,;&]|\(?(?:to|or|and|through|vs\.?|maybe|perhaps|possibly)\b)`
)

var (
	// hedged matches what follows the first of several numbers: "3-4", "3, or maybe 4", "3 4".
	hedged = regexp.MustCompile(`(?i)^(?:th)?` + gap + gloss + gap + `(?:` + joint + gap + `(?:an? )?){0,3}\d`)
	// measure matches what follows a number that is no rating: "50%", "3:1", "5-point", "1 being low".
	measure = regexp.MustCompile(`^(?:[%+½^]|[:.]\d|[ -](?:point|digit|letter|syllable|being|and a half|choice)| ?[+*x×] ?\d)`)
	// glued matches the letters that may touch a rating: "4th grade", "4Reasoning".
	glued = regexp.MustCompile(`^(?:th\b|\p{Lu}\p{Ll}{2})`)
	// outOf matches a rating's denominator.
	outOf = regexp.MustCompile(`(?i)^` + gap + `(?:/|out of) ?\d+(?:\.0)?`)
	// recital matches what follows the first entry of a scale or list: ": abstract\n2: …", " = low, 5 = high".
	recital = regexp.MustCompile(`^` + gap + `(?:[:=.)(–—-][^\n]*\pL[^\n]*\n[ \t*-]*\d+` + gap + `[:=.)(–—-]` +
		`|[:=][^\n\d]*[,;] ?\d+ ?[:=]|(?:is|means) [^\n\d.]*(?:,|and) \d+ (?:is|means)|\n\s*\d+[ \t]*(?:\n|$))`)
	// label matches lower-case text that ends by announcing the answer.
	label = regexp.MustCompile(`\b(?:rat(?:e[ds]?|ing)|scored?|answer|response|ages?|grade|level|scale|give|say|choose|assign|estimate|lean)\b` +
		`(?:.*(?:[:=,]|\b(?:an?|as|is|be|at|of|it|towards?|around|about|approximately)))?$|\bis an?$|^\pL+:$`)
	// secondHand matches a clause that denies its number, or is about what others would answer.
	secondHand = regexp.MustCompile(`(?:not|n't|never|\b(?:someone|people|others|those|they|such as|you|your|example|than|where|least|most))\b[^,:;]*$`)
	// continues matches a word that makes the number before it a count of something else.
	continues = regexp.MustCompile(`^ (?:years?|on|for|because|as|since|due|based|in|which|given)\b|^ ?(?:[^ \pL]|$)|^  |^th\b`)
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func digits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// number reads the decimal that s starts with, and returns the text after it.
func number(s string) (v float64, rest string, ok bool) {
	sign := 1.0
	for _, minus := range [...]string{"-", "−", "–"} {
		if after, found := strings.CutPrefix(s, minus); found {
			s, sign = after, -1
			break
		}
	}
	n := digits(s)
	if n > 0 && n+1 < len(s) && s[n] == '.' && isDigit(s[n+1]) {
		n += 1 + digits(s[n+1:])
	}
	if n == 0 || n > maxDigits {
		return 0, s[n:], false
	}
	v, err := strconv.ParseFloat(s[:n], 64)
	// "-0" is how some models open a refusal.
	return sign * v, s[n:], err == nil && (sign > 0 || v != 0)
}

// standsAlone reports whether the number before rest is a whole answer.
func standsAlone(rest string) bool {
	if strings.TrimLeft(rest, " \t\r\n*_`\"'.)]}") == "" {
		return true
	}
	rest = pastDenominator(rest)
	if rest != "" && isLetter(rest[0]) && !glued.MatchString(rest) {
		return false
	}
	return !strings.HasPrefix(rest, "/") && (!hasDigit(rest) || !hedged.MatchString(rest)) && !measure.MatchString(rest) && !recites(rest)
}

// hasDigit spares most replies the patterns that need a second number.
func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func recites(rest string) bool {
	rest = rest[:min(len(rest), reach)]
	return hasDigit(rest) && recital.MatchString(rest)
}

// pastDenominator returns the text within reach after a number, and after any "out of 5".
func pastDenominator(rest string) string {
	if rest = rest[:min(len(rest), reach)]; hasDigit(rest) {
		return rest[len(outOf.FindString(rest)):]
	}
	return rest
}

// opening reads a number that starts the reply, as the prompts demand.
func opening(text string) (v float64, rest string, ok bool) {
	if text == "" || !isDigit(text[0]) {
		text = strings.TrimPrefix(strings.TrimSpace(text), "- ")
		text = strings.TrimPrefix(strings.TrimLeft(text, markup+"\r\n#([{:"), `\boxed{`)
		text = strings.TrimPrefix(text, "+")
	}
	return number(text)
}

// stated finds the rating in lower-case prose: a number that is announced as the answer
// or opens a line. Two that differ leave no rating.
func stated(text string) (rating float64, found bool) {
	for at := 0; ; {
		skip := strings.IndexAny(text[at:], "0123456789")
		if skip < 0 {
			return rating, found
		}
		at += skip
		before := text[max(0, at-reach):at]
		unsigned := strings.TrimSuffix(strings.TrimSuffix(before, "-"), "−")
		v, rest, ok := number(text[at-len(before)+len(unsigned):])
		at = len(text) - len(rest)
		if !ok || !announced(unsigned, rest) {
			continue
		}
		if !standsAlone(rest) {
			if recites(rest) {
				return 0, false
			}
			continue
		}
		if found && v != rating {
			return 0, false
		}
		rating, found = v, true
	}
}

// announced reports whether the text around a number presents it as the answer.
func announced(before, rest string) bool {
	if before == "" || isLetter(before[len(before)-1]) || isDigit(before[len(before)-1]) {
		return false
	}
	before = strings.TrimRight(strings.TrimSuffix(before, `\boxed{`), markup+"[#")
	if !continues.MatchString(pastDenominator(rest)) {
		return false
	}
	if strings.HasSuffix(before, "\n") {
		numbered := strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")
		return !numbered
	}
	for _, end := range [...]string{"\n", ". ", "? ", "! "} {
		if i := strings.LastIndex(before, end); i >= 0 {
			before = before[i+len(end):]
		}
	}
	// "out of 5" is a denominator, and in "3, 4" the second number is as hedged as the first.
	list, comma := strings.CutSuffix(before, ",")
	if strings.HasSuffix(before, "out of") || strings.HasSuffix(before, "scale of") ||
		strings.HasSuffix(before, "or a") || comma && list != "" && isDigit(list[len(list)-1]) {
		return false
	}
	if before == "rating:" { // by far the commonest
		return true
	}
	return label.MatchString(before) && !secondHand.MatchString(before)
}
