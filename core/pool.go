package core

import (
	"encoding/binary"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// pattern stands for all the words that the same models rated the same numbers of times.
// They enter the likelihood only through their number, Σy and Σyyᵀ of their cell means y.
type pattern struct {
	models  []uint16
	level   []int32 // index into pool.counts, per model
	words   float64
	sum     []float64
	squares []float64 // the diagonal of Σyyᵀ

	// A common pattern keeps the lower triangle of Σyyᵀ, row by row. A rare one is
	// cheaper as rows whose outer products add up to it.
	scatter, rows []float64
}

// pool is a design's sufficient statistics, with cell means measured from centre.
type pool struct {
	models   int
	patterns []pattern
	counts   []float64 // the distinct numbers of ratings in a cell
	cells    []float64 // how many cells have each
	modelSS  []float64
	centre   float64
}

func (p *pool) numCells() float64   { return floats.Sum(p.cells) }
func (p *pool) numRatings() float64 { return floats.Dot(p.cells, p.counts) }
func (p *pool) withinSS() float64   { return floats.Sum(p.modelSS) }

// newPool pools cells, and also returns the pattern of each word.
func newPool(c *Cells) (*pool, []int32) {
	p := &pool{models: c.NumModels, modelSS: c.modelSS, centre: floats.Sum(c.Mean) / float64(len(c.Mean))}
	patternOf := p.classify(c.Design)
	size := 0
	for i := range p.patterns {
		size += p.patterns[i].size()
	}
	for i, moments := 0, make([]float64, size); i < len(p.patterns); i++ {
		moments = p.patterns[i].place(moments)
	}
	centred := make([]float64, c.NumModels)
	for word, id := range patternOf {
		from, to := c.Span(word)
		y := centred[:to-from]
		for j, mean := range c.Mean[from:to] {
			y[j] = mean - p.centre
		}
		pat := &p.patterns[id]
		floats.Add(pat.sum, y)
		pat.addRow(y)
	}
	return p, patternOf
}

func (p *pool) classify(d *Design) []int32 {
	patternOf := make([]int32, d.NumWords())
	ids, levels := map[string]int32{}, map[int]int32{}
	var key []byte
	for word := range patternOf {
		from, to := d.Span(word)
		key = key[:0]
		for cell := from; cell < to; cell++ {
			key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(d.Model[cell])), uint64(d.Count(cell)))
		}
		id, known := ids[string(key)]
		if !known {
			id = int32(len(p.patterns))
			ids[string(key)] = id
			pat := pattern{models: d.Model[from:to], level: make([]int32, to-from)}
			for j := range pat.level {
				n := d.Count(from + j)
				if _, known := levels[n]; !known {
					levels[n] = int32(len(p.counts))
					p.counts = append(p.counts, float64(n))
				}
				pat.level[j] = levels[n]
			}
			p.patterns = append(p.patterns, pat)
		}
		p.patterns[id].words++
		patternOf[word] = id
	}
	p.countCells()
	return patternOf
}

func (p *pool) countCells() {
	p.cells = make([]float64, len(p.counts))
	for _, pat := range p.patterns {
		for _, level := range pat.level {
			p.cells[level] += pat.words
		}
	}
}

// size is how many numbers the pattern's moments take.
func (pat *pattern) size() int {
	m := len(pat.models)
	return 2*m + min(int(pat.words)*m, m*(m+1)/2)
}

// place lays the pattern's moments at the start of some zeros, and returns the rest.
func (pat *pattern) place(zeros []float64) []float64 {
	m, size := len(pat.models), pat.size()
	pat.sum, pat.squares = zeros[:m], zeros[m:2*m]
	if size-2*m < int(pat.words)*m {
		pat.scatter = zeros[2*m : size]
	} else {
		pat.rows = zeros[2*m : 2*m : size]
	}
	return zeros[size:]
}

// addRow adds yyᵀ to the pattern's second moments.
func (pat *pattern) addRow(y []float64) {
	for j, v := range y {
		pat.squares[j] += v * v
	}
	if pat.scatter == nil {
		pat.rows = append(pat.rows, y...)
		return
	}
	AddOuter(pat.scatter, 1, y)
}

// AddOuter adds scale·yyᵀ to a lower triangle that is stored row by row.
func AddOuter(triangle []float64, scale float64, y []float64) {
	for j, v := range y {
		row, v := triangle[:j+1], scale*v
		for k, u := range y[:j+1] {
			row[k] += v * u
		}
		triangle = triangle[j+1:]
	}
}

// product is element j, k of Σyyᵀ, for k ≤ j.
func (pat *pattern) product(j, k int) float64 {
	if pat.scatter != nil {
		return pat.scatter[j*(j+1)/2+k]
	}
	total := 0.0
	for at := 0; at < len(pat.rows); at += len(pat.models) {
		total += pat.rows[at+j] * pat.rows[at+k]
	}
	return total
}

// addProducts adds ΣYYᵀ to a lower triangle, where Y holds a word's cell means summed by group.
// sums is scratch, with a place for each group.
func (pat *pattern) addProducts(triangle []float64, groupOf []uint16, sums []float64) {
	for row := range slices.Chunk(pat.rows, len(pat.models)) {
		clear(sums)
		for j, y := range row {
			sums[groupOf[j]] += y
		}
		AddOuter(triangle, 1, sums)
	}
	for j, rest := 0, pat.scatter; len(rest) > 0; j++ {
		clear(sums)
		for k, product := range rest[:j] {
			sums[groupOf[k]] += product
		}
		own := int(groupOf[j])
		sums[own] = 2*sums[own] + rest[j]
		for other, sum := range sums {
			triangle[max(own, other)*(max(own, other)+1)/2+min(own, other)] += sum
		}
		rest = rest[j+1:]
	}
}

// weights returns n/(1 + g·n) for each distinct count n: a cell mean's precision about
// its word's and model's effects, in units of the residual's.
func (p *pool) weights(g float64) []float64 {
	w := make([]float64, len(p.counts))
	for i, n := range p.counts {
		w[i] = n / (1 + g*n)
	}
	return w
}

// weigh fills buffer with the weights of the pattern's cells, and returns them and their sum.
func (pat *pattern) weigh(byLevel, buffer []float64) (w []float64, total float64) {
	w = buffer[:len(pat.level)]
	for j, level := range pat.level {
		w[j] = byLevel[level]
		total += w[j]
	}
	return w, total
}
