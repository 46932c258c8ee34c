package core

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// margins is what remains of the likelihood once words and cells are integrated out.
// With P = diag(w) − k·wwᵀ for each word, a = ΣP, b = ΣPy and q = ΣyᵀPy.
type margins struct {
	a         []float64 // models × models; the upper triangle is filled
	b         []float64
	q, logDet float64

	// The largest total weight of a word and of a model.
	wordWeight, modelWeight float64
}

// terms is a pool rearranged for computing margins many times. A weight depends only on a
// cell's count, so cells of one level are summed beforehand; and most of a pattern's models
// share one level, so wwᵀ is a constant plus a few odd rows and columns.
// The level after the pool's last stands for no ratings, and has the weight 0.
type terms struct {
	*pool
	// Totals over all cells, for the part diag(w): by model and level, and by level.
	cellsOf, sumOf, squaresOf []float64

	// Each term takes its share of these in turn.
	all      []term
	groups   []levelGroup
	products []float64 // the lower triangle of ΣYYᵀ, where Y holds a word's sums by group
	odd      []oddModel
}

type term struct {
	words       float64
	usual       int32 // the commonest level
	groups, odd int32
}

// levelGroup is a pattern's cells of one level.
type levelGroup struct {
	level      int32
	cells, sum float64
}

type oddModel struct{ model, level int32 }

func newTerms(p *pool) *terms {
	levels := len(p.counts)
	t := &terms{pool: p, cellsOf: make([]float64, p.models*levels), sumOf: make([]float64, p.models*levels),
		squaresOf: make([]float64, levels), all: make([]term, len(p.patterns))}
	groupOf, place := make([]int, p.models), make([]int, levels) // place is a level's group plus one
	for i := range p.patterns {
		pat, first := &p.patterns[i], len(t.groups)
		for j, level := range pat.level {
			at := int(pat.models[j])*levels + int(level)
			t.cellsOf[at] += pat.words
			t.sumOf[at] += pat.sum[j]
			t.squaresOf[level] += pat.squares[j]
			if place[level] == 0 {
				t.groups = append(t.groups, levelGroup{level: level})
				place[level] = len(t.groups) - first
			}
			groupOf[j] = place[level] - 1
			g := &t.groups[first+groupOf[j]]
			g.cells, g.sum = g.cells+1, g.sum+pat.sum[j]
		}
		usual := levelGroup{level: int32(levels), cells: float64(p.models - len(pat.models))}
		for _, g := range t.groups[first:] {
			if place[g.level] = 0; g.cells > usual.cells {
				usual = g
			}
		}
		t.products = pat.appendProducts(t.products, groupOf, len(t.groups)-first)
		t.all[i] = term{pat.words, usual.level, int32(len(t.groups) - first), t.addOdd(pat, usual.level)}
	}
	return t
}

// addOdd lists the models whose level in a pattern is not the usual one, and counts them.
func (t *terms) addOdd(pat *pattern, usual int32) int32 {
	before, none, next := len(t.odd), int32(len(t.counts)), int32(0)
	absentUpTo := func(end int32) {
		for ; usual != none && next < end; next++ {
			t.odd = append(t.odd, oddModel{next, none})
		}
		next = end + 1
	}
	for j, model := range pat.models {
		if absentUpTo(int32(model)); pat.level[j] != usual {
			t.odd = append(t.odd, oddModel{int32(model), pat.level[j]})
		}
	}
	absentUpTo(int32(t.models))
	return int32(len(t.odd) - before)
}

func (t *terms) margins(g ratios) *margins {
	size, levels := t.models, len(t.counts)
	m := &margins{a: make([]float64, size*size), b: make([]float64, size)}
	w := append(t.weights(g[Idiosyncrasy]), 0)
	for i, n := range t.counts {
		m.logDet += t.cells[i] * math.Log1p(g[Idiosyncrasy]*n)
	}
	// What is to be taken from all of a, from each row and column of it, and from all of b.
	var fromA, fromB, fromQ float64
	edge, det := make([]float64, size), 1.0
	groups, products, odd := t.groups, t.products, t.odd
	for _, pat := range t.all {
		var total, sum, square float64
		for j, group := range groups[:pat.groups] {
			weight, cross := w[group.level], 0.0
			for l, product := range products[:j] {
				cross += w[groups[l].level] * product
			}
			total, sum, square = total+weight*group.cells, sum+weight*group.sum, square+weight*(2*cross+weight*products[j])
			products = products[j+1:]
		}
		k, usual := g[Trait]/(1+g[Trait]*total), w[pat.usual]
		if pat.words > 1 {
			m.logDet += pat.words * math.Log(1+g[Trait]*total)
		} else if det *= 1 + g[Trait]*total; det > 1e100 { // logarithms are slow, so single words share one
			m.logDet, det = m.logDet+math.Log(det), 1
		}
		if total > m.wordWeight {
			m.wordWeight = total
		}
		fromA, fromB, fromQ = fromA+pat.words*k*usual*usual, fromB+k*sum*usual, fromQ+k*square
		for j, o := range odd[:pat.odd] {
			scaled, row := k*(w[o.level]-usual), m.a[int(o.model)*size:][:size]
			m.b[o.model] -= scaled * sum
			scaled *= pat.words
			edge[o.model] += scaled * usual
			for _, other := range odd[j:pat.odd] {
				row[other.model] -= scaled * (w[other.level] - usual)
			}
		}
		groups, odd = groups[pat.groups:], odd[pat.odd:]
	}
	m.q, m.logDet = floats.Dot(w[:levels], t.squaresOf)-fromQ, m.logDet+math.Log(det)
	for j := range size {
		weight := floats.Dot(w[:levels], t.cellsOf[j*levels:][:levels])
		m.modelWeight = max(m.modelWeight, weight)
		m.a[j*size+j] += weight
		m.b[j] += floats.Dot(w[:levels], t.sumOf[j*levels:][:levels]) - fromB
		for l := j; l < size; l++ {
			m.a[j*size+l] -= fromA + edge[j] + edge[l]
		}
	}
	return m
}
