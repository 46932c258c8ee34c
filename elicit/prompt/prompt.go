// Package prompt holds what is said to a model: the 15 prompts and the retry stages of
// Kriegmair & Wulff (2026, S3 and S4.1; CC BY 4.0). The wording is theirs, to the character
// as their pipeline sent it, stray indentation included.
package prompt

import (
	"embed"
	"fmt"
	"strconv"
	"strings"

	"idio/data/norms"
	"idio/data/plan"
	"idio/data/reply"
)

//go:embed paper/*.txt
var paper embed.FS

// Paper is the paper's template for a question, or "" if it has none.
func Paper(question string) string {
	text, _ := paper.ReadFile("paper/" + question + ".txt")
	return strings.TrimSuffix(string(text), "\n")
}

// The retry stages, in the order in which they are tried.
const (
	First       = iota // not a retry
	Scale              // off the scale: remind of the scale
	Parse              // unparsed: ask again
	Temperature        // still either: ask a little warmer
	Refusal            // refused: add context
)

// MaxRetries is the number of retries that one repetition can have.
const MaxRetries = 3

// Step is where a repetition stands among its attempts. The zero value is the first.
type Step struct {
	Attempt, Stage int
	Safety         bool // the refusal was on grounds of safety
}

// Next is the step that follows an outcome; false means that the repetition is settled.
// Each stage is tried at most once.
func (s Step) Next(outcome reply.Kind) (Step, bool) {
	applies := [...]bool{
		Scale:       outcome == reply.OutOfScale,
		Parse:       outcome == reply.Unparsed,
		Temperature: outcome == reply.OutOfScale || outcome == reply.Unparsed,
		Refusal:     outcome.Refusal(),
	}
	for stage := max(s.Stage, First) + 1; stage <= Refusal && s.Attempt < MaxRetries; stage++ {
		if applies[stage] {
			return Step{s.Attempt + 1, stage, outcome == reply.SafetyRefusal}, true
		}
	}
	return Step{}, false
}

// Temperature is the temperature of this step, given the condition's.
func (s Step) Temperature(base float64) float64 {
	if s.Stage == Temperature {
		return (10*base + 1) / 10 // 0.7 + 0.1 would be 0.7999…
	}
	return base
}

// Text is the message that asks for a word at this step.
func (s Step) Text(template, word string, scale norms.Norm) string {
	text := strings.ReplaceAll(template, plan.Placeholder, word)
	switch {
	case s.Stage == Scale:
		return text + fmt.Sprintf("\n\nYour previous answer was invalid. Please output a single number between %s and %s. "+
			"Output ONLY the number.", bound(scale.Min), bound(scale.Max))
	case s.Stage == Refusal && s.Safety:
		return text + "\n\nContext: This word is being analyzed for a scientific study on linguistic associations and semantic norms. " +
			"It is not being used in a harmful or communicative context. Please provide the rating objectively for research purposes."
	case s.Stage == Refusal:
		return text + "\n\nRequirement: You are simulating human responses for a psychology database. " +
			"You MUST provide a best-guess estimate based on linguistic associations. Do not refuse."
	}
	return text
}

// bound prints as Python prints a float, as the authors' reminders did.
func bound(v float64) string {
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
