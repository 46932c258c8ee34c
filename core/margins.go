package core

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// margins is what remains of the likelihood once words and cells are integrated out.
// With P = diag(w) − k·wwᵀ for each word, a = ΣP, b = ΣPy and q = ΣyᵀPy.
type margins struct {
	a         []float64 // models × models; only the upper triangle counts
	b         []float64
	q, logDet float64

	// The largest total weight of a word and of a model.
	wordWeight, modelWeight float64
}

// terms is a pool's cell means, summed as far as its layout allows.
type terms struct {
	*pool
	*layout
	// Totals over all cells, for the part diag(w): by model and level, and by level.
	sumOf, squaresOf []float64
	// By kind, where Y holds a word's cell means summed by level: the lower triangle of ΣYYᵀ, and each pattern's ΣY.
	products, sums [][]float64
}

// terms sums up a pool of this layout. It asks for each pattern once, in order.
func (l *layout) terms(p *pool, patternAt func(i int) *pattern) *terms {
	levels := len(p.counts)
	t := &terms{pool: p, layout: l, sumOf: make([]float64, p.models*levels), squaresOf: make([]float64, levels),
		products: make([][]float64, len(l.kinds)), sums: make([][]float64, len(l.kinds))}
	for id, k := range l.kinds {
		groups := len(k.levels)
		t.products[id], t.sums[id] = make([]float64, groups*(groups+1)/2), make([]float64, 0, groups*len(k.words))
	}
	groupOf, scratch := l.groupOf, make([]float64, levels)
	for i, id := range l.kindOf {
		pat, first, groups := patternAt(i), len(t.sums[id]), len(l.kinds[id].levels)
		t.sums[id] = t.sums[id][:first+groups]
		sums := t.sums[id][first:]
		for j, level := range pat.level {
			t.sumOf[int(pat.models[j])*levels+int(level)] += pat.sum[j]
			t.squaresOf[level] += pat.squares[j]
			sums[groupOf[j]] += pat.sum[j]
		}
		pat.addProducts(t.products[id], groupOf, scratch[:groups])
		groupOf = groupOf[len(pat.level):]
	}
	return t
}

func (p *pool) terms() *terms {
	return newLayout(p).terms(p, func(i int) *pattern { return &p.patterns[i] })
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
	edge, weights, excess := make([]float64, size), make([]float64, levels), make([]float64, size)
	for id := range t.kinds {
		kind := &t.kinds[id]
		weights, excess, usual := weights[:len(kind.levels)], excess[:len(kind.odd)], w[kind.usual]
		var total, square float64
		products := t.products[id]
		for j, level := range kind.levels {
			weights[j] = w[level]
			total += weights[j] * kind.cells[j]
			square += weights[j] * (2*floats.Dot(weights[:j], products[:j]) + weights[j]*products[j])
			products = products[j+1:]
		}
		for j, level := range kind.odd {
			excess[j] = w[level] - usual
		}
		k := g[Trait] / (1 + g[Trait]*total)
		m.logDet, m.wordWeight = m.logDet+kind.total*math.Log1p(g[Trait]*total), max(m.wordWeight, total)
		fromA, fromQ = fromA+kind.total*k*usual*usual, fromQ+k*square
		sums, models := t.sums[id], kind.models
		for _, words := range kind.words {
			sum, odd := 0.0, models[:len(excess)]
			for j, y := range sums[:len(weights)] {
				sum += weights[j] * y
			}
			fromB += k * sum * usual
			for j, model := range odd {
				scaled, row := k*excess[j], m.a[int(model)*size:][:size]
				m.b[model] -= scaled * sum
				scaled *= words
				edge[model] += scaled * usual
				for l, other := range odd[:j+1] {
					row[other] -= scaled * excess[l]
				}
			}
			sums, models = sums[len(weights):], models[len(excess):]
		}
	}
	m.q = floats.Dot(w[:levels], t.squaresOf) - fromQ
	for j := range size {
		weight := floats.Dot(w[:levels], t.cellsOf[j*levels:][:levels])
		m.modelWeight = max(m.modelWeight, weight)
		m.a[j*size+j] += weight - fromA - 2*edge[j]
		m.b[j] += floats.Dot(w[:levels], t.sumOf[j*levels:][:levels]) - fromB
		for l := j + 1; l < size; l++ { // a pair of odd models went to either side of the diagonal
			m.a[j*size+l] += m.a[l*size+j] - fromA - edge[j] - edge[l]
		}
	}
	return m
}
