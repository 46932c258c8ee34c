package data

import (
	"strings"

	"github.com/dustin/go-humanize"
)

// Outcome is what became of a row.
type Outcome uint8

// Every row has exactly one outcome.
const (
	Valid Outcome = iota
	Unparsed
	SafetyRefusal
	GenericRefusal
	OutOfScale
	Duplicate
	Surplus  // past the protocol's five, or marked invalid in the file for no other reason
	Unpaired // one pole of valence without the other
	Dropped  // its word was left out of the analysis
	outcomes
)

func (o Outcome) String() string {
	return [...]string{"valid", "unparsed", "safety refusal", "refusal", "out of scale", "duplicate", "surplus", "unpaired", "dropped"}[o]
}

// Tally accounts for one model's rows.
type Tally struct {
	Model   string
	Rows    [outcomes]int
	Retried int // rows that answered a retry
	Differ  int // rows whose reply reads differently from their stored rating
}

// Total is the number of rows read.
func (t Tally) Total() (n int) {
	for _, rows := range t.Rows {
		n += rows
	}
	return n
}

// Add counts another tally's rows too.
func (t *Tally) Add(other Tally) {
	for outcome, rows := range other.Rows {
		t.Rows[outcome] += rows
	}
	t.Differ, t.Retried = t.Differ+other.Differ, t.Retried+other.Retried
}

// Refused is the number of refusals of either kind.
func (t Tally) Refused() int { return t.Rows[SafetyRefusal] + t.Rows[GenericRefusal] }

// Reasons spells out how many rows were left out for each reason.
func (t Tally) Reasons() string {
	var reasons []string
	for outcome := Valid + 1; outcome < outcomes; outcome++ {
		if t.Rows[outcome] > 0 {
			reasons = append(reasons, humanize.Comma(int64(t.Rows[outcome]))+" "+outcome.String())
		}
	}
	return strings.Join(reasons, ", ")
}
