// Package core holds idio's statistics: numbers in, results out.
//
// The model is equation 1 of Kriegmair & Wulff (2026),
//
//	rating = intercept + trait(word) + bias(model) + idiosyncrasy(word, model) + residual,
//
// which the paper writes μ + τ + β + ι + ε. docs/method.md derives the formulas.
// What can't be estimated is NaN.
package core

import "slices"

// Design says who rated what, how often. A cell is one model's ratings of one word.
// Cells run by word, then model; every word, model and cell has at least one rating.
type Design struct {
	NumModels int
	Start     []uint32 // word i has the cells Start[i] to Start[i+1]
	Model     []uint16 // of each cell
	First     []uint32 // cell c has the ratings First[c] to First[c+1]
}

// NumWords is the number of words.
func (d *Design) NumWords() int { return max(len(d.Start)-1, 0) }

// NumCells is the number of cells.
func (d *Design) NumCells() int { return len(d.Model) }

// NumRatings is the number of ratings.
func (d *Design) NumRatings() int {
	if len(d.First) == 0 {
		return 0
	}
	return int(d.First[len(d.First)-1])
}

// Span returns the range of a word's cells.
func (d *Design) Span(word int) (from, to int) { return int(d.Start[word]), int(d.Start[word+1]) }

// Count is the number of ratings in a cell.
func (d *Design) Count(cell int) int { return int(d.First[cell+1] - d.First[cell]) }

// Cell finds the cell of a word and model, or returns -1.
func (d *Design) Cell(word, model int) int {
	from, to := d.Span(word)
	if to-from == d.NumModels {
		return from + model
	}
	if at, ok := slices.BinarySearch(d.Model[from:to], uint16(model)); ok {
		return from + at
	}
	return -1
}

// Word is the word that a cell belongs to.
func (d *Design) Word(cell int) int {
	next, _ := slices.BinarySearch(d.Start, uint32(cell)+1)
	return next - 1
}

// Cells is all that the model needs to know of the ratings.
type Cells struct {
	*Design
	Mean []float64 // of each cell

	// The within-cell sum of squares, totalled by word and by model.
	wordSS, modelSS []float64
}

// Reduce summarises ratings, which are laid out as the design says.
func Reduce[T int8 | float64](d *Design, ratings []T) *Cells {
	c := &Cells{Design: d, Mean: make([]float64, d.NumCells()),
		wordSS: make([]float64, d.NumWords()), modelSS: make([]float64, d.NumModels)}
	for word := range c.wordSS {
		from, to := d.Span(word)
		total := 0.0
		for cell := from; cell < to; cell++ {
			values := ratings[d.First[cell]:d.First[cell+1]]
			// Measured from the first value, identical repetitions give exactly 0.
			first, sum, squares := float64(values[0]), 0.0, 0.0
			for _, v := range values[1:] {
				x := float64(v) - first
				sum += x
				squares += x * x
			}
			shift := sum / float64(len(values))
			squares -= sum * shift
			c.Mean[cell] = first + shift
			c.modelSS[d.Model[cell]] += squares
			total += squares
		}
		c.wordSS[word] = total
	}
	return c
}
