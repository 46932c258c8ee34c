package design

import (
	"github.com/zeebo/xxh3"

	"idio/data/plan"
	"idio/elicit/prompt"
)

// MaxDraws is how many seeds one attempt has, for a server that fails on the first ones.
const MaxDraws = 8

const (
	repSpan  = plan.MaxReps + 1
	seedSpan = MaxDraws * (prompt.MaxRetries + 1) * repSpan
)

// SeedOf is the seed of an Ask's first repetition; the others follow it, just as servers give
// choice i the seed plus i. Every repetition, attempt and draw of a prompt has its own.
// Words, questions and models start at unrelated seeds, or their noise would be correlated.
// Seeds fit 31 bits, which no server truncates.
func (d *Design) SeedOf(model string, a Ask, draw int) int64 {
	hash := xxh3.HashStringSeed(model, xxh3.HashStringSeed(d.Questions[a.Question].ID, d.Words[a.Word].Hash+d.Seed))
	start := 1 + int64(hash%(1<<31-1-seedSpan))
	return start + int64((draw*(prompt.MaxRetries+1)+a.Step.Attempt)*repSpan+a.Rep)
}
