package core

import (
	"math"
	"slices"
	"sort"
)

const (
	maxBins     = 25
	wordsPerBin = 20 // the fewest that a model's line in a bin should rest on
	maxSweeps   = 50
)

// Split divides idiosyncrasy into scale use, which a model's own curve against consensus
// explains, and disagreement about specific words.
type Split struct {
	ScaleUse, Specific float64 // variances, which add up to the idiosyncrasy's
	// Excess is Specific before it is confined to what a variance can be.
	Excess float64
	// Effect is the word-specific part of each cell's deviation, shrunk as a BLUP is.
	Effect []float64
	// Curves holds each model's mean rating in each bin of consensus where it has any.
	Curves [][]CurvePoint
}

// CurvePoint is a model's mean rating of the words near one level of consensus.
type CurvePoint struct {
	Consensus, Rating float64
	Words             int
}

// line is one model's weighted regression on consensus within one bin.
type line struct {
	CurvePoint
	w, wx, wxx float64
	wy, wxy    float64 // of the current residuals
	level      float64
	slope      float64
}

func (l *line) spread() float64 { return l.wxx - l.wx*l.wx/l.w }

func (l *line) parameters() int {
	switch {
	case l.Words == 0:
		return 0
	case l.spread() <= 1e-9*l.wxx:
		return 1
	}
	return 2
}

// Split fits a straight line per model in each quantile bin of consensus.
func (f *Fit) Split() *Split {
	s := &Split{ScaleUse: nan, Specific: nan, Excess: nan, Curves: make([][]CurvePoint, f.NumModels)}
	if !f.Estimable() || f.at.noiseless() {
		s.Effect = slices.Repeat([]float64{nan}, f.NumCells())
		return s
	}
	s.Effect = make([]float64, f.NumCells())
	weight, trait := make([]float64, f.NumCells()), make([]float64, f.NumWords())
	// Rounding keeps words together whose consensus differs only by the order of a sum.
	grain := math.Sqrt(f.Total()) * 1e-7
	f.eachWord(func(word, from int, w, deviation []float64, t float64) {
		copy(weight[from:], w)
		copy(s.Effect[from:], deviation)
		trait[word] = math.Round(t/grain) * grain
	})
	bins := min(max(f.NumCells()/f.NumModels/wordsPerBin, 1), maxBins)
	binOf := quantileBins(trait, bins)
	lines := make([]line, bins*f.NumModels)
	var meanWeight, noiseWeight float64
	for word, x := range trait {
		for cell, to := f.Span(word); cell < to; cell++ {
			l, w := &lines[binOf[word]*f.NumModels+int(f.Model[cell])], weight[cell]
			l.Words, l.Consensus, l.Rating = l.Words+1, l.Consensus+x, l.Rating+f.Mean[cell]
			l.w, l.wx, l.wxx = l.w+w, l.wx+w*x, l.wxx+w*x*x
			meanWeight, noiseWeight = meanWeight+w, noiseWeight+w/float64(f.Count(cell))
		}
	}
	df := f.NumCells() - f.NumWords()
	for inBin := range slices.Chunk(lines, f.NumModels) {
		shared := 0 // the line common to all models is already among the word effects
		for model, l := range inBin {
			df, shared = df-l.parameters(), max(shared, l.parameters())
			if n := float64(l.Words); n > 0 {
				s.Curves[model] = append(s.Curves[model], CurvePoint{f.Intercept + l.Consensus/n, l.Rating / n, l.Words})
			}
		}
		df += shared
	}
	squares := f.backfit(s.Effect, weight, trait, binOf, lines)
	if df <= 0 {
		s.Effect = slices.Repeat([]float64{nan}, f.NumCells())
		return s
	}
	left := squares / float64(df) * float64(f.NumCells()) / meanWeight // specific variance plus a cell mean's noise
	if !f.Separable() {
		s.ScaleUse = max(f.Remainder-left, 0)
		return s
	}
	noise := f.stats.withinSS() / float64(f.NumRatings()-f.NumCells())
	s.Excess = left - noise*noiseWeight/meanWeight
	s.Specific = min(max(s.Excess, 0), f.Variance[Idiosyncrasy])
	s.ScaleUse = f.Variance[Idiosyncrasy] - s.Specific
	for cell := 0; noise > 0 && cell < len(s.Effect); cell++ {
		s.Effect[cell] *= s.Specific / (s.Specific + noise/float64(f.Count(cell)))
	}
	return s
}

// quantileBins cuts values into bins of about equal size, keeping ties together.
func quantileBins(values []float64, bins int) []int {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	cuts := make([]float64, bins-1)
	for b := range cuts {
		cuts[b] = sorted[(b+1)*len(sorted)/bins-1]
	}
	binOf := make([]int, len(values))
	for i, v := range values {
		binOf[i] = sort.SearchFloat64s(cuts, v)
	}
	return binOf
}

// backfit takes word means and the models' lines out of y in turn, until neither changes
// it, and returns its weighted sum of squares. Balanced data need one sweep.
func (d *Design) backfit(y, weight, trait []float64, binOf []int, lines []line) (squares float64) {
	for range maxSweeps {
		squares = 0
		for word, x := range trait {
			from, to := d.Span(word)
			inBin := lines[binOf[word]*d.NumModels:]
			var sum, total float64
			for cell := from; cell < to; cell++ {
				l := &inBin[d.Model[cell]]
				y[cell] -= l.level + l.slope*x
				sum, total = sum+weight[cell]*y[cell], total+weight[cell]
			}
			mean := sum / total
			for cell := from; cell < to; cell++ {
				y[cell] -= mean
				l, wy := &inBin[d.Model[cell]], weight[cell]*y[cell]
				l.wy, l.wxy, squares = l.wy+wy, l.wxy+wy*x, squares+wy*y[cell]
			}
		}
		gain := 0.0
		for i := range lines {
			l := &lines[i]
			if l.parameters() == 2 {
				l.slope = (l.wxy - l.wx*l.wy/l.w) / l.spread()
			}
			if l.Words > 0 {
				l.level = (l.wy - l.slope*l.wx) / l.w
			}
			gain += l.level*l.wy + l.slope*l.wxy
			l.wy, l.wxy = 0, 0
		}
		if gain <= 1e-7*squares {
			break
		}
	}
	return squares
}
