package core

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	probe     = 1e-3 // finite-difference step, in the coordinates of move
	settled   = 1e-4 // after a Newton step this small, the error is about its square
	maxStep   = 3.0
	maxRatio  = 1e9 // past this the ratings are taken to have no noise at all
	maxRounds = 200
	nearZero  = 0.02 // of a ratio's floor: an optimum this small is in the basin of zero
	rivalGap  = 10   // a start this close to the best criterion may lie in another basin
)

// optimiser minimises the REML criterion over ratios ≥ 0 by projected Newton steps.
type optimiser struct {
	pool *terms
	free []int // the ratios that vary
	// Margins don't depend on the bias ratio, so nearby points share them.
	known map[[2]float64]*margins
}

// optimise returns the REML estimate, and whether it converged. With one rating per cell,
// idiosyncrasy is held at 0 and so counts as residual.
func (t *terms) optimise(ctx context.Context, start ratios) (solution, bool) {
	o := optimiser{pool: t, free: []int{Trait, Bias, Idiosyncrasy}, known: map[[2]float64]*margins{}}
	if t.numRatings() == t.numCells() {
		o.free, start[Idiosyncrasy] = o.free[:2], 0
	}
	best, converged := o.descend(ctx, o.at(start))
	// Small unbalanced designs can have one optimum at a zero variance and one inside.
	for _, i := range o.free {
		g, floors := best.ratios, o.floors(best.ratios)
		if g[i] > nearZero*floors[i] {
			g[i] = 0
		} else {
			g[i] = 5 * floors[i]
		}
		if from := o.at(g); from.criterion < best.criterion+rivalGap {
			if rival, ok := o.descend(ctx, from); rival.criterion < best.criterion-1e-7 {
				best, converged = rival, ok
			}
		}
	}
	return best, converged
}

func (o *optimiser) margins(g ratios) *margins {
	key := [2]float64{g[Trait], g[Idiosyncrasy]}
	if o.known[key] == nil {
		if len(o.known) > 8 {
			clear(o.known)
		}
		o.known[key] = o.pool.margins(g)
	}
	return o.known[key]
}

func (o *optimiser) at(g ratios) solution { return o.pool.solve(o.margins(g), g) }

// floors is the noise from which each ratio has to be told. In the coordinates
// log(ratio + floor) the criterion is close to quadratic, and zero is a plain bound.
func (o *optimiser) floors(g ratios) ratios {
	m := o.margins(g)
	return ratios{Trait: 1 / m.wordWeight, Bias: 1 / m.modelWeight, Idiosyncrasy: 1 / floats.Max(o.pool.counts)}
}

func move(g, floors, step ratios) ratios {
	for i := range g {
		g[i] += (g[i] + floors[i]) * math.Expm1(step[i])
	}
	return g
}

func (o *optimiser) descend(ctx context.Context, s solution) (solution, bool) {
	for range maxRounds {
		if ctx.Err() != nil || s.noiseless() || math.IsInf(s.criterion, 1) {
			return s, s.noiseless()
		}
		floors := o.floors(s.ratios)
		step := o.newton(s, floors)
		for {
			g, size := move(s.ratios, floors, step), 0.0
			for i := range g {
				g[i] = max(g[i], 0)
				size = max(size, math.Abs(step[i]))
			}
			if math.IsNaN(size) {
				return s, false
			}
			// The gain from a tiny step is lost in the criterion's rounding, so it is not checked.
			next := o.at(g)
			if size < settled && !math.IsInf(next.criterion, 1) {
				return next, true
			}
			if next.criterion < s.criterion || size < probe && next.criterion < s.criterion+1e-6 {
				s = next
				break
			}
			floats.Scale(0.5, step[:])
		}
	}
	return s, false
}

func (s solution) noiseless() bool { return floats.Max(s.ratios[:]) > maxRatio }

// newton returns the step to the minimum of a local quadratic, with the ratios that
// press against zero held there.
func (o *optimiser) newton(s solution, floors ratios) ratios {
	rise := func(by float64, along ...int) float64 {
		var step ratios
		for _, i := range along {
			step[i] = by
		}
		return o.at(move(s.ratios, floors, step)).criterion - s.criterion
	}
	var active []int
	var slope, up, unit []float64
	for _, i := range o.free {
		above, below := rise(probe, i), rise(-probe, i)
		if s.ratios[i] > 0 || above < below {
			// Curvatures differ a millionfold, so each coordinate is scaled by its own.
			scale := probe / math.Sqrt(max(math.Abs(above+below), 1e-12))
			active, unit = append(active, i), append(unit, scale)
			slope, up = append(slope, scale*(above-below)/(2*probe)), append(up, above)
		}
	}
	var step ratios
	if len(active) == 0 {
		return step
	}
	curvature := mat.NewSymDense(len(active), nil)
	for a, i := range active {
		for b, j := range active[:a] {
			curvature.SetSym(a, b, unit[a]*unit[b]*(rise(probe, i, j)-up[a]-up[b])/(probe*probe))
		}
	}
	var root mat.Cholesky
	var solved mat.VecDense
	for diagonal := 1.0; ; diagonal *= 2 {
		for a := range active {
			curvature.SetSym(a, a, diagonal)
		}
		if root.Factorize(curvature) && root.SolveVecTo(&solved, mat.NewVecDense(len(active), slope)) == nil {
			break
		}
		if diagonal > 1e12 {
			return ratios{math.NaN()}
		}
	}
	for a, i := range active {
		step[i] = -unit[a] * solved.AtVec(a)
	}
	floats.Scale(min(1, maxStep/floats.Norm(step[:], math.Inf(1))), step[:])
	return step
}
