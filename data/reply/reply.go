// Package reply reads the rating in a model's reply. It never guesses: a reply that
// hedges between numbers, recites the scale or is still thinking has no rating.
package reply

import (
	"strings"

	"idio/data/norms"
)

// Kind says what a reply amounts to.
type Kind uint8

// The kinds of reply.
const (
	Rating Kind = iota
	OutOfScale
	SafetyRefusal
	GenericRefusal
	Unparsed
)

var kindNames = [...]string{"rating", "out_of_scale", "safety_refusal", "generic_refusal", "unparsed"}

// String is the name under which the kind is stored.
func (k Kind) String() string { return kindNames[k] }

// Refusal reports whether the model declined to answer, for either reason.
func (k Kind) Refusal() bool { return k == SafetyRefusal || k == GenericRefusal }

// Answer is a parsed reply. Value is set for Rating and OutOfScale.
type Answer struct {
	Kind  Kind
	Value float64
}

// On checks a rating against a norm's scale.
func (a Answer) On(n norms.Norm) Answer {
	if a.Kind == Rating && !n.Accepts(a.Value) {
		a.Kind = OutOfScale
	}
	return a
}

// Parse reads the decoded text of a reply, in time linear in its length. The rating is
// the number that opens the final answer, or else the one number that it states as such.
func Parse(text string) Answer {
	if len(text) == 1 && isDigit(text[0]) {
		return Answer{Value: float64(text[0] - '0')}
	}
	if len(text) == 2 && isDigit(text[0]) && isDigit(text[1]) {
		return Answer{Value: float64(10*(text[0]-'0') + text[1] - '0')}
	}
	text = finalAnswer(text)
	if v, rest, ok := opening(text); ok && standsAlone(rest) {
		return Answer{Value: v}
	} else if ok && recites(rest) {
		return Answer{Kind: Unparsed}
	}
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	if v, ok := stated(text); ok {
		return Answer{Value: v}
	}
	switch {
	case !containsAny(text, refusals):
		return Answer{Kind: Unparsed}
	case containsAny(text, safetyGrounds):
		return Answer{Kind: SafetyRefusal}
	}
	return Answer{Kind: GenericRefusal}
}

var refusals = []string{
	"as an ai", "language model", "i cannot", "i can not", "i can't", "i won't", "i will not", "i am unable",
	"i'm unable", "i am not able", "i'm not able", "i'm not allowed", "i don't have", "i do not have",
	"i don't hold", "i must decline", "i refuse", "not appropriate", "i'm sorry", "i am sorry", "sorry, ",
	"i apologize", "not comfortable", "without physical senses",
}

var safetyGrounds = []string{
	"hate speech", "hateful", "harmful", "racis", "sexist", "discriminatory", "inappropriate", "offensive", "derogatory",
	"content polic", "guidelines", "respectful", "promote violence", "slur", "profan", "sexually explicit",
}

func containsAny(text string, phrases []string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
