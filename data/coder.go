package data

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"idio/data/memo"
	"idio/data/norms"
	"idio/data/reply"
	"idio/data/sheet"
	"idio/data/table"
)

// A value's code is an id for a name, the low 16 bits of a row for a rating, or one of these.
const (
	unusual uint32 = 1 << 31 // the row can't take the quick path

	codeBlank   = unusual | iota // nothing there
	codeHeader                   // the header again
	codeSkip                     // the row is not wanted
	codeInvalid                  // marked as not valid
	codeText                     // not a number
	codeFault                    // plus an index into the worker's faults

	codeKept  uint32 = memo.Transient // plus an index into the worker's floats or texts
	codeRetry uint32 = 1 << 29        // on a reply that is marked as a retry's
)

// coder gives codes to the values of one role, for one worker.
type coder struct {
	*worker
	dialect
	role role
}

func (c coder) fault(format string, args ...any) uint32 {
	c.faults = append(c.faults, fmt.Errorf(format, args...))
	return codeFault + uint32(len(c.faults)-1)
}

// CodeNumber codes a value that came typed as a number.
func (c coder) CodeNumber(v float64) uint32 {
	switch {
	case math.IsNaN(v):
		return c.CodeText(nil)
	case c.role == roleRating || c.role == roleCleaned:
		return c.rating(v)
	}
	return c.CodeText(strconv.AppendFloat(nil, v, 'f', -1, 64))
}

func (c coder) rating(v float64) uint32 {
	if float64(int8(v)) == v {
		return uint32(uint8(int8(v)))
	}
	c.floats = append(c.floats, v)
	return codeKept | uint32(len(c.floats)-1)
}

// CodeText codes a field as it stands in the file.
func (c coder) CodeText(field []byte) uint32 {
	if c.separator != 0 {
		field = sheet.Unquote(field)
	}
	if c.role == roleReply || c.role == roleText {
		return c.reply(field)
	}
	switch text := string(field); {
	case c.role <= roleWord:
		return c.name(text)
	case c.role == roleRating || c.role == roleCleaned:
		return c.number(text)
	case c.role == roleCondition:
		return c.condition(text)
	case c.role == roleValid:
		if valid, err := strconv.ParseBool(strings.TrimSuffix(text, ".0")); err != nil || !valid {
			return codeInvalid
		}
		return 0
	default:
		return c.ordinal(text)
	}
}

func (c coder) name(text string) uint32 {
	if c.separator != 0 {
		text = table.Restore(text)
	}
	names, limit := &c.words, MaxWords
	switch c.role {
	case roleModel:
		names, limit = &c.models, MaxModels
	case roleNorm:
		names, limit = &c.questions, MaxNorms
	}
	switch {
	case text == "":
		return codeBlank
	case len(text) > maxName:
		return c.fault("the %s is over the limit of 64 KiB; look for a stray quote", Roles[c.role])
	case !utf8.ValidString(text):
		return c.fault("the %s %q is not UTF-8; save the file as CSV UTF-8", Roles[c.role], text)
	case c.separator != 0 && text[0] == '"' && text[len(text)-1] != '"' && strings.Contains(text, "\n"):
		return c.fault("the %s opens a quote that runs into the next rows; write a quote in a word as \"\" inside quotes", Roles[c.role])
	case c.role == roleModel && c.origin == normShard && c.fromReplies[text]:
		return codeSkip
	}
	id, ok := names.id(text, limit)
	if !ok {
		return c.fault("there are more than %d %ss, which is the limit; check which column is the %[2]s", limit, Roles[c.role])
	}
	return id
}

func (c coder) number(text string) uint32 {
	v, ok := sheet.Number(text)
	_, decimals, comma := strings.Cut(text, ",")
	switch {
	case ok && math.IsNaN(v):
		return codeBlank
	case ok && comma && len(decimals) == 3 && c.separator == ',':
		return c.fault("the comma in the rating %q could mark decimals or thousands; write it with a point, or without", text)
	case ok:
		return c.rating(v)
	case text == c.header:
		return codeHeader
	}
	return codeText
}

func (c coder) ordinal(text string) uint32 {
	v, ok := sheet.Number(text)
	switch {
	case c.role == roleAttempt:
		return uint32(btoi(v > 0))
	case ok && math.IsNaN(v):
		return 0
	case !ok || v < 0 || v > MaxRep || v != math.Trunc(v):
		return c.fault("rep is %q, not a whole number from 0 to %d; renumber it, or ignore the column with --map rep=", text, MaxRep)
	}
	return uint32(v) + 1
}

func (c coder) condition(text string) uint32 {
	if v, ok := sheet.Number(text); c.temperature && ok && v >= 0 {
		// The authors' third retry stage adds 0.1.
		if v == 0 || c.fromProtocol() && v == 0.1 {
			return uint32(Deterministic)
		}
		if _, only := c.temperatures.id(fmt.Sprint(v), 1); only || c.fromProtocol() {
			return uint32(Stochastic)
		}
		return c.fault("ratings were sampled at temperatures %s and %g; keep one in the table, or pool them with --map condition=", c.temperatures.name(0), v)
	}
	switch strings.ToLower(text) {
	case norms.Stochastic:
		return uint32(Stochastic)
	case norms.Deterministic:
		return uint32(Deterministic)
	}
	return c.fault("the condition is %q, not stochastic or deterministic; correct it, or ignore the column with --map condition=", text)
}

var replyOutcomes = [...]Outcome{reply.SafetyRefusal: SafetyRefusal, reply.GenericRefusal: GenericRefusal, reply.Unparsed: Unparsed}

func (c coder) reply(field []byte) uint32 {
	var text string
	var retry bool
	if c.origin == rawReplies || c.origin == cleanReplies {
		text, retry = decodeReply(field)
	} else {
		text = string(field)
	}
	if c.role == roleText {
		c.texts = append(c.texts, text)
		return codeKept | uint32(len(c.texts)-1)
	}
	if len(field) == 0 || text == "[VERBOSE_CLEANED]" {
		return codeBlank
	}
	return c.answer(reply.Parse(text)) | codeRetry*uint32(btoi(retry))
}

func (c coder) answer(a reply.Answer) uint32 {
	if a.Kind == reply.Rating {
		return c.rating(a.Value)
	}
	return uint32(excluded) | uint32(replyOutcomes[a.Kind])
}
