// Package data turns files of ratings into compact per-norm tables, accounting for every row.
//
// A Loader lists its inputs and cuts them into parts. Workers turn each part's values into
// codes and log them as packed rows, by norm and condition. Once a norm's parts are all read,
// its rows are sealed: sorted into cells, where repeats, retries and valence's poles are settled.
package data

import (
	"context"
	"math/rand/v2"
	"slices"

	"idio/core"
	"idio/data/norms"
)

// Condition is how the ratings were decoded.
type Condition uint8

// The two conditions.
const (
	Stochastic Condition = iota
	Deterministic
)

func (c Condition) String() string { return [...]string{norms.Stochastic, norms.Deterministic}[c] }

// Norm holds all that was read for one norm. It is not changed once made.
type Norm struct {
	norms.Norm
	Ratings [2]*Ratings // by Condition; never nil
}

// Main is the condition that is fitted: the stochastic one, unless it alone is empty.
func (n *Norm) Main() Condition {
	if n.Ratings[Stochastic].NumRatings() == 0 && n.Ratings[Deterministic].NumRatings() > 0 {
		return Deterministic
	}
	return Stochastic
}

// Ratings are the valid ratings of one norm in one condition, with an account of the rest.
type Ratings struct {
	core.Design
	Words, Models []string // those with a valid rating, sorted bytewise
	Tallies       []Tally  // one for each model with any row, sorted
	WordsSeen     int      // words with any row

	// Per rating, ordered by repetition within a cell. Exact replaces Whole where some
	// rating is not a small whole number.
	Reps  []uint16
	Whole []int8
	Exact []float64
}

// Answer is a rating, and how often it was given.
type Answer struct {
	Value float64
	Count int
}

// Answers returns each model's distinct ratings, in ascending order.
func (r *Ratings) Answers() [][]Answer {
	answers := make([][]Answer, r.NumModels)
	whole, exact := make([][256]int, r.NumModels), make([][]float64, r.NumModels)
	for cell, model := range r.Model {
		if r.Exact != nil {
			exact[model] = r.Values(cell, exact[model])
			continue
		}
		for _, v := range r.Whole[r.First[cell]:r.First[cell+1]] {
			whole[model][int(v)+128]++
		}
	}
	for j := range answers {
		for v, n := range whole[j] {
			if n > 0 {
				answers[j] = append(answers[j], Answer{float64(v - 128), n})
			}
		}
		slices.Sort(exact[j])
		for i, v := range exact[j] {
			if i == 0 || v != exact[j][i-1] {
				answers[j] = append(answers[j], Answer{Value: v})
			}
			answers[j][len(answers[j])-1].Count++
		}
	}
	return answers
}

// Value returns rating i.
func (r *Ratings) Value(i int) float64 {
	if r.Exact != nil {
		return r.Exact[i]
	}
	return float64(r.Whole[i])
}

// Values appends a cell's ratings to the slice given.
func (r *Ratings) Values(cell int, to []float64) []float64 {
	for i := r.First[cell]; i < r.First[cell+1]; i++ {
		to = append(to, r.Value(int(i)))
	}
	return to
}

// WordIndex finds a word, or returns -1.
func (r *Ratings) WordIndex(word string) int { return index(r.Words, word) }

// ModelIndex finds a model, or returns -1.
func (r *Ratings) ModelIndex(model string) int { return index(r.Models, model) }

func index(sorted []string, name string) int {
	if i, ok := slices.BinarySearch(sorted, name); ok {
		return i
	}
	return -1
}

// Reduce summarises the ratings for fitting.
func (r *Ratings) Reduce() *core.Cells {
	if r.Exact != nil {
		return core.Reduce(&r.Design, r.Exact)
	}
	return core.Reduce(&r.Design, r.Whole)
}

// FairNull is core.FairNull for a fit of these ratings.
func (r *Ratings) FairNull(f *core.Fit) func(context.Context, *rand.Rand) (excess, total float64) {
	if r.Exact != nil {
		return core.FairNull(f, r.Exact)
	}
	return core.FairNull(f, r.Whole)
}

// Select returns the ratings of the models and words that are kept. The other models leave
// no trace; the other words' rows count as Dropped.
func (r *Ratings) Select(keepModel func(string) bool, keepWord func(int) bool) *Ratings {
	b := newBuilder(r.NumRatings(), r.NumCells(), r.Exact != nil)
	b.WordsSeen = r.WordsSeen
	kept, dropped := make([]bool, len(r.Models)), make([]int, len(r.Models))
	for j, model := range r.Models {
		kept[j] = keepModel(model)
	}
	for word, name := range r.Words {
		keep := keepWord(word)
		for cell, to := r.Span(word); cell < to; cell++ {
			if model := r.Model[cell]; !keep {
				dropped[model] += r.Count(cell)
			} else if kept[model] {
				for i := r.First[cell]; i < r.First[cell+1]; i++ {
					b.add(r.Reps[i], r.Value(int(i)))
				}
				b.endCell(model)
			}
		}
		b.endWord(name)
	}
	for _, tally := range r.Tallies {
		if j := r.ModelIndex(tally.Model); j >= 0 {
			tally.Rows[Valid] -= dropped[j]
			tally.Rows[Dropped] += dropped[j]
		}
		if keepModel(tally.Model) {
			b.Tallies = append(b.Tallies, tally)
		}
	}
	return b.finish(r.Models)
}
